// What the integrator is told about the sum of a graph's lobes.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/graph/shaded_point.hpp"

namespace equilux::test {

namespace {

using doctest::Approx;
using namespace kernel;

TEST_CASE("light, transparency and holdouts are not lobes") {
    const Closures closures = shaded(
        "emission strength=3 weight=0.5 + transparent colour=0.5,0.25,-1 + holdout weight=0.25"
        " + diffuse weight=-1 + emission weight=-1 + glossy colour=0");
    CHECK(closures.count == 0);
    CHECK(closures.emission.x == 1.5F);
    CHECK(from_row(closures.transparency) == Vec3{0.5, 0.25, 0});
    CHECK(closures.holdout == 0.25F);
    CHECK(sample_lobes(&closures, 0.5F, 0, 0.5F).path_flags == 0);
}

TEST_CASE("a principled shader's alpha and coat dim its light") {
    const Closures closures =
        shaded("principled alpha=0.75 emission_strength=2 coat_weight=1 coat_tint=0.5,1,1");
    CHECK(closures.transparency.x == 0.25F);
    CHECK(closures.emission.x == Approx(2 * 0.75 * 0.96 * 0.5).epsilon(0.001));
}

TEST_CASE("samples have the flags of the Light Path node") {
    const auto flags = [](const std::string& shaders) {
        const Closures closures = shaded(shaders, 0.9);
        return sample_lobes(&closures, 0.2F, 0.1F, 0.5F).path_flags;
    };
    CHECK(flags("diffuse") == (PATH_DIFFUSE | PATH_REFLECTION));
    CHECK(flags("sheen") == (PATH_DIFFUSE | PATH_REFLECTION));
    CHECK(flags("translucent") == (PATH_DIFFUSE | PATH_TRANSMISSION));
    CHECK(flags("toon component=glossy") == (PATH_GLOSSY | PATH_REFLECTION));
    CHECK(flags("glossy roughness=0.03") == (PATH_GLOSSY | PATH_REFLECTION));
    CHECK(flags("glossy roughness=0.029") == (PATH_GLOSSY | PATH_REFLECTION | PATH_SINGULAR));
    CHECK(flags("glass roughness=0.3") == (PATH_GLOSSY | PATH_TRANSMISSION));
    CHECK(flags("glass roughness=0.3 ior=1") == (PATH_GLOSSY | PATH_TRANSMISSION | PATH_SINGULAR));
}

TEST_CASE("lobes that are alike are merged") {
    const Closures closures =
        shaded("diffuse colour=0.25 + glossy + subsurface colour=0.25 + glossy + glossy roughness=0.4");
    CHECK(closures.count == 3);
    CHECK(shaded("diffuse + diffuse normal=1,0,2").count == 2);
    CHECK(sampled_albedo(shaded("diffuse colour=0.25 + diffuse colour=0.5")).x == Approx(0.75));
}

TEST_CASE("too many lobes are right on average") {
    const Vec3 light = direction_at(0.7, 0.5);
    std::string all = "diffuse weight=0";
    Vec3 expected;
    for (int i = 0; i < LOBE_LIMIT + 4; ++i) {
        const std::string shader = std::string("glossy colour=") + (i % 3 == 0 ? "1,0,0" : "0,0.3,0.3") +
                                   " roughness=" + std::to_string(0.3 + 0.05 * i);
        expected = expected + from_row(lobes_at(shaded(shader, 0.7), light).value);
        all += " + " + shader;
    }
    constexpr int trials = 1000;
    Closures point = point_seen_from(direction_at(0.7));
    Vec3 sum;
    for (point.random = 0; point.random < trials; ++point.random)
        sum = sum + from_row(lobes_at(shaded(all, point), light).value);
    CHECK(shaded(all, point).count == LOBE_LIMIT);
    CHECK(sum.x / trials == Approx(expected.x).epsilon(0.02).scale(0));
    CHECK(sum.y / trials == Approx(expected.y).epsilon(0.02).scale(0));
}

TEST_CASE("a guide may replace the samples about the strongest diffuse normal") {
    const Closures closures =
        shaded("diffuse colour=0.2 + diffuse colour=0.5 roughness=1 normal=3,0,4 + translucent colour=0.3");
    CHECK(closures.diffuse_normal.x == Approx(0.6));
    CHECK(closures.diffuse_chance == Approx(0.5));
    CHECK(closures.has_far_side);
    CHECK_FALSE(sample_lobes(&closures, 0.5F, 0, 0.1F).is_cosine);
    // Even one that falls under the surface goes on, and has its pdf.
    const LobesSample under = sample_lobes(&closures, 0.99F, 0, 0.5F);
    REQUIRE(under.direction.z < 0);
    CHECK(under.is_cosine);
    CHECK(under.path_flags != 0);
    CHECK(evaluate_lobes(&closures, under.direction).pdf ==
          Approx((0.5 * 0.1 - 0.3 * under.direction.z) / std::numbers::pi));
}

TEST_CASE("a bump sends no light through the surface, and no mirror's ray into it") {
    CHECK(lobes_at(shaded("principled normal=1,0,1 sheen_weight=1"), direction_at(-0.1, 0)).value.x == 0);
    CHECK(lobes_at(shaded("translucent normal=-1,0,2"), direction_at(0.1, 0)).value.x == 0);
    const Closures mirror = shaded("glossy roughness=0 normal=-1,0,1", 0.5);
    const LobesSample sample = sample_lobes(&mirror, 0, 0, 0);
    CHECK(sample.path_flags != 0);
    CHECK(sample.direction.z == Approx(0.01));
    // At a tilt of 45 degrees, the bump's shadow is that of GGX with a squared alpha of 1/8.
    const Vec3 light = direction_at(0.1, 0);
    CHECK(lobes_at(shaded("diffuse colour=1 normal=1,0,1"), light).value.x ==
          Approx(dot(light, unit({1, 0, 1})) / std::numbers::pi * 2 / (1 + std::sqrt(1 + 99.0 / 8))));
}

TEST_CASE("narrow lobes can be sampled alone") {
    const std::string narrow = "glossy colour=0.3 roughness=0.3";
    Closures closures = shaded(narrow + " + diffuse colour=0.3 + glossy colour=0.3 roughness=0.4", 0.7);
    CHECK(closures.narrow_chance == Approx(1.0 / 3).epsilon(0.01));
    CHECK(closures.narrow_width == Approx(8 * std::numbers::pi * std::pow(0.3, 4)));
    const Vec3 light = direction_at(0.6, 0.6);
    const LobesValue whole = lobes_at(closures, light), alone = lobes_at(shaded(narrow, 0.7), light);
    CHECK(whole.narrow_share == Approx(alone.value.x / whole.value.x));
    keep_narrow_lobes_of(&closures);
    CHECK(lobes_at(closures, light).pdf == Approx(alone.pdf));
    CHECK(lobes_at(closures, light).value.x == whole.value.x);
    CHECK(sampling_fit(closures, closures));
    CHECK(shaded("refraction roughness=1").narrow_chance == 1);
}

TEST_CASE("the least roughness and the least chance of reflection are kept to") {
    Closures point = point_seen_from(surface_up);
    point.least_reflection = 0.25F;
    const Closures smooth = shaded("glass", point);
    CHECK_FALSE(smooth.has_rough_lobe);
    CHECK(sample_lobes(&smooth, 0, 0, 0.24F).delta_weight.x == Approx(0.04 / 0.25));
    CHECK(sample_lobes(&smooth, 0, 0, 0.26F).delta_weight.x == Approx(0.96 / 0.75));
    point.least_roughness = 0.7F;
    const Closures rough = shaded("glass", point);
    CHECK(rough.has_rough_lobe);
    CHECK(sample_lobes(&rough, 0.5F, 0, 0.5F).roughness == Approx(0.7));
    CHECK(sampling_fit(rough, rough));
}

TEST_CASE("smooth glass passes a shadow ray as it does a path") {
    const Closures head_on =
        shaded("glass weight=0.5 colour=1,0.5,1 + refraction weight=0.25 + glass roughness=0.2");
    CHECK(passage_through_lobes(&head_on).transmittance.y == Approx(0.25 * 0.96 + 0.25));

    const Closures oblique = shaded("glass + diffuse", 0.6);
    const LobesPassage passage = passage_through_lobes(&oblique);
    CHECK(oblique.index == 1.5F);
    CHECK(passage.direction.z == Approx(-std::sqrt(1 - std::pow(0.8 / 1.5, 2))));
    CHECK(passage.reflectance + passage.transmittance.x == Approx(1));
    CHECK(sample_lobes(&oblique, 0, 0, 0.3F).direction.x == Approx(passage.direction.x));

    Closures point = point_seen_from(direction_at(0.6));
    point.is_backfacing = 1;
    const Closures inside = shaded("glass", point);
    CHECK(inside.index == Approx(1 / 1.5));
    CHECK(passage_through_lobes(&inside).transmittance.x == 0);
    CHECK(sampled_albedo(inside, 16).x == Approx(1));
}

}  // namespace

}  // namespace equilux::test
