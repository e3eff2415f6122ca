#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/kernels/chi_square.hpp"
#include "tests/kernels/stage.hpp"

namespace equilux::test {
namespace {

using std::numbers::pi;

/// Every kind of lobe is compiled in, and the lamps differ in size and brightness.
Scene scene_with_lamps(int count) {
    Scene scene = Stage{.lamp_count = count, .crowded = true}.scene({"0  1 1 1"});
    for (int lamp = 0; lamp < count; ++lamp) scene.spheres[2 + lamp].material.emission.r = 1 + lamp * lamp;
    return scene;
}

constexpr int lamp_count = 12;
constexpr Quad diffuse{}, medium{0, 1};

Quad glossy(float exponent) {
    return {1, 0, exponent};
}

Fit lobe_fit(Probe& probe, Vec3 axis, Quad shape) {
    const std::array settings{to_quad(axis), shape};
    return directions_fit(
        probe.run("lobe_samples", settings, uniform_numbers()), axis, pi / 2,
        [&](const std::vector<Quad>& nodes) { return probe.run("lobe_densities", settings, nodes); });
}

/// Also checks that each sample is a point on the light's near side.
Fit light_fit(Probe& probe, Vec3 to_centre, double radius) {
    const Vec3 viewpoint{1, -2, 0.5};
    const std::vector<Quad> samples = probe.run(
        "light_samples", {to_quad(viewpoint + to_centre, radius), to_quad(viewpoint)}, uniform_numbers());
    CHECK(std::all_of(samples.begin(), samples.begin() + 4096, [&](const Quad& sample) {
        const Vec3 outward = from_quad(sample) - to_centre;
        return std::abs(length(outward) / radius - 1) < 1e-3 &&
               dot(unit(outward), unit(from_quad(sample))) < 1e-2;
    }));
    const Vec3 axis = unit(to_centre);
    const double edge = std::asin(radius / length(to_centre));
    return directions_fit(samples, axis, edge, [&](std::vector<Quad> nodes) {
        for (Quad& node : nodes) {
            node[3] = dot(unit(from_quad(node)), axis) > std::cos(edge) ? 1 / samples[0][3] : 0;
        }
        return nodes;
    });
}

/// Also checks that every lamp is picked, and comes with its own size and emission.
Fit pick_fit(Probe& probe) {
    const Scene scene = scene_with_lamps(lamp_count);
    std::vector<double> counts(scene.spheres.size()), chances(counts.size());
    int lamps_seen = 0;
    const std::vector<Quad> picks = probe.run("light_picks", {}, uniform_numbers());
    for (const auto& [index, chance, red, radius] : picks) {
        if (counts.at(static_cast<std::size_t>(index))++ > 0) continue;
        chances[static_cast<std::size_t>(index)] = chance;
        CHECK(radius == doctest::Approx(scene.spheres.at(2 + std::lround(std::sqrt(red - 1))).radius));
        ++lamps_seen;
    }
    CHECK(lamps_seen == lamp_count);
    return chi_square(counts, chances);
}

const Vec3 slanted = unit({0.5, -0.7, 0.4});

TEST_CASE("the kernels' samples have the densities that they state") {
    for (const Build& build : all_builds()) {
        INFO(build.name);
        Probe probe(build, pack_scene(scene_with_lamps(lamp_count)));
        // The poles, and the equator between them, are where a basis goes wrong.
        for (const Vec3 axis : {slanted, {0, 0, -1}, {1, 0, 0}}) CHECK(lobe_fit(probe, axis, diffuse));
        CHECK(lobe_fit(probe, slanted, medium));
        CHECK(lobe_fit(probe, unit({-1, 0.2, -0.6}), glossy(0.1F)));
        CHECK(lobe_fit(probe, slanted, glossy(1)));
        CHECK(lobe_fit(probe, {0, 0, 1}, glossy(2)));

        CHECK(light_fit(probe, {3, 4, -1}, 2));
        CHECK(light_fit(probe, {0, 0, -1}, 0.999));
        CHECK(light_fit(probe, {-3, 1, 4}, 0.005));
        CHECK(pick_fit(probe));
    }
}

TEST_CASE("a bias of 1% in any of them is found") {
    Build build = native_builds().front();
    build.faults = {
        {"axial_angle(lobe, u)", "axial_angle(lobe, 0.99f * (u))"},
        {"sphere_light_sample(sphere, radiance, from, u, turn)",
         "({ LightSample made = sphere_light_sample(sphere, radiance, from, u, turn); made.inverse_pdf *= "
         "1.01f; made; })"},
        {"light_pick(world, receiver, as_learned, draw, wanted)",
         "light_pick(world, receiver, as_learned, (draw) / 100u * 99u, wanted)"},
    };
    Probe probe(build, pack_scene(scene_with_lamps(lamp_count)));
    for (const Quad& shape : {diffuse, medium, glossy(1)}) CHECK_FALSE(lobe_fit(probe, slanted, shape));
    CHECK_FALSE(light_fit(probe, {3, 4, -1}, 2));
    CHECK_FALSE(pick_fit(probe));
}

}  // namespace
}  // namespace equilux::test
