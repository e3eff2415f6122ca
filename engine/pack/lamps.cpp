#include <algorithm>
#include <numbers>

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

}  // namespace

void pack_lamps(const Scene& scene, PackedScene& packed, Tables& tables) {
    std::vector<kernel::Lamp> lamps;
    const auto add = [&](const std::vector<SceneLamp>& lights, const Transform& place) {
        for (const SceneLamp& light : lights) {
            if (!light.intensity.is_black()) lamps.push_back(pack_lamp(light, place, packed));
        }
    };
    for (const PlacedModel& placed : scene.models) add(placed.model->lights, placed.placement.transform());
    add(scene.lamps, {});
    tables.lamps = {};
    append_all(tables.lamps, std::span(lamps));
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
                          .power = brightness(lamp.intensity),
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
