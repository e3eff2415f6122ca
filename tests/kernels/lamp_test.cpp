#include <doctest/doctest.h>

#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

MeshSet floor_lit_by(const SceneLamp& lamp) {
    MeshSet set;
    set.add(square_mesh(), matte(white)).scene.lamps = {lamp};
    return set;
}

Vec3 white_floor_under(double irradiance) {
    return Vec3{1, 1, 1} * (irradiance / pi);
}

SceneLamp overhead(LampKind kind, double height) {
    return {.kind = kind, .intensity{6, 6, 6}, .position{0, height, 0}, .direction{0, -1, 0}};
}

TEST_CASE("a rectangle and a disc light a floor as their form factors say, and only in front") {
    for (const double height : {0.3, 20.0}) {
        INFO("height ", height);
        SceneLamp rectangle = overhead(LampKind::Rectangle, height), disc = overhead(LampKind::Disc, height);
        rectangle.width = 2;
        rectangle.height = 1;
        const auto side = [&](double near, double far) {
            return near / std::hypot(near, height) * std::atan(far / std::hypot(near, height));
        };
        CHECK(floor_lit_by(rectangle).shows(white_floor_under(3 * 2 * (side(1, 0.5) + side(0.5, 1)))));
        disc.radius = 0.5F;
        CHECK(floor_lit_by(disc).shows(white_floor_under(6 / (0.25 + height * height))));
        disc.direction = {0, 1, 0};
        CHECK(floor_lit_by(disc).shows({}));
    }
}

TEST_CASE("a radius or an angle softens a lamp without changing its light") {
    SceneLamp sphere = overhead(LampKind::Point, 2), spot = overhead(LampKind::Spot, 2);
    sphere.radius = spot.radius = 1;
    spot.inner_angle = 0.6F;
    spot.outer_angle = 0.7F;
    CHECK(floor_lit_by(sphere).shows(white_floor_under(1.5)));
    CHECK(floor_lit_by(spot).shows(white_floor_under(1.5)));
    const SceneLamp sun{.kind = LampKind::Sun, .intensity{2, 2, 2}, .direction{3, -4, 0}, .sun_angle = 0.8F};
    CHECK(floor_lit_by(sun).shows(white_floor_under(1.6)));
}

TEST_CASE("a lamp fades towards its range, and gives nothing beyond it") {
    SceneLamp bulb = overhead(LampKind::Point, 2);
    bulb.range = 4;
    CHECK(floor_lit_by(bulb).shows(white_floor_under(1.5 * 15 / 16)));
    bulb.range = 1.9F;
    CHECK(floor_lit_by(bulb).shows({}));
}

TEST_CASE("a mirror shows each lamp in line, and the camera sees none") {
    MeshSet set;
    set.add(square_mesh(), {.colour = white, .metallic = 1, .roughness = 0});
    const Vec3 reflection{-0.6, 0.8, 0};
    set.scene.lamps = {{.intensity = white, .position = reflection * 2, .radius = 0.5F},
                       {.kind = LampKind::Rectangle,
                        .intensity{3, 3, 3},
                        .position = reflection * 4,
                        .direction = reflection * -1,
                        .width = 2,
                        .height = 1},
                       {.intensity = white, .position{0.6, 0.8, 0}, .radius = 0.2F}};
    CHECK(set.shows(Vec3{1, 1, 1} * (4 / pi + 1.5)));
}

TEST_CASE("a shadow ray is stopped by what lies just before the light") {
    MeshSet set = floor_lit_by(overhead(LampKind::Point, 10));
    CHECK(set.add(square_mesh(), matte({}), {{.position{0, 9.999, 0}}}).shows({}));
}

TEST_CASE("a thousand lamps add up, whichever the tree prefers") {
    MeshSet set = floor_lit_by({});
    double irradiance = 0;
    for (int number = 0; number < 1000; ++number) {
        const Vec3 place{number % 37 - 18.0, 1.0 + number % 3, number % 41 - 20.0};
        const auto level = static_cast<float>(1 + number % 7);
        set.scene.lamps.push_back({.intensity{level, level, level}, .position = place});
        irradiance += level * place.y / std::pow(length(place), 3);
    }
    CHECK(set.shows(white_floor_under(irradiance)));
}

TEST_CASE(
    "a single-sided face glows and is seen from its front alone, and a hidden one still casts a shadow") {
    MeshMaterial panel = glowing({2, 2, 2});
    panel.double_sided = false;
    const Placement between{.position{0.6, 0.8, 0}},
        upside_down{.scale{1e3, 1, 1e3}, .rotation{180, 0, 0}, .position{0, 0.8, 0}};
    CHECK(floor_lit_by({}).add(square_mesh(), panel, {between}).shows({2, 2, 2}));
    CHECK(floor_lit_by({}).add(square_mesh(), panel, {{.position{0, 2, 0}}}).shows({}));
    MeshSet from_behind;
    CHECK(from_behind.add(square_mesh(), matte({0.5F, 0.5F, 0.5F}), {{.scale{1e3, 1, 1e3}}})
              .add(square_mesh(), panel, {upside_down})
              .shows({1, 1, 1}));

    MeshMaterial hidden = glowing({2, 2, 2});
    hidden.camera_visible = false;
    MeshSet shaded = floor_lit_by(overhead(LampKind::Point, 2));
    CHECK(shaded.add(square_mesh(), hidden, {upside_down}).shows({2, 2, 2}));
    hidden.emission = {};
    MeshSet dark = floor_lit_by(overhead(LampKind::Point, 2));
    CHECK(dark.add(square_mesh(), hidden, {upside_down}).shows({}));
}

}  // namespace
}  // namespace equilux::test
