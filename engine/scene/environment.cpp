#include "engine/scene/environment.hpp"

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

EnvironmentMap paint_sky() {
    EnvironmentMap map{.width = 256, .height = 128};
    for (int row = 0; row < map.height; ++row) {
        for (int column = 0; column < map.width; ++column) {
            map.texels.push_back(
                sky_radiance(environment_direction((column + 0.5) / map.width, (row + 0.5) / map.height)));
        }
    }
    return map;
}

}  // namespace

Vec3 environment_direction(double u, double v) {
    const double longitude = radians(360 * (u - 0.5));
    const double polar = radians(180 * v);
    return {std::sin(polar) * std::sin(longitude), std::cos(polar), -std::sin(polar) * std::cos(longitude)};
}

Environment builtin_sky() {
    static const auto sky = std::make_shared<const EnvironmentMap>(paint_sky());
    return {{1, 1, 1}, sky};
}

}  // namespace equilux
