// Paths of several segments: between surfaces, and through media.
#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "tests/kernels/radiance.hpp"
#include "tests/kernels/stage.hpp"

namespace equilux::test {
namespace {

using std::numbers::pi;

constexpr Vec3 white{1, 1, 1};

double integral(double from, double to, const std::function<double(double)>& function) {
    constexpr int steps = 400;
    double sum = 0;
    for (int step = 0; step < steps; ++step) sum += function(from + (to - from) * (step + 0.5) / steps);
    return sum * (to - from) / steps;
}

TEST_CASE("a room with a lamp at its centre gains one term of a series with each bounce") {
    constexpr double seen = 0.4 * 0.4;  // the share of the wall's rays that meet the lamp
    for (const Build& build : all_builds()) {
        for (const auto& [size, depth] : {std::pair{10.0, 1}, {10, 2}, {10, 6}, {10, 1024}, {1e5, 6}}) {
            for (const bool classic : {false, true}) {
                const Scene room = scene_from(fmt::format(
                    "camera {} 0 0  {} 1 2\nmaxdepth {}\nlighting {}\n"
                    "sphere {}  0 0 0  0 0 0  0  0.9 0.6 0.3\nsphere {}  0 0 0  1 1 1  0  0 0 0\n",
                    0.7 * size, size, depth, classic ? "classic" : "physical", size, 0.4 * size));
                const int terms = classic ? depth + 1 : depth;
                const Vec3 expected = each_channel({0.9, 0.6, 0.3}, [&](double c) {
                    const double kept = c * (1 - seen);
                    return (classic ? pi : 1) * c * seen * (1 - std::pow(kept, terms)) / (1 - kept);
                });
                CHECK_MESSAGE(radiance_is(build, room, expected), build.name, ", ", terms, " terms");
            }
        }
    }
}

/// A lamp of radius 1 on the camera's axis, `ahead` of where the ray starts, in fog.
Scene lamp_in_fog(double ahead, int depth, const char* lighting) {
    return scene_from(
        fmt::format("camera 0 0 -0.1  0 0 1\nmaxdepth {}\nlighting {}\ndefaultsigmas 0.2\n"
                    "defaultsigmaa 0.05\nsphere 1  0 0 {}  1 1 1  0  0 0 0\n",
                    depth, lighting, ahead));
}

TEST_CASE("fog dims a lamp in front, and scatters back the light of one behind") {
    constexpr double scattering = 0.2, extinction = 2 * scattering + 0.05, g = -0.5;
    const auto scattered_once = [&](bool classic) {
        return integral(0, 24, [&](double flown) {
            const double range = flown + 2;
            // Over the lamp's disc, by the cosine at the lamp.
            const double arriving = integral(0, 1, [&](double facing) {
                const double cosine = std::sqrt(1 - (1 - facing * facing) / (range * range));
                const double phase = (1 - g * g) / (4 * pi * std::pow(1 + g * g + 2 * g * cosine, 1.5));
                const double solid_angle = 2 * pi * facing / (range * range * cosine);
                return phase * solid_angle * std::exp(-extinction * (range * cosine - facing)) *
                       (classic ? facing : 1);
            });
            return scattering * std::exp(-extinction * flown) * arriving;
        });
    };
    for (const Build& build : all_builds()) {
        INFO(build.name);
        CHECK(radiance_is(build, lamp_in_fog(4, 0, "physical"), white * std::exp(-3 * extinction)));
        CHECK(radiance_is(build, lamp_in_fog(-2, 1, "physical"), white * scattered_once(false)));
        CHECK(radiance_is(build, lamp_in_fog(-2, 1, "classic"), white * scattered_once(true)));
    }
}

TEST_CASE("a ball's filling takes the place of the fog, until the ray comes out") {
    // Straight down through the ball: 2 of fog, 2 of filling, and 198 of fog to the sky.
    const Stage stage{.crowded = true};
    for (const Build& build : all_builds()) {
        for (const char* material : {"2  1 1 1  1 0.1 0.15", "5  1 1 1  1e6 1 0.1 0.15"}) {
            Scene scene = stage.scene({.material = material, .from{0, 1, 0}, .depth = 2});
            scene.medium.absorption = 0.002F;
            const double through = std::exp(-0.35 * 2 - 0.002 * 200);
            CHECK_MESSAGE(radiance_is(build, scene, Stage::emission * through), material, "; ", build.name);
        }
        // Diffuse rays cross a chord of twice their cosine.
        const double crossed =
            integral(0, 1, [](double cosine) { return 2 * cosine * std::exp(-0.6 * cosine); });
        CHECK(radiance_is(build, stage.scene({"3  1 1 1  1 0 0.3"}), Stage::emission * crossed));
    }
}

TEST_CASE("scattering many times neither makes nor loses light") {
    // A file cannot say this: a medium absorbs at scattering + absorption, so these absorb nothing.
    const auto lossless = [](float rate) { return Medium{rate, -rate}; };
    for (const Build& build : all_builds()) {
        for (const int lamps : {1, 60}) {
            for (const char* material : {"2  1 1 1  1.3 0 0", "3  1 1 1  0.7 0 0"}) {
                Scene scene = Stage{.lamp_count = lamps, .crowded = true}.scene({material});
                scene.spheres[0].radius = 20;
                scene.spheres[1].material.interior = lossless(1);
                scene.medium = lossless(0.05F);
                CHECK_MESSAGE(radiance_is(build, scene, Stage::emission), material, "; ", lamps, " lamps; ",
                              build.name);
            }
        }
    }
}

TEST_CASE("white mirrors and glass cast no shadow in a furnace, however rays are aimed at them") {
    for (const Build& build : all_builds()) {
        Scene scene = Stage{.crowded = true}.scene({"0  1 1 1"});
        // Two of the hidden spheres come out, beside the point that the camera sees.
        Sphere &mirror = scene.spheres[3], &glass = scene.spheres[6];
        mirror = {{-1, 1, -1}, 0.8, mirror.material};
        glass = {{0.2, 1.1, 1.1}, 0.8, glass.material};
        REQUIRE(glass.material.interior == Medium{});
        CHECK_MESSAGE(radiance_is(build, scene, Stage::emission), build.name);
    }
}

}  // namespace
}  // namespace equilux::test
