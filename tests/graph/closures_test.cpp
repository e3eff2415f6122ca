// Each closure of a shader graph: its sampling, its energy and its reciprocity.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/graph/node_types.hpp"
#include "tests/graph/shaded_point.hpp"

namespace equilux::test {

namespace {

using doctest::Approx;

struct ClosureCase {
    std::string shaders;
    bool is_reciprocal = false;
    bool keeps_energy = false;
    bool is_inside = false;

    kernel::Closures seen_at(double cosine) const {
        kernel::Closures point = point_seen_from(direction_at(cosine));
        point.is_backfacing = is_inside;
        return shaded(shaders, point);
    }
};

std::vector<ClosureCase> closure_cases() {
    const std::string brushed = " roughness=0.6 anisotropy=0.5 rotation=0.1 tangent=1,2,3";
    const std::string white = "principled base_colour=1 ", bumped = " normal=0.4,-0.3,1";
    return {
        {"diffuse colour=1", true, true},
        {"diffuse colour=1 roughness=1", true, true},
        {"diffuse colour=1,0.5,0.1 roughness=0.5", true},
        {"subsurface colour=1", true, true},
        {"translucent colour=1", true, true},
        {"principled_hair colour=1 tangent=1,0.3,0 roughness=0.5 radial_roughness=0.5", false, true},
        {"principled_hair colour=0.6,0.3,0.1 tangent=0,1,0 roughness=0.7 coat=0.3 offset=0.1"},
        {"principled_hair model=huang reflection=0.5 colour=0.5 tangent=1,1,0 roughness=0.5"},
        {"hair colour=1 tangent=1,0.3,0 roughness_u=0.4 offset=0.2", false, true},
        {"hair colour=1 component=transmission tangent=1,0.3,0 roughness_u=0.4 roughness_v=0.3", false, true},
        {"glossy colour=1 distribution=ggx roughness=0.9", true},
        {"glossy colour=1 distribution=ggx" + brushed, true},
        {"glossy colour=1 distribution=ggx anisotropy=-0.3 tangent=0", true},
        {"glossy colour=1 distribution=multi_ggx roughness=0.8", false, true},
        {"glossy colour=1 distribution=beckmann roughness=0.8", true},
        {"glossy colour=1 distribution=beckmann" + brushed, true},
        {"glossy colour=1 distribution=ashikhmin_shirley roughness=0.4", true},
        {"glossy colour=1 distribution=ashikhmin_shirley" + brushed, true},
        {"metallic distribution=ggx" + brushed, true},
        {"metallic distribution=beckmann fresnel_type=physical_conductor", true},
        {"metallic base_colour=1 edge_tint=1 roughness=1", false, true},
        {"glass distribution=ggx roughness=0.7", true},
        {"glass distribution=beckmann roughness=0.7", true},
        {"glass distribution=beckmann roughness=0.7", true, false, true},
        {"glass roughness=0.8", false, true},
        {"glass roughness=0.6", false, true, true},
        {"refraction distribution=ggx roughness=0.7", true},
        {"refraction distribution=beckmann roughness=0.6", true, false, true},
        {"sheen colour=1 roughness=0.6"},
        {"sheen colour=1 distribution=ashikhmin roughness=0.7", true},
        {"toon colour=1 size=0.5625", false, true},
        {"toon colour=1 component=glossy size=0.5 smooth=0.3"},
        {white, false, true},
        {white + "roughness=0 coat_weight=1 coat_roughness=0.4 sheen_weight=1", false, true},
        {white + "metallic=0.3 transmission_weight=0.5 roughness=0.7 diffuse_roughness=1", false, true},
        {white + "distribution=ggx metallic=0.5 anisotropic=0.8 tangent=1,1,0"},
        {white + "transmission_weight=1 roughness=0.7 thin_film_thickness=400 distribution=ggx"},
        {"principled transmission_weight=0.3 roughness=0.7 sheen_weight=0.5" + bumped},
        {"diffuse colour=0.5 + diffuse colour=0.2" + bumped + " + translucent colour=0.3" + bumped},
    };
}

TEST_CASE("each closure's samples follow its pdf") {
    for (const ClosureCase& closure : closure_cases()) {
        INFO(closure.shaders);
        const kernel::Closures closures = closure.seen_at(closure.is_inside ? 0.8 : 0.45);
        CHECK(sampling_fit(closures, closures));
    }
}

TEST_CASE("the test of sampling finds planted errors") {
    const kernel::Closures right = shaded("glossy roughness=0.5", 0.45);
    CHECK(sampling_fit(right, right));
    CHECK_FALSE(sampling_fit(right, right, 1.05));
    CHECK_FALSE(sampling_fit(right, shaded("glossy roughness=0.52", 0.45)));
}

TEST_CASE("sampling reaches all of each closure's value") {
    for (const ClosureCase& closure : closure_cases()) {
        INFO(closure.shaders);
        const kernel::Closures closures = closure.seen_at(0.8);
        if (closure.shaders.find("roughness=0 ") != std::string::npos) continue;  // a delta has no value
        CHECK(sampled_albedo(closures).x == Approx(integrated_albedo(closures).x).epsilon(0.01).scale(0.1));
    }
}

/// The tables are interpolated, and a layer's albedo is an estimate.
constexpr double furnace_tolerance = 0.015;

TEST_CASE("no closure gains energy, and the white ones that are compensated lose none") {
    for (const ClosureCase& closure : closure_cases()) {
        for (const double cosine : {1.0, 0.6, 0.2}) {
            INFO(closure.shaders, " at ", cosine);
            const Vec3 albedo = sampled_albedo(closure.seen_at(cosine));
            CHECK(std::max({albedo.x, albedo.y, albedo.z}) < 1 + furnace_tolerance);
            if (closure.keeps_energy) CHECK(albedo.y > 1 - furnace_tolerance);
        }
    }
}

TEST_CASE("the furnace finds planted errors") {
    CHECK(sampled_albedo(shaded("glossy colour=1.02 roughness=0.8")).x > 1 + furnace_tolerance);
    CHECK(sampled_albedo(shaded("glossy colour=1 distribution=ggx")).x < 1 - furnace_tolerance);
}

TEST_CASE("closures are reciprocal where their definitions are, and only there") {
    for (const ClosureCase& closure : closure_cases()) {
        INFO(closure.shaders);
        if (closure.is_reciprocal)
            CHECK(reciprocity_error(closure.shaders) < 1e-3);
        else
            CHECK(reciprocity_error(closure.shaders) > 1e-2);
    }
}

TEST_CASE("smooth surfaces reflect as Fresnel's equations say") {
    const std::string black = "principled base_colour=0 roughness=0 ";
    const auto reflectance = [](const std::string& shaders, double cosine) {
        return sampled_albedo(shaded(shaders, cosine), 1);
    };
    CHECK(reflectance(black, 1).x == Approx(0.04));
    CHECK(reflectance(black + "specular_ior_level=1 specular_tint=0.5,1,1", 1).x == Approx(0.04));
    CHECK(reflectance(black + "specular_ior_level=0 coat_weight=1 coat_roughness=0 coat_ior=2", 1).x ==
          Approx(1.0 / 9));
    // At Brewster's angle only one polarisation is reflected.
    CHECK(reflectance(black, std::cos(std::atan(1.5))).x == Approx(0.5 * std::pow(1.25 / 3.25, 2)));
    CHECK(reflectance("metallic roughness=0 fresnel_type=physical_conductor ior=2 extinction=3", 1).x ==
          Approx(10.0 / 18));
    CHECK(reflectance("metallic roughness=0 base_colour=1 edge_tint=0.6", 1.0 / 7).x == Approx(0.6));
    // A quarter of a green wave, at the root of the index, is a coating against reflection. Half a wave does
    // nothing.
    CHECK(reflectance(black + "thin_film_ior=1.2247 thin_film_thickness=112", 1).y < 0.001);
    CHECK(reflectance(black + "thin_film_ior=1.2247 thin_film_thickness=224", 1).y ==
          Approx(0.04).epsilon(0.05).scale(0));
}

TEST_CASE("a narrow lobe keeps its energy") {
    for (const char* distribution : {"ggx", "beckmann", "ashikhmin_shirley"}) {
        INFO(distribution);
        const kernel::Closures closures =
            shaded(std::string("glossy colour=1 roughness=0.03 distribution=") + distribution, 0.7);
        CHECK(sampled_albedo(closures).x == Approx(1).epsilon(0.001));
        // All three have the density 1 / (pi alpha^2) at their peaks.
        const double peak = 1 / (std::numbers::pi * std::pow(0.03, 4) * 4 * 0.7);
        CHECK(lobes_at(closures, direction_at(0.7, 0.6)).pdf == Approx(peak).epsilon(0.001));
    }
}

TEST_CASE("no value of an input makes a lobe negative or not finite") {
    for (const NodeType& type : kernel_node_types()) {
        if (std::ranges::count(type.inputs, SocketKind::Weight, &SocketType::kind) == 0) continue;
        for (std::size_t trial = 0; trial < 150; ++trial) {
            std::string shader(type.name);
            for (std::size_t i = 0; i < type.inputs.size(); ++i) {
                static const std::vector<std::string> values = {"0",     "1",    "0.5", "0.03",  "-1",
                                                                "1e-20", "1e30", "nan", "0,0,1", "0,0,-1"};
                const std::vector<std::string>& words =
                    type.inputs[i].is_mode() ? type.inputs[i].words : values;
                const Quad& numbers = uniform_numbers()[64 * trial + i];
                if (numbers[0] < 0.6F)
                    shader += " " + std::string(type.inputs[i].name) + "=" +
                              words[static_cast<std::size_t>(numbers[1] * static_cast<float>(words.size()))];
            }
            INFO(shader);
            const kernel::Closures closures = shaded(shader, std::array{1.0, 0.5, 1e-4, 0.0}[trial % 4]);
            const kernel::LobesValue ahead =
                evaluate_lobes(&closures, to_row(from_row(closures.outgoing) * -1.0));
            const Vec3 albedo =
                sampled_albedo(closures, 16) + from_row(ahead.value) + from_row(closures.albedo);
            const Vec3 passed = from_row(passage_through_lobes(&closures).transmittance);
            CHECK(std::isfinite(dot(albedo, albedo) + dot(passed, passed) + ahead.pdf +
                                closures.mean_normal.x));
            CHECK(std::min({albedo.x, albedo.y, albedo.z}) >= 0);
        }
    }
}

}  // namespace

}  // namespace equilux::test
