#include <algorithm>
#include <numbers>
#include <numeric>

#include "engine/pack/light_tree.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

std::size_t first_sphere_number(const PackedScene& packed) {
    return std::size_t{packed.data.emitter_count} + packed.data.lamp_count + kernel::SKY_REGIONS;
}

void bound_spheres(const PackedScene& packed, const Tables& tables, std::vector<LightBounds>& lights) {
    // An emitting wall fills half the sky, so bounced rays find it better than samples of it would.
    for (std::size_t index = packed.features.walls; index < packed.sphere_count; ++index) {
        const double level = brightness(emission_of_sphere(tables, index));
        if (level == 0 && material_of_sphere(tables, index).kind != kernel::KIND_EMITTER) continue;
        const kernel::float4 sphere = tables.spheres[index];
        const double power = std::numbers::pi * sphere.w * sphere.w * level;
        lights.push_back({static_cast<int>(index), first_sphere_number(packed) + index, to_vec3(sphere),
                          sphere.w, std::max(power, 1e-200)});
    }
}

/// The irradiance that each light is likely to give to the spheres that do not emit, and to the eye.
std::vector<double> likely_irradiances(const std::vector<LightBounds>& lights, const PackedScene& packed,
                                       const Tables& tables) {
    Vec3 sum;
    double squares = 0, count = 1;
    for (std::size_t index = packed.features.walls; index < packed.sphere_count; ++index) {
        if (material_of_sphere(tables, index).kind == kernel::KIND_EMITTER) continue;
        const Vec3 centre = to_vec3(tables.spheres[index]);
        sum = sum + centre;
        squares += dot(centre, centre);
        ++count;
    }
    std::vector<double> irradiances;
    irradiances.reserve(lights.size());
    for (const LightBounds& light : lights) {
        const double mean_square =
            dot(light.centre, light.centre) + (squares - 2 * dot(light.centre, sum)) / count;
        irradiances.push_back(light.power / std::max(mean_square, light.radius * light.radius));
    }
    return irradiances;
}

void pack_alias_table(const std::vector<LightBounds>& lights, const PackedScene& packed, Tables& tables) {
    std::vector<double> weights = likely_irradiances(lights, packed, tables);
    // A dim lamp may be all that lights its own corner, so none is starved.
    const double floor =
        0.1 * std::reduce(weights.begin(), weights.end()) / static_cast<double>(weights.size());
    for (double& weight : weights) weight += std::max(floor, 1e-300);
    std::vector<std::uint32_t> ids(lights.size());
    std::ranges::transform(lights, ids.begin(), &LightBounds::id);
    const AliasTable table = make_alias_table(weights, ids);
    append_all(tables.lights, std::span(table.rows));
    const auto materials = edit_records<kernel::CompactMaterial>(tables.sphere_materials);
    for (std::size_t i = 0; i < ids.size(); ++i) materials[ids[i]].parameter = table.chances[i];
}

void pack_light_tree(std::vector<LightBounds>& lights, PackedScene& packed, Tables& tables) {
    std::vector<int> leaves(first_sphere_number(packed) + packed.sphere_count, -1);
    // A tree with no lights still has a root to be read.
    const LightTree tree =
        lights.empty() ? LightTree{{{.link = -1, .end = 1}}, {0}} : build_light_tree(lights, leaves);
    append_all(tables.light_nodes, std::span(tree.nodes));
    append_all(tables.light_clusters, std::span(tree.clusters));
    append_all(tables.light_leaves, std::span(leaves));
    packed.data.cluster_count = static_cast<kernel::uint>(tree.clusters.size());
}

}  // namespace

void pack_lights(const Scene& scene, PackedImages& images, PackedScene& packed, Tables& tables) {
    tables.glow_maps = tables.lights = tables.light_nodes = tables.light_leaves = tables.light_clusters = {};
    pack_lamps(scene, images, packed, tables);
    Features& features = packed.features;
    features.glow = features.graphs || std::ranges::any_of(records<kernel::Material>(tables.materials),
                                                           [](const kernel::Material& material) {
                                                               return material.emission.w > 0;
                                                           });

    std::vector<LightBounds> lights;
    bound_spheres(packed, tables, lights);
    bound_emissive_triangles(packed, tables, lights);
    bound_lamps(packed, tables, lights);
    bound_sky_regions(packed, tables, lights);
    packed.data.light_count = static_cast<kernel::uint>(lights.size());
    packed.data.cluster_count = 1;

    if (lights.size() == 1 && lights.front().id < features.listed) {
        features.lone_light = lights.front().id;
        packed.data.lone_light = tables.spheres[features.lone_light];
        packed.data.lone_emission = emission_of_sphere(tables, features.lone_light);
    }
    if (features.light_tree()) {
        pack_light_tree(lights, packed, tables);
    } else if (!lights.empty()) {
        pack_alias_table(lights, packed, tables);
    }
}

}  // namespace equilux
