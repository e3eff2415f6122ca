#include <doctest/doctest.h>

#include <algorithm>

#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

constexpr Rgb floor_colour{0.8F, 0.6F, 0.4F};

MeshSet matte_floor() {
    return MeshSet().add(square_mesh(), matte(floor_colour));
}

Vec3 floor_under(double irradiance) {
    return from_rgb(floor_colour) * (irradiance / pi);
}

const std::array<Vec3, 3> corners{{{-2, 1, -1}, {0.5, 2, 0.25}, {-1.5, 0.5, 2}}};

/// Lambert's formula, for that triangle with a radiance of 1.
double triangle_irradiance() {
    double sum = 0;
    for (int edge = 0; edge < 3; ++edge) {
        const Vec3 from = unit(corners[edge]), to = unit(corners[(edge + 1) % 3]);
        sum += std::acos(dot(from, to)) * unit(cross(from, to)).y;
    }
    return std::abs(sum) / 2;
}

const SceneLamp far_bulb{LampKind::Point, {50, 50, 50}, {0, 4, 3}};
constexpr double bulb_irradiance = 50 * 0.8 / 25;

TEST_CASE("a glowing triangle shines from both sides, as far as it is there") {
    const auto [a, b, c] = corners;
    MeshMaterial lamp = glowing({3, 3, 3});
    CHECK(matte_floor().add(triangle_mesh(a, b, c), lamp).shows(floor_under(3 * triangle_irradiance())));
    lamp.alpha_mode = AlphaMode::Blend;
    lamp.opacity = 0.75F;
    CHECK(matte_floor().add(triangle_mesh(a, c, b), lamp).shows(floor_under(2.25 * triangle_irradiance())));
}

TEST_CASE("a closed room that glows and reflects sums the series, up to the depth") {
    MeshSet room;
    room.add(ball_mesh(3), {.colour = floor_colour, .emission{1, 1, 1}, .specular = 0}, {{.scale{4, 3, 5}}});
    CHECK(room.shows(each_channel(from_rgb(floor_colour), [](double c) { return 1 / (1 - c); })));
    room.scene.max_depth = 2;
    CHECK(room.shows(each_channel(from_rgb(floor_colour), [](double c) { return 1 + c + c * c; })));
}

TEST_CASE("a point lamp falls off with the square, and keeps its look when its model is scaled") {
    for (const double scale : {1.0, 1e-6, 1e6}) {
        MeshSet set = matte_floor();
        set.model.lights = {far_bulb};
        set.placement.scale = {scale, scale, scale};
        set.scene.camera.eye = set.scene.camera.eye * scale;
        CHECK_MESSAGE(set.shows(floor_under(bulb_irradiance)), scale);
    }
}

TEST_CASE("a spot fades between its two angles") {
    const auto spot = [](float inner, float outer) {
        MeshSet set = matte_floor();
        set.model.lights = {
            {LampKind::Spot, far_bulb.intensity, far_bulb.position, {0, -1, 0}, inner, outer}};
        return set;
    };
    const double fade = (0.8 - std::cos(0.9)) / (std::cos(0.3) - std::cos(0.9));
    CHECK(spot(0.7F, 0.9F).shows(floor_under(bulb_irradiance)));
    CHECK(spot(0.3F, 0.9F).shows(floor_under(bulb_irradiance * fade * fade)));
    CHECK(spot(0.3F, 0.6F).shows({}));
}

/// Dim but for one texel, and turned. Returns its irradiance on a surface that faces `normal`.
double add_sunny_sky(MeshSet& set, Vec3 normal) {
    constexpr int width = 256, height = 128, column = 255, row = 40;
    constexpr double down = (row + 0.5) / height;
    EnvironmentMap map{{}, width, height, {}};
    map.texels.assign(width * height, {0.25F, 0.25F, 0.25F});
    map.texels[row * width + column] = {5000.25F, 5000.25F, 5000.25F};
    set.scene.environment = {{2, 2, 2}, std::make_shared<EnvironmentMap>(map), 70};
    const Vec3 sun = Placement{.rotation{0, 70, 0}}.transform().direction(
        environment_direction((column + 0.5) / width, down));
    return 2 * (0.25 * pi + 5000 * 2 * pi * pi * std::sin(pi * down) / (width * height) * dot(sun, normal));
}

TEST_CASE("a panorama's sun shines from where it was turned to") {
    const Placement leaning{.rotation{0, 0, -50}};
    MeshSet set;
    const double irradiance = add_sunny_sky(set, leaning.transform().y);
    CHECK(set.add(square_mesh(), matte(floor_colour), {leaning}).shows(floor_under(irradiance)));
}

TEST_CASE("lights of every kind add up, and classic lighting makes them pi times as bright") {
    MeshSet set = matte_floor();
    set.model.lights = {far_bulb};
    set.under_sun({0.6, 0.8, 0}, {2, 2, 2});
    // The triangle and the sphere each hide their part of the sky's even light.
    set.add(triangle_mesh(corners[0], corners[1], corners[2]), glowing({3.5F, 3.5F, 3.5F}));
    set.scene.spheres.assign(kernel::LISTED_LIMIT, {{0, -5, 0}, 1});
    // A lone glowing sphere would be listed, and need another kernel; the second is under the floor.
    for (const double height : {3, -3})
        set.scene.spheres.push_back({{2.4, height, -3.2}, 0.5, {.emission{40.5F, 40.5F, 40.5F}}});
    const double irradiance = add_sunny_sky(set, {0, 1, 0}) + bulb_irradiance + 2 * 0.8 +
                              3 * triangle_irradiance() + 40 * pi * 0.01 * 0.6;
    CHECK(set.shows(floor_under(irradiance)));
    set.scene.lighting = Lighting::Classic;
    CHECK(set.shows(floor_under(pi * irradiance)));
}

TEST_CASE("a lens blurs an edge as a disc, except where it focuses") {
    MeshSet set({0, 0, 4});
    set.add(square_mesh(), matte({}), {{.rotation{90, 0, 0}, .position{1.05, 0, 0}}}).under_sky();
    set.scene.camera.lens_radius = 0.2;
    CHECK(set.shows({1, 1, 1}));
    // At the edge the disc's radius is 0.1, so a chord halfway out cuts it.
    set.scene.camera.focus_distance = 8;
    CHECK(set.shows(Vec3{1, 1, 1} * (2.0 / 3 + std::sqrt(3) / (4 * pi))));
}

TEST_CASE("an orthographic view of any size has sharp, true alpha, albedo and normal layers") {
    const Placement tilt{.rotation{20, 30, 40}};
    const Transform axes = tilt.transform();
    for (const double scale : {1.0, 1e-7, 1e7}) {
        MeshSet set(axes.y * (30 * scale));
        set.scene.camera.up = axes.z * -1;
        set.scene.camera.projection = Projection::Orthographic;
        set.scene.camera.orthographic_height = 4 * scale;
        set.placement = {{scale, scale, scale}, tilt.rotation};
        // It fills the picture's top right quarter.
        set.add(square_mesh(), matte(floor_colour), {{.position{1, 0, -1}}}).under_sky();
        set.scene.environment.transparent = true;
        const Vec3 normal = (axes.y + Vec3{1, 1, 1}) * 0.5;
        const std::array<double, kernel::DENOISER_CHANNELS> covered{0.8, 0.6, 0.4,      1,        0.8,
                                                                    0.6, 0.4, normal.x, normal.y, normal.z},
            empty{0, 0, 0, 0, 0, 0, 0, 0.5, 0.5, 0.5};
        for (const Build& build : all_builds()) {
            const auto planes = render_tile(build, set.pack(), 64);
            double worst = 0;
            for (int pixel = 0; pixel < tile_pixels; ++pixel) {
                const auto& expected =
                    std::min(pixel % tile_side, pixel / tile_side) >= tile_side / 2 ? covered : empty;
                for (std::size_t channel = 0; channel < planes.size(); ++channel)
                    worst = std::max(worst, std::abs(planes[channel][pixel] - expected[channel]));
            }
            CHECK_MESSAGE(worst < 0.02, build.name, ", scale ", scale);  // one sample may fall over an edge
        }
    }
}

}  // namespace
}  // namespace equilux::test
