#include "engine/io/scn/scn_writer.hpp"

#include <cmath>
#include <cstdint>

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "tests/io/scn_text.hpp"

namespace equilux::test {
namespace {

int pick(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Every bit of the mantissa is random, so that too few written digits would show.
double pick_positive(int greatest_exponent = 48) {
    const auto mantissa =
        *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::int64_t>(1LL << 52, 1LL << 53));
    return std::ldexp(static_cast<double>(mantissa), pick(-48, greatest_exponent) - 53);
}

float pick_amount(int greatest_exponent = 48) {
    return pick(0, 3) == 0 ? 0 : static_cast<float>(pick_positive(greatest_exponent));
}

Vec3 pick_point() {
    return {pick_positive() * pick(-1, 1), pick_positive() * pick(-1, 1), -pick_positive()};
}

Material pick_material(bool classic) {
    Material material{static_cast<MaterialKind>(pick(0, classic ? 2 : 5)),
                      {pick_amount(), pick_amount(), pick_amount()},
                      {pick_amount(), pick_amount(), pick_amount()}};
    if (classic) return material;
    if (material.kind == MaterialKind::Glass) material.index = static_cast<float>(pick_positive());
    if (is_glossy(material.kind)) material.exponent = pick_amount();
    if (is_translucent(material.kind)) material.transparency = pick_amount(0);
    if (has_interior(material.kind)) material.interior = {pick_amount(), pick_amount()};
    return material;
}

Scene pick_scene() {
    Scene scene;
    scene.camera = {pick_point(), pick_point()};
    scene.lighting = static_cast<Lighting>(pick(0, 1));
    if (pick(0, 2) == 0) scene.max_depth = pick(0, depth_limit);
    if (pick(0, 2) == 0) scene.medium = {pick_amount(), pick_amount()};
    const bool classic = pick(0, 1) == 0;
    scene.spheres.resize(pick(0, 5));
    for (Sphere& sphere : scene.spheres) sphere = {pick_point(), pick_positive(), pick_material(classic)};
    return scene;
}

TEST_CASE("any scene reads back exactly as it was written") {
    const auto round_trip = [] {
        const Scene scene = pick_scene();
        RC_PRE(scene.camera.eye != scene.camera.target);
        const std::string text = to_scn(scene);
        RC_LOG() << text;
        const bool same = read_text(text).scene == scene;
        RC_ASSERT(same);
    };
    // rc::check takes its seed only from the environment.
    rc::detail::TestParams parameters;
    parameters.seed = 1;
    parameters.maxSuccess = 500;
    const rc::detail::TestResult result =
        rc::detail::checkTestable(round_trip, rc::detail::TestMetadata{}, parameters);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    CHECK_MESSAGE(result.is<rc::detail::SuccessResult>(), report.str());
}

TEST_CASE("the dialect is classic until the scene needs more") {
    Scene scene;
    scene.spheres.push_back({{1, 2, 3}, 0.1, {MaterialKind::Glass, {0.9F, 0.8F, 0.7F}}});
    CHECK(to_scn(scene) == "camera  0 0 0  0 0 -1\nsize 1\nsphere 0.1  1 2 3  0 0 0  0.9 0.8 0.7  2\n");

    scene.spheres[0].material.index = 1.33F;
    CHECK(to_scn(scene) ==
          "camera  0 0 0  0 0 -1\nmaxdepth 6\ndefaultsigmas 0\ndefaultsigmaa 0\nlighting classic\nsize 1\n"
          "sphere 0.1  1 2 3  0 0 0  2  0.9 0.8 0.7  1.33  0 0\n");
}

}  // namespace
}  // namespace equilux::test
