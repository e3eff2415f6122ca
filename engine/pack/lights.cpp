#include <algorithm>
#include <numeric>

#include "engine/pack/alias_table.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr double pi = std::numbers::pi;

/// Where the things to be lit are.
class Audience {
public:
    Audience(const PackedScene& packed, const Tables& tables) {
        for (std::size_t sphere = packed.features.walls; sphere < tables.spheres.size(); ++sphere) {
            if (kind_of(tables, sphere) != kernel::KIND_EMITTER) add(to_vec3(tables.spheres[sphere]));
        }
        constexpr std::size_t enough = 64;
        const auto triangles = records<kernel::Triangle>(tables.triangles);
        for (std::size_t i = 0; i < triangles.size() && !packed.features.instances;
             i += triangles.size() / enough + 1) {
            add(to_vec3(triangles[i].a));
        }
        for (const kernel::Instance& instance : records<kernel::Instance>(tables.instances)) {
            add({instance.to_world[0].w, instance.to_world[1].w, instance.to_world[2].w});
        }
    }

    double mean_squared_distance(kernel::float4 point) const {
        const Vec3 place = to_vec3(point);
        return std::max(dot(place, place) + (squares_ - 2 * dot(place, sum_)) / count_, 1e-40);
    }

private:
    void add(Vec3 point) {
        sum_ = sum_ + point;
        squares_ += dot(point, point);
        ++count_;
    }

    Vec3 sum_;
    double squares_ = 0;
    double count_ = 1;  // the eye, at the origin, is one of them
};

void pack_lamps(const Scene& scene, PackedScene& packed, Tables& tables) {
    for (const PlacedModel& placed : scene.models) {
        const Transform place = placed.placement.transform();
        for (const PunctualLight& light : placed.model->lights) {
            if (light.intensity.is_black()) continue;
            const bool distant = light.kind == LightKind::Directional;
            const double outer = std::cos(light.outer_angle),
                         slope = 1 / std::max(1e-3, std::cos(light.inner_angle) - outer);
            append(tables.lamps,
                   kernel::Lamp{to_float4(place.point(light.position) - packed.anchor, distant ? 0 : 1),
                                to_float4(unit(place.direction(light.direction))),
                                to_float4(to_vec3(emission_row(light.intensity, packed)) *
                                          (distant ? 1 : lamp_scale(place))),
                                to_float4(light.kind == LightKind::Spot ? Vec3{slope, -outer * slope, 0}
                                                                        : Vec3{0, 1, 0})});
            packed.features.lamps = true;
        }
    }
}

/// Everything that is sampled, with the irradiance that it is likely to give.
struct Candidates {
    std::vector<std::uint32_t> ids;
    std::vector<double> weights;
    std::vector<float*> chances;  // where each keeps its own

    void add(std::size_t id, double weight, float& chance) {
        ids.push_back(static_cast<std::uint32_t>(id));
        weights.push_back(weight);
        chances.push_back(&chance);
    }
};

Candidates find_candidates(double sky_radiance, PackedScene& packed, Tables& tables) {
    const Audience audience(packed, tables);
    Candidates lights;
    // An emitting wall fills half the sky, so bounced rays find it better than samples of it would.
    for (std::size_t i = packed.features.walls; i < tables.spheres.size(); ++i) {
        if (kind_of(tables, i) != kernel::KIND_EMITTER) continue;
        const kernel::float4 sphere = tables.spheres[i];
        const double size =
            std::min(1.0, double{sphere.w} * sphere.w / audience.mean_squared_distance(sphere));
        lights.add(i, pi * size * brightness(colour_row(tables, i)),
                   tables.sphere_materials.edit()[i * kernel::SPHERE_MATERIAL_ROWS + 1].x);
    }
    const auto materials = records<kernel::Material>(tables.materials);
    std::size_t id = kernel::FIRST_TRIANGLE;
    for (kernel::Triangle& triangle : edit_records<kernel::Triangle>(tables.triangles)) {
        if (const double emission = materials[triangle.material].emission.w; emission > 0) {
            lights.add(id,
                       emission * std::min(pi, length(area_vector(triangle)) / 4 /
                                                   audience.mean_squared_distance(triangle.a)),
                       triangle.a.w);
            packed.features.emissive_triangles = true;
        }
        ++id;
    }
    id = kernel::FIRST_LAMP;
    for (kernel::Lamp& lamp : edit_records<kernel::Lamp>(tables.lamps)) {
        const double falloff = lamp.position.w == 0 ? 1 : audience.mean_squared_distance(lamp.position);
        lights.add(id++, brightness(lamp.intensity) / falloff, lamp.direction.w);
    }
    if (sky_radiance > 0) lights.add(kernel::SKY, 4 * pi * sky_radiance, packed.data.sky.chance);
    return lights;
}

}  // namespace

void pack_lights(const Scene& scene, double sky_radiance, PackedScene& packed, Tables& tables) {
    pack_lamps(scene, packed, tables);
    Candidates lights = find_candidates(sky_radiance, packed, tables);
    const std::size_t count = lights.ids.size();
    packed.data.light_count = static_cast<kernel::uint>(count);
    if (count == 0) return;

    // A dim lamp may be all that lights its own corner, so none is starved.
    const double floor =
        0.1 * std::reduce(lights.weights.begin(), lights.weights.end()) / static_cast<double>(count);
    for (double& weight : lights.weights) weight += std::max(floor, 1e-300);
    AliasTable table = make_alias_table(lights.weights, lights.ids);
    append_all(tables.lights, std::span(table.rows));
    for (std::size_t i = 0; i < count; ++i) *lights.chances[i] = table.chances[i];

    if (const auto only = static_cast<int>(lights.ids.front()); count == 1 && only < packed.features.listed) {
        packed.features.lone_light = only;
        packed.data.lone_light = tables.spheres[only];
        packed.data.lone_emission = colour_row(tables, only);
    }
}

}  // namespace equilux
