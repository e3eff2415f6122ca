#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/kernels/radiance.hpp"
#include "tests/kernels/stage.hpp"

namespace equilux::test {
namespace {

using std::numbers::pi;

constexpr Vec3 colour{0.9, 0.7, 0.5};

/// The ball's material and how it is seen, and the radiance for one channel of its colour under unit
/// emission.
struct Case {
    std::string name;
    Stage::Shot shot;
    std::function<double(double)> answer;
};

std::string coloured(int kind, const std::string& extra = "") {
    return std::to_string(kind) + "  0.9 0.7 0.5  " + extra;
}

double schlick(double index, double cosine) {
    const double head_on = std::pow((index - 1) / (index + 1), 2);
    return head_on + (1 - head_on) * std::pow(1 - cosine, 5);
}

/// A ray inside a ball meets its surface at the same angle every time, so these are geometric series.
std::vector<Case> furnace_cases() {
    const double reflected = schlick(1.7, 0.28);
    return {
        {"matte", {coloured(0)}, [](double c) { return c; }},
        {"classic matte",
         {.material = coloured(0), .lighting = Lighting::Classic},
         [](double c) { return pi * c; }},
        {"mirror", {coloured(1)}, [](double c) { return c; }},
        {"glass",
         {coloured(2, "1.7 0 0"), {0.96, 0.28, 0}},
         [=](double c) { return reflected * c + std::pow((1 - reflected) * c, 2) / (1 - reflected * c); }},
        {"translucent matte",
         {coloured(3, "0.6 0 0")},
         [](double c) { return 0.4 * c + std::pow(0.6 * c, 2) / (1 - 0.4 * c); }},
        {"glossy, head on", {coloured(4, "0.8"), {0, 1, 0}}, [](double c) { return c; }},
        {"white glossy, whose rays dip", {"4  1 1 1  0.6"}, [](double) { return 1; }},
        {"sharp translucent glossy",
         {coloured(5, "1e6 0.7 0 0")},
         [](double c) { return 0.3 + 0.7 * c * c; }},
        {"white translucent glossy", {"5  1 1 1  1.5 0.7 0 0"}, [](double) { return 1; }},
    };
}

/// One bounce under a black sky. Over a lamp's disc, the cosine at the lamp has a mean of 2/3.
std::vector<Case> diffuse_lamp_cases(const Stage& stage) {
    double lit = 0;
    for (const Stage::Lamp& lamp : stage.lamps()) lit += lamp.sine * lamp.sine * lamp.direction.y;
    const auto shot = [](const std::string& material, Lighting lighting, int depth) {
        return Stage::Shot{.material = material, .glowing_sky = false, .depth = depth, .lighting = lighting};
    };
    const std::string translucent = coloured(3, "0.25 0 0");
    using enum Lighting;
    return {
        {"lit matte", shot(coloured(0), Physical, 1), [=](double c) { return c * lit; }},
        {"lit classic matte", shot(coloured(0), Classic, 0), [=](double c) { return pi * c * lit; }},
        {"lit translucent", shot(translucent, Physical, 1), [=](double c) { return 0.75 * c * lit; }},
        {"lit classic translucent", shot(translucent, Classic, 1), [=](double c) { return 0.5 * c * lit; }},
    };
}

/// The only lamp's reflection: its centre for the glossy kinds, and 0.6 of the way to its rim for the sharp.
std::vector<Case> reflection_cases(const Stage& stage) {
    const auto [lamp, sine] = stage.lamps().front();
    const Vec3 rim = lamp * std::sqrt(1 - 0.36 * sine * sine) + unit(cross(lamp, {0, 1, 0})) * (0.6 * sine);
    std::vector<Case> cases;
    for (const Lighting lighting : {Lighting::Physical, Lighting::Classic}) {
        const bool classic = lighting == Lighting::Classic;
        const auto add = [&](const std::string& material, Vec3 aim, double share, bool tinted = true) {
            cases.push_back({(classic ? "classic reflection in " : "reflection in ") + material,
                             {material, {-aim.x, aim.y, -aim.z}, false, 1, lighting},
                             [=](double c) { return tinted ? share * c : share; }});
        };
        add(coloured(1), rim, classic ? 0.8 : 1);
        add(coloured(2, "3 0 0"), rim, schlick(3, rim.y) * (classic ? 0.8 : 1));
        // With exponent 1 the sine is uniform, and the lamp's cosine is then a quarter circle.
        add(coloured(4, "1"), lamp, sine * (classic ? pi / 4 : 1));
        // Black, since some transmitted rays would turn far enough to find the lamp.
        add("5  0 0 0  0.5 0.2 0 0", lamp, 0.8 * sine * sine * (classic ? 2.0 / 3 : 1), false);
    }
    return cases;
}

Agreement measure(const Build& build, const Stage& stage, const Case& test) {
    const Vec3 share = each_channel(colour, test.answer), light = Stage::emission;
    return radiance_is(build, stage.scene(test.shot),
                       {share.x * light.x, share.y * light.y, share.z * light.z});
}

void check_cases(const Build& build, const Stage& stage, const std::vector<Case>& cases) {
    for (const Case& test : cases) {
        CHECK_MESSAGE(measure(build, stage, test), test.name, "; ", stage.name, "; ", build.name);
    }
}

void check_stage(const Build& build, const Stage& stage) {
    check_cases(build, stage, furnace_cases());
    check_cases(build, stage, diffuse_lamp_cases(stage));
    if (stage.lamp_count == 1) check_cases(build, stage, reflection_cases(stage));
}

const Stage one_lamp{"one lamp", 1, true}, five_lamps{"five lamps", 5, true}, bvh{"a BVH of lamps", 60, true};

TEST_CASE("each material is right in a kernel that is specialised for it") {
    for (const Build& build : native_builds()) check_stage(build, {"alone"});
}

TEST_CASE("each material is right under one lamp, a few, and a BVH of them") {
    for (const Build& build : all_builds()) {
        for (const Stage& stage : {one_lamp, five_lamps, bvh}) check_stage(build, stage);
    }
}

TEST_CASE("each material is right at any size and place") {
    for (const Build& build : native_builds()) {
        check_stage(build, {.name = "a floor of radius 1e5", .crowded = true, .radius = 1e5});
        check_stage(build, {.name = "radius 1e5", .crowded = true, .scale = 1e5});
        check_stage(build, {.name = "radius 0.005", .crowded = true, .scale = 0.005});
        check_stage(build, {.name = "far away", .crowded = true, .offset{3e7, -5e7, 1e8}});
        check_cases(build, {"a tiny BVH, far away", 60, true, 1, 0.005, {3e5, -5e5, 1e6}}, furnace_cases());
    }
}

TEST_CASE("a bias of 1% in the kernels fails these tests") {
    const std::vector<Fault> faults{
        {"axial_pdf(lobe, direction)", "(1.01f * axial_pdf(lobe, direction))"},
        {"light_pick(world, receiver, as_learned, draw, wanted)",
         "({ LightChoice picked = light_pick(world, receiver, as_learned, draw, wanted); picked.pmf *= "
         "1.01f; picked; "
         "})"},
    };
    const Stage stage{"five lamps", 5};
    const Case lit_matte = diffuse_lamp_cases(stage).front();
    Build build = native_builds().front();
    CHECK(measure(build, stage, lit_matte));
    for (const Fault& fault : faults) {
        build.faults = {fault};
        const Agreement biased = measure(build, stage, lit_matte);
        CHECK_FALSE_MESSAGE(biased, fault.call);
        CHECK(std::abs(biased.found / biased.expected - 1) < 0.015);
    }
}

}  // namespace
}  // namespace equilux::test
