#include "engine/scene/environment.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/scene/transform.hpp"

namespace equilux {

namespace {

Rgb sky_radiance(Vec3 direction) {
    constexpr Vec3 zenith{0.22, 0.34, 0.60};
    constexpr Vec3 horizon{0.62, 0.66, 0.72};
    constexpr Vec3 ground{0.20, 0.19, 0.18};
    constexpr Vec3 sun{52, 46, 37};
    // Over the left shoulder of the automatic camera.
    const Vec3 to_sun = unit({-0.4, 0.75, 0.55});
    const double haze = direction.y > 0 ? std::exp(-3 * direction.y) : std::exp(9 * direction.y);
    const Vec3 radiance = horizon * haze + (direction.y > 0 ? zenith : ground) * (1 - haze) +
                          sun * std::exp(160 * (dot(direction, to_sun) - 1));
    return {static_cast<float>(radiance.x), static_cast<float>(radiance.y), static_cast<float>(radiance.z)};
}

/// A rectangle of light with soft edges. Angles are in degrees, from +z towards +x and upwards.
struct Softbox {
    double azimuth, elevation, half_width, half_height;
    Vec3 radiance;

    Vec3 seen_along(Vec3 direction) const {
        const double turn = radians(azimuth), lift = radians(elevation);
        const Vec3 axis{std::sin(turn) * std::cos(lift), std::sin(lift), std::cos(turn) * std::cos(lift)};
        const Vec3 across{std::cos(turn), 0, -std::sin(turn)};
        const auto fade = [&](Vec3 side, double half_angle) {
            const double angle = degrees(std::abs(std::atan2(dot(direction, side), dot(direction, axis))));
            const double inside = std::clamp((half_angle - angle) / 3, 0.0, 1.0);
            return inside * inside * (3 - 2 * inside) * (1 - 0.3 * std::pow(angle / half_angle, 2));
        };
        return radiance * (fade(across, half_width) * fade(cross(axis, across), half_height));
    }
};

Rgb studio_radiance(Vec3 direction) {
    // A key, a fill, a top light, and two strips behind that draw the outline. All are above the horizon, and
    // so out of the automatic camera's view.
    constexpr std::array<Softbox, 5> softboxes{{{-30, 42, 22, 17, {7.0, 6.8, 6.5}},
                                                {85, 24, 20, 20, {1.6, 1.7, 1.8}},
                                                {200, 72, 26, 12, {3.2, 3.2, 3.2}},
                                                {-100, 28, 6, 24, {5.0, 5.0, 5.2}},
                                                {150, 32, 6, 22, {5.0, 5.0, 5.2}}}};
    // A pale floor that darkens into the walls gives metal a horizon to reflect.
    const double grey = 0.12 + 0.40 / (1 + std::exp(7 * direction.y));
    Vec3 radiance{grey, grey, grey};
    for (const Softbox& softbox : softboxes) radiance = radiance + softbox.seen_along(direction);
    return {static_cast<float>(radiance.x), static_cast<float>(radiance.y), static_cast<float>(radiance.z)};
}

std::shared_ptr<const EnvironmentMap> paint(std::string name, int width, Rgb (*radiance)(Vec3)) {
    EnvironmentMap map{.width = width, .height = width / 2, .builtin_name = std::move(name)};
    for (int row = 0; row < map.height; ++row) {
        for (int column = 0; column < map.width; ++column) {
            map.texels.push_back(
                radiance(environment_direction((column + 0.5) / map.width, (row + 0.5) / map.height)));
        }
    }
    return std::make_shared<const EnvironmentMap>(std::move(map));
}

}  // namespace

std::vector<SceneLamp> lamps_of(const Environment& environment) {
    const Transform turn = Placement{.rotation{0, environment.rotation, 0}}.transform();
    const auto [red, green, blue] = environment.colour;
    std::vector<SceneLamp> lamps = environment.suns;
    for (SceneLamp& lamp : lamps) {
        lamp.direction = turn.direction(lamp.direction);
        lamp.up = turn.direction(lamp.up);
        lamp.rules = environment.rules;
        lamp.rules.camera_visible = false;
        lamp.intensity = {lamp.intensity.r * red, lamp.intensity.g * green, lamp.intensity.b * blue};
    }
    return lamps;
}

Vec3 environment_direction(double u, double v) {
    const double longitude = radians(360 * (u - 0.5));
    const double polar = radians(180 * v);
    return {std::sin(polar) * std::sin(longitude), std::cos(polar), -std::sin(polar) * std::cos(longitude)};
}

Environment builtin_sky() {
    static const auto sky = paint("sky", 256, sky_radiance);
    return {{1, 1, 1}, sky};
}

Environment builtin_studio() {
    static const auto studio = paint("studio", 512, studio_radiance);
    return {{1, 1, 1}, studio};
}

}  // namespace equilux
