#include <algorithm>
#include <numbers>

#include "engine/pack/graphs.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

// Below this width, in radians, single precision cannot tell a sun's rays apart.
constexpr double narrowest_sun = 1e-4;
constexpr double narrowest_spread = 2e-3;
// Near a lamp, its beam is no brighter for being narrow. So a light is never preferred by more than this.
constexpr double most_spread_favour = 16;

int kernel_kind(LampKind kind) {
    return kind == LampKind::Sun         ? kernel::LAMP_SUN
           : kind == LampKind::Rectangle ? kernel::LAMP_RECTANGLE
           : kind == LampKind::Disc      ? kernel::LAMP_DISC
                                         : kernel::LAMP_POINT;
}

static_assert(LightRules::any_bounces == kernel::ANY_BOUNCES);

kernel::LightRules pack_rules(const LightRules& rules) {
    const auto unless = [](bool holds, int flag) { return holds ? 0 : flag; };
    return {unless(rules.camera_visible, kernel::SURFACE_HIDDEN) |
                unless(rules.diffuse_visible, kernel::SURFACE_NO_DIFFUSE) |
                unless(rules.glossy_visible, kernel::SURFACE_NO_GLOSSY) |
                unless(rules.transmission_visible, kernel::SURFACE_NO_TRANSMISSION) |
                unless(rules.scatter_visible, kernel::SURFACE_NO_SCATTER) |
                unless(rules.casts_shadow, kernel::SURFACE_NO_SHADOW) |
                unless(rules.is_met_by_rays, kernel::LIGHT_UNMET) |
                unless(!rules.subtracts, kernel::LIGHT_SUBTRACTS),
            rules.most_bounces, rules.links.light, rules.links.shadow};
}

/// The beam's radiance falls linearly with the tangent of the angle from its axis.
void pack_spread(double spread, kernel::Lamp& lamp) {
    const double half = std::clamp(spread, narrowest_spread, std::numbers::pi - narrowest_spread) / 2;
    lamp.spread_tangent = static_cast<float>(std::tan(half));
    lamp.spread_depth = static_cast<float>(1 - std::cos(half));
    lamp.spread_gain = static_cast<float>(1 / (std::tan(half) - half));
}

/// The cosine of the widest angle from its axis that it shines at.
double least_cosine(const kernel::Lamp& lamp) {
    if (lamp.kind != kernel::LAMP_POINT) return lamp.spread_tangent > 0 ? 1.0 - lamp.spread_depth : 0;
    const double cosine = -lamp.fade_offset / lamp.fade_slope;
    if ((lamp.shape & kernel::LAMP_SMOOTH_EDGE) == 0) return cosine;
    const double narrowing = std::min(length(to_vec3(lamp.across)), length(to_vec3(lamp.up)));
    return cosine / std::sqrt(cosine * cosine + (1 - cosine * cosine) / (narrowing * narrowing));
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
        .kind = kernel_kind(light.kind),
        .shape = light.shape.has_soft_falloff ? kernel::LAMP_SOFT_FALLOFF
                 : light.shape.is_hollow      ? kernel::LAMP_HOLLOW
                                              : 0,
        .rules = pack_rules(light.rules)};
    Vec3 right = cross(direction, unit(place.direction(light.up)));
    if (!(length(right) > 1e-9))
        right = cross(direction, std::abs(direction.y) > 0.5 ? Vec3{0, 0, -1} : Vec3{0, 1, 0});
    right = unit(right);
    const double stretch_x = light.shape.stretch_x, stretch_y = light.shape.stretch_y;
    if (light.kind == LampKind::Sun) {
        const double half_chord = light.sun_angle < narrowest_sun ? 0 : std::sin(light.sun_angle / 4.0);
        lamp.position = to_float4({}, 2 * half_chord * half_chord);
        lamp.intensity = emission_row(light.intensity, packed);
    } else if (light.kind == LampKind::Spot) {
        const double outer = std::cos(light.outer_angle),
                     slope = 1 / std::max(light.shape.has_smooth_edge ? 1e-6 : 1e-3,
                                          std::cos(light.inner_angle) - outer);
        lamp.fade_slope = static_cast<float>(slope);
        lamp.fade_offset = static_cast<float>(-outer * slope);
        if (light.shape.has_smooth_edge) {
            lamp.shape |= kernel::LAMP_SMOOTH_EDGE;
            lamp.across = to_float4(right * (1 / stretch_x));
            lamp.up = to_float4(cross(right, direction) * (1 / stretch_y));
        }
    } else if (light.kind != LampKind::Point) {
        const bool is_disc = light.kind == LampKind::Disc;
        right = right * scale;
        lamp.across = to_float4(right * (is_disc ? light.radius * stretch_x : light.width / 2));
        lamp.up =
            to_float4(cross(right, direction) * (is_disc ? light.radius * stretch_y : light.height / 2));
        lamp.position.w = static_cast<float>(is_disc ? light.radius * std::max(stretch_x, stretch_y) * scale
                                                     : std::hypot(light.width, light.height) * scale / 2);
        if (light.shape.spread > 0) pack_spread(light.shape.spread, lamp);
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
    const Vec3 half = light.kind == LampKind::Rectangle
                          ? Vec3{light.width / 2, light.height / 2, 1}
                          : Vec3{round * light.shape.stretch_x, round * light.shape.stretch_y, 1};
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
    Features& features = packed.features;
    features.light_rules |= scene.environment.rules != Environment{}.rules;
    packed.data.sky_rules = pack_rules(scene.environment.rules);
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
            features.shaped_lamps |= lamps.back().shape != 0 || lamps.back().spread_tangent > 0;
            features.light_rules |= light.rules != LightRules{};
            features.culling |= light.rules.links.shadow > 0;
            if (light.rules.subtracts)
                features.channels = std::max(features.channels, kernel::SUBTRACTED_LAST_CHANNEL + 1);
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
    features.lamps = !lamps.empty();
    features.sized_lamps =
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
            light.least_cosine = least_cosine(lamp);
            if (lamp.spread_tangent > 0)
                light.power *= std::min(double{lamp.spread_tangent} * lamp.spread_gain, most_spread_favour);
        }
        if (light.power > 0) lights.push_back(light);
    }
}

}  // namespace equilux
