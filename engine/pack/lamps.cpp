#include <algorithm>
#include <numbers>

#include "engine/pack/graphs.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

// Below this width, in radians, single precision cannot tell a sun's rays apart.
constexpr double narrowest_sun = 1e-4;

int kernel_kind(LampKind kind) {
    return kind == LampKind::Sun         ? kernel::LAMP_SUN
           : kind == LampKind::Rectangle ? kernel::LAMP_RECTANGLE
           : kind == LampKind::Disc      ? kernel::LAMP_DISC
                                         : kernel::LAMP_POINT;
}

/// A lamp keeps its look when its model is scaled.
kernel::Lamp pack_lamp(const SceneLamp& light, const Transform& place, const PackedScene& packed) {
    const double scale = std::cbrt(std::abs(place.determinant()));
    const Vec3 direction = unit(place.direction(light.direction));
    kernel::Lamp lamp{
        .position = to_float4(place.point(light.position) - packed.anchor, light.radius * scale),
        .direction = to_float4(direction, light.range > 0 ? 1 / (light.range * scale) : 0),
        .intensity = to_float4(to_vec3(emission_row(light.intensity, packed)) * (scale * scale)),
        .fade_offset = 1,
        .kind = kernel_kind(light.kind)};
    if (light.kind == LampKind::Sun) {
        const double half_chord = light.sun_angle < narrowest_sun ? 0 : std::sin(light.sun_angle / 4.0);
        lamp.position = to_float4({}, 2 * half_chord * half_chord);
        lamp.intensity = emission_row(light.intensity, packed);
    } else if (light.kind == LampKind::Spot) {
        const double outer = std::cos(light.outer_angle),
                     slope = 1 / std::max(1e-3, std::cos(light.inner_angle) - outer);
        lamp.fade_slope = static_cast<float>(slope);
        lamp.fade_offset = static_cast<float>(-outer * slope);
    } else if (light.kind != LampKind::Point) {
        const bool is_disc = light.kind == LampKind::Disc;
        Vec3 right = cross(direction, unit(place.direction(light.up)));
        if (!(length(right) > 1e-9))
            right = cross(direction, std::abs(direction.y) > 0.5 ? Vec3{0, 0, -1} : Vec3{0, 1, 0});
        right = unit(right) * scale;
        lamp.across = to_float4(right * (is_disc ? light.radius : light.width / 2));
        lamp.up = to_float4(cross(right, direction) * (is_disc ? light.radius : light.height / 2));
        lamp.position.w = static_cast<float>(is_disc ? light.radius * scale
                                                     : std::hypot(light.width, light.height) * scale / 2);
    }
    return lamp;
}

/// Its -z is the way that it shines. Its texture space is a flat lamp's own extent, or a spot's cone at a
/// distance of 1.
kernel::GraphObject object_of(const SceneLamp& light, const Transform& place, const PackedScene& packed,
                              std::uint32_t number) {
    const Transform frame = Transform{.origin = packed.anchor * -1} * place *
                            Transform::looking(light.position, light.direction, light.up);
    const double round = light.kind == LampKind::Disc   ? light.radius
                         : light.kind == LampKind::Spot ? std::tan(std::min(light.outer_angle, 1.57F))
                                                        : 1;
    const Vec3 half = light.kind == LampKind::Rectangle ? Vec3{light.width / 2, light.height / 2, 1}
                                                        : Vec3{round, round, 1};
    return graph_object(frame, {half * -1, half}, number);
}

/// What a lamp's graph multiplies its light by, on the whole. It only guides the choice of lights.
double mean_gain(const kernel::Lamp& lamp, const PackedScene& packed, const Tables& tables) {
    if (lamp.graph == 0) return 1;
    constexpr int rows = 16;
    const GraphRunner runner(packed, tables);
    const auto* object = reinterpret_cast<const kernel::GraphObject*>(&tables.lamps[lamp.graph]);
    double sum = 0;
    for (int i = 0; i < rows * rows; ++i) {
        const int row = i / rows;
        const double u = (i % rows + 0.5) / rows, v = (row + 0.5) / rows;
        kernel::GraphPoint point = runner.point_at(to_vec3(lamp.position), environment_direction(u, v));
        point.object = object;
        point.u = static_cast<float>(u);
        point.v = static_cast<float>(v);
        sum +=
            brightness(to_float4(runner.light(reinterpret_cast<const kernel::float4*>(object + 1), point)));
    }
    // A narrow beam may have been missed.
    return sum > 0 ? sum / (rows * rows) : 1;
}

}  // namespace

void pack_lamps(const Scene& scene, PackedImages& images, PackedScene& packed, Tables& tables) {
    std::vector<kernel::Lamp> lamps;
    std::vector<std::pair<const ShaderGraph*, kernel::GraphObject>> graphs;
    const auto add = [&](const std::vector<SceneLamp>& lights, const Transform& place) {
        for (SceneLamp light : lights) {
            // One that only its graph darkens is kept, or an edit of that could need other kernels.
            if (light.intensity.is_black()) continue;
            if (const auto even = light.graph ? light.graph->traits.even_emission : std::nullopt) {
                light.intensity = {light.intensity.r * even->r, light.intensity.g * even->g,
                                   light.intensity.b * even->b};
                light.graph = nullptr;
            }
            graphs.emplace_back(light.graph.get(), light.graph ? object_of(light, place, packed, lamps.size())
                                                               : kernel::GraphObject{});
            lamps.push_back(pack_lamp(light, place, packed));
        }
    };
    for (const PlacedModel& placed : scene.models) add(placed.model->lights, placed.placement.transform());
    add(scene.lamps, {});
    add(lamps_of(scene.environment), {});
    tables.lamps = {};
    append_all(tables.lamps, std::span(lamps));
    for (std::size_t index = 0; index < lamps.size(); ++index) {
        if (graphs[index].first == nullptr) continue;
        edit_records<kernel::Lamp>(tables.lamps, index)[0].graph =
            static_cast<kernel::uint>(tables.lamps.size());
        append(tables.lamps, graphs[index].second);
        pack_program(graphs[index].first->emission_program, tables.lamps, images, packed, tables);
    }
    packed.data.lamp_count = static_cast<kernel::uint>(lamps.size());
    packed.features.lamps = !lamps.empty();
    packed.features.sized_lamps =
        std::ranges::any_of(lamps, [](const kernel::Lamp& lamp) { return lamp.position.w > 0; });
}

void bound_lamps(const PackedScene& packed, const Tables& tables, std::vector<LightBounds>& lights) {
    const auto lamps = records<kernel::Lamp>(tables.lamps);
    for (int index = 0; index < static_cast<int>(packed.data.lamp_count); ++index) {
        const kernel::Lamp& lamp = lamps[index];
        LightBounds light{.id = kernel::FIRST_LAMP + index,
                          .number = packed.data.emitter_count + static_cast<std::size_t>(index),
                          .centre = to_vec3(lamp.position),
                          .radius = lamp.position.w,
                          .power = brightness(lamp.intensity) * mean_gain(lamp, packed, tables),
                          .axis = to_vec3(lamp.direction),
                          .distant = lamp.kind == kernel::LAMP_SUN,
                          .is_sized_lamp = lamp.position.w > 0};
        if (light.distant) {
            light.centre = light.axis * -1;
            light.radius = std::sqrt(2 * light.radius);
        } else if (lamp.kind != kernel::LAMP_POINT || lamp.fade_slope > 0) {
            light.least_cosine = lamp.fade_slope > 0 ? -lamp.fade_offset / lamp.fade_slope : 0;
        }
        if (light.power > 0) lights.push_back(light);
    }
}

}  // namespace equilux
