#include <doctest/doctest.h>

#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

constexpr float faint = 0.02F;  // a floor so dark that what the glass reflects back to it does not count
const MeshMaterial clear{.colour = white, .roughness = 0, .transmission = 1};

/// Adds a wide slab of glass between two heights.
MeshSet& add_slab(MeshSet& set, const MeshMaterial& material, double bottom, double top) {
    constexpr Vec3 wide{100, 1, 100};
    return set.add(square_mesh(), material,
                   {{.scale = wide, .position{0, top, 0}}, {.scale{100, -1, 100}, .position{0, bottom, 0}}});
}

MeshSet dark_floor(const SceneLamp& lamp) {
    MeshSet set;
    set.add(square_mesh(), matte({faint, faint, faint})).scene.lamps = {lamp};
    return set;
}

Vec3 dark_floor_under(double irradiance) {
    return Vec3{1, 1, 1} * (faint * irradiance / pi);
}

TEST_CASE("lamps and suns of any size shine through a sheet or a pane, less what it reflects") {
    MeshMaterial sheet = clear;
    sheet.solid = false;
    const SceneLamp sun{.kind = LampKind::Sun, .intensity{100, 100, 100}, .direction{0, -1, 0}};
    const SceneLamp bulb{.intensity{1e4, 1e4, 1e4}, .position{0, 10, 0}};
    SceneLamp wide_sun = sun, globe = bulb;
    wide_sun.sun_angle = 0.9F;
    globe.radius = 3;
    for (const SceneLamp& lamp : {sun, wide_sun, bulb, globe}) {
        INFO("angle ", lamp.sun_angle, ", radius ", lamp.radius, ", height ", lamp.position.y);
        CHECK(dark_floor(lamp)
                  .add(square_mesh(), sheet, {{.scale{100, 1, 100}, .position{0, 3, 0}}})
                  .shows(dark_floor_under(96)));
        // Seen through a pane, a lamp is nearer by a third of its thickness.
        const double nearness = lamp.position.y > 0 ? std::pow(10 / (10 - 0.1 / 3), 2) : 1;
        MeshSet behind_pane = dark_floor(lamp);
        CHECK(add_slab(behind_pane, clear, 3, 3.1).shows(dark_floor_under(nearness * 96 / 1.04)));
    }
}

/// Looks straight down at an even sky, through whatever is added.
MeshSet looking_down() {
    MeshSet set({0, 5, 0});
    set.under_sky();
    return set;
}

MeshMaterial liquid(float index, Rgb left_after_one_unit) {
    MeshMaterial material = clear;
    material.index = index;
    material.specular = 0;  // so that the answers are products alone
    material.attenuation_colour = left_after_one_unit;
    material.attenuation_distance = 1;
    return material;
}

TEST_CASE("solids absorb by depth, when they are nested, overlap or touch") {
    const MeshMaterial bottle = liquid(1.5F, {0.5F, 1, 1}), wine = liquid(1.33F, {1, 0.5F, 1});
    MeshSet nested = looking_down(), overlapping = looking_down(), touching = looking_down();
    CHECK(add_slab(add_slab(nested, bottle, 0, 3), wine, 1, 2).shows({0.25, 0.5, 1}));
    CHECK(add_slab(add_slab(overlapping, bottle, 1, 3), wine, 0, 2).shows({0.5, 0.25, 1}));
    add_slab(add_slab(add_slab(touching, bottle, 2, 3), wine, 1, 2), bottle, 0, 1);
    CHECK(touching.shows({0.25, 0.5, 1}));

    MeshSet tinted = dark_floor({.kind = LampKind::Sun, .intensity{100, 100, 100}, .direction{0, -1, 0}});
    const Vec3 lit = dark_floor_under(100);
    CHECK(add_slab(tinted, wine, 2, 4).shows({lit.x, lit.y / 4, lit.z}));
}

TEST_CASE("passing through glass does not use up the depth") {
    MeshSet set = looking_down();
    set.scene.max_depth = 1;
    for (int pane = 0; pane < 8; ++pane) add_slab(set, liquid(1.5F, white), 0.5 * pane, 0.5 * pane + 0.2);
    CHECK(set.shows({1, 1, 1}));
}

TEST_CASE("a clamp limits light that has bounced twice, and no other") {
    MeshSet mirror = looking_down(), slab = looking_down();
    mirror.scene.clamp = slab.scene.clamp = 0.25;
    CHECK(mirror.add(square_mesh(), {.colour = white, .metallic = 1, .roughness = 0}).shows({1, 1, 1}));
    CHECK(add_slab(slab, liquid(1.5F, white), 0, 1).shows({0.25, 0.25, 0.25}));
}

TEST_CASE("regularising lets a mirror pass on the light of a lamp that has no size") {
    MeshSet set = dark_floor({.kind = LampKind::Spot,
                              .intensity{1e4, 1e4, 1e4},
                              .position{0, 5, 0},
                              .direction{0, 1, 0},
                              .inner_angle = 1,
                              .outer_angle = 1.1F});
    set.add(square_mesh(), {.colour = white, .metallic = 1, .roughness = 0},
            {{.scale{100, -1, 100}, .position{0, 7.5, 0}}});
    set.scene.regularise = true;
    constexpr int middle = tile_pixels / 2 + tile_side / 2;
    // The lamp's image is 10 away. Blurring it loses the part that falls outside the spot's cone.
    const double lit = render_tile(native_builds().front(), set.pack(), 1024)[0][middle];
    CHECK(lit == doctest::Approx(dark_floor_under(100).x).epsilon(0.3).scale(0));
}

TEST_CASE("glass can let a transparent background through") {
    MeshSet set = looking_down();
    add_slab(set, liquid(1.5F, {0.25F, 0.25F, 0.25F}), 0, 1).scene.environment.transparent = true;
    constexpr int middle = tile_pixels / 2 + tile_side / 2;
    const auto alpha = [&] { return render_tile(native_builds().front(), set.pack(), 16)[3][middle]; };
    CHECK(alpha() == doctest::Approx(1));
    set.scene.transparent_glass = true;
    CHECK(alpha() == doctest::Approx(0.75).epsilon(0.001));
    CHECK(set.shows({}));
}

}  // namespace
}  // namespace equilux::test
