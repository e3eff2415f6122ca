#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <string>

#include "tests/kernels/chi_square.hpp"
#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

/// What the `scattering` probe answers with: see mesh_probes.cl.
enum class Ask { Samples, Weights, Values, ClearPassage };

/// A view from below is from the inside.
Vec3 view_at(double cosine, double azimuth = 0.6435) {
    const double sine = std::sqrt(1 - cosine * cosine);
    return {sine * std::cos(azimuth), cosine, sine * std::sin(azimuth)};
}

MeshSet square_of(const MeshMaterial& material) {
    return MeshSet().add(square_mesh(), material);
}

Probe& probe_of(const MeshMaterial& material) {
    return *probes_of(square_of(material)).front();
}

std::vector<Quad> ask(Probe& probe, Ask question, Vec3 view, std::span<const Quad> inputs,
                      float outer_index = 1) {
    return probe.run("scattering", {to_quad(view, outer_index), Quad{static_cast<float>(question)}}, inputs);
}

Fit samples_fit(Probe& probe, double cosine, Vec3 axis = {0, 1, 0}, double edge = pi / 2) {
    return directions_fit(
        ask(probe, Ask::Samples, view_at(cosine), uniform_numbers()), axis, edge,
        [&](const std::vector<Quad>& nodes) { return ask(probe, Ask::Values, view_at(cosine), nodes); });
}

/// Good to about 0.2%. The numbers are a Kronecker sequence, which converges sooner than random ones.
Vec3 albedo(Probe& probe, Vec3 view, float outer_index = 1) {
    static const std::vector<Quad> numbers = [] {
        std::vector<Quad> all(1 << 13);
        for (std::size_t i = 0; i < all.size(); ++i) {
            const auto part = [&](double step) { return std::fmod(0.5 + step * static_cast<double>(i), 1); };
            all[i] =
                to_quad({part(0.8191725134), part(0.6710436067), part(0.5497004779)}, part(0.4142135624));
        }
        return all;
    }();
    Vec3 sum;
    for (const Quad& weight : ask(probe, Ask::Weights, view, numbers, outer_index))
        sum = sum + from_quad(weight);
    return sum * (1 / static_cast<double>(numbers.size()));
}

constexpr Rgb orange{0.9F, 0.5F, 0.2F};

/// One material for each lobe, and one with them all.
std::map<std::string, MeshMaterial> lobes(Rgb colour, float roughness) {
    const MeshMaterial plain{.colour = colour, .roughness = roughness};
    std::map<std::string, MeshMaterial> all;
    const auto add = [&](const std::string& name) -> MeshMaterial& { return all[name] = plain; };
    add("plastic");
    add("metal").metallic = 1;
    add("half metal").metallic = 0.5F;
    add("dense plastic").index = 2.5F;
    add("glass").transmission = 1;
    add("sheet") = {.colour = colour, .roughness = roughness, .transmission = 1, .solid = false};
    add("gloss") = {
        .colour = colour, .roughness = roughness, .index = 1000, .specular_colour{0.6F, 0.6F, 0.6F}};
    add("clear coat") = {.colour = colour, .clearcoat = 1, .clearcoat_roughness = roughness};
    add("sheen") = {.colour = colour, .sheen_colour = colour, .sheen_roughness = roughness};
    add("diffuse transmission") = {.colour = colour,
                                   .roughness = roughness,
                                   .diffuse_transmission = 0.4F,
                                   .diffuse_transmission_colour = colour};
    add("brushed metal") = {.colour = colour,
                            .metallic = 1,
                            .roughness = roughness,
                            .anisotropy = 0.8F,
                            .anisotropy_rotation = 20};
    add("soap film") = {.colour = colour,
                        .roughness = roughness,
                        .transmission = 1,
                        .index = 1.1F,
                        .solid = false,
                        .iridescence = 1};
    add("everything") = {.colour = colour,
                         .metallic = 0.3F,
                         .roughness = roughness,
                         .specular = 0.7F,
                         .transmission = 0.4F,
                         .clearcoat = 0.8F,
                         .clearcoat_roughness = 0.5F,
                         .sheen_colour{0.3F, 0.3F, 0.3F},
                         .sheen_roughness = 0.6F,
                         .anisotropy = 0.4F,
                         .iridescence = 0.5F,
                         .diffuse_transmission = 0.3F};
    return all;
}

TEST_CASE("each lobe's samples have the pdf that it states") {
    const auto all = lobes(orange, 0.7F);
    for (const std::string name : {"plastic", "metal", "glass", "sheet", "clear coat", "sheen",
                                   "diffuse transmission", "brushed metal", "soap film"}) {
        CAPTURE(name);
        CHECK(samples_fit(probe_of(all.at(name)), 0.6, {0, name == "glass" ? -1.0 : 1.0, 0}));
    }
    CHECK(samples_fit(probe_of(all.at("glass")), -0.8));
    CHECK(samples_fit(probe_of({.metallic = 1, .roughness = 0.04F}), 0.8, {-0.48, 0.8, -0.36}, 0.1));
    CHECK(samples_fit(probe_of({.roughness = 0}), 0.3));
    for (const auto& probe : probes_of(square_of(all.at("everything")))) CHECK(samples_fit(*probe, -0.6));
}

TEST_CASE("each lobe, in white, gives back all the light that it gets") {
    // The tables follow the thinnest rims only roughly, and narrow lobes lose a little under several layers.
    const std::map<std::string, double> allowed{{"brushed metal", 0.03},
                                                {"everything", 0.08},
                                                {"clear coat", 0.015},
                                                {"sheen", 0.05},
                                                {"soap film", 0.02}};
    for (const float roughness : {0.0F, 0.1F, 0.3F, 0.6F, 1.0F}) {
        for (const auto& [name, material] : lobes(white, roughness)) {
            Probe& probe = probe_of(material);
            for (const double cosine : {0.1, 0.4, 1.0, -0.3, -0.9}) {
                const Vec3 found = albedo(probe, view_at(cosine, 7 * cosine));
                const std::string& which = name;
                INFO(which, " of roughness ", roughness, " at a cosine of ", cosine);
                CHECK(std::abs(found.y - 1) < (allowed.contains(name) ? allowed.at(name) : 0.01));
            }
        }
    }
}

TEST_CASE("each lobe is reciprocal") {
    std::vector<Quad> directions(1024, {0, 1, 0});
    const std::array cosines{0.95, 0.6, 0.2, 0.4, -0.9, -0.7, -0.3};
    for (std::size_t i = 0; i < cosines.size(); ++i) directions[i] = to_quad(view_at(cosines[i], 2.7 * i));
    for (const auto& [name, material] : lobes(orange, 0.6F)) {
        const std::string& which = name;
        CAPTURE(which);
        Probe& probe = probe_of(material);
        const bool solid = material.transmission > 0 && material.solid;
        std::vector<std::vector<double>> values(cosines.size());
        for (std::size_t from = 0; from < cosines.size(); ++from) {
            const std::vector<Quad> found = ask(probe, Ask::Values, from_quad(directions[from]), directions);
            for (std::size_t to = 0; to < cosines.size(); ++to) {
                // Light is squeezed into a narrower cone inside a solid, by the square of its index.
                const double squeeze = solid && cosines[to] < 0 ? material.index * material.index : 1;
                const bool glass_alone = name == "glass";
                const bool comparable = !solid || glass_alone || cosines[from] * cosines[to] > 0;
                values[from].push_back(comparable ? found[to][1] / std::abs(cosines[to]) / squeeze : 0);
            }
        }
        CHECK(values[0][1] > 0);
        for (std::size_t from = 0; from < cosines.size(); ++from) {
            for (std::size_t to = 0; to < from; ++to) {
                CHECK(std::abs(values[from][to] - values[to][from]) <= 1e-3 * values[from][to] + 1e-7);
            }
        }
    }
}

TEST_CASE("a smooth surface is a delta lobe, which shadow rays see as paths do") {
    const Vec3 view = view_at(0.5);
    const std::span<const Quad> numbers = std::span(uniform_numbers()).first(1024);
    for (const auto& [name, material] : lobes(orange, 0.02F)) {
        if (name != "metal" && name != "glass" && name != "sheet" && name != "soap film") continue;
        for (const Quad& value : ask(probe_of(material), Ask::Values, view, numbers))
            REQUIRE(value == Quad{});
    }
    for (const bool solid : {false, true}) {
        Probe& probe = probe_of({.colour{0.25F, 1, 0}, .roughness = 0, .transmission = 1, .solid = solid});
        const double reflected = 0.04 + 0.96 / 32, tint = solid ? 0.5 : 0.25;
        const Quad passage = ask(probe, Ask::ClearPassage, view, numbers).front();
        CHECK(passage[0] == doctest::Approx((1 - reflected) * tint));
        CHECK(passage[3] == doctest::Approx(reflected));
        CHECK(albedo(probe, view).x == doctest::Approx(reflected + passage[0]).epsilon(0.003));
    }
    // Inside a solid of the same index even rough glass is not there.
    Probe& nested = probe_of({.colour = white, .roughness = 0.5F, .transmission = 1});
    CHECK(ask(nested, Ask::ClearPassage, view_at(0.05), numbers, 1.5F).front() == Quad{1, 1, 1, 0});
    CHECK(ask(nested, Ask::ClearPassage, view, numbers).front()[0] == 0);
}

TEST_CASE("a thin film cancels or doubles its reflection at a quarter and at a half of the wavelength") {
    const auto reflected = [](float thickness) {
        // An anti-reflection coating, whose index is the square root of the glass's.
        return albedo(probe_of({.colour{},
                                .roughness = 0,
                                .index = 2.25F,
                                .iridescence = 1,
                                .iridescence_index = 1.5F,
                                .iridescence_thickness = thickness}),
                      {0, 1, 0});
    };
    const double bare = std::pow(1.25 / 3.25, 2);
    CHECK(reflected(1).y == doctest::Approx(bare).epsilon(0.005));
    CHECK(reflected(545 / 6.0F).y < 0.03 * bare);
    CHECK(reflected(545 / 3.0F).y > 0.9 * bare);
    CHECK(reflected(450 / 6.0F).z < reflected(450 / 6.0F).x);
}

TEST_CASE("dispersion bends the spectrum apart by the Abbe number, and keeps white white") {
    Probe& probe = probe_of({.colour = white, .roughness = 0, .transmission = 1, .dispersion = 2});
    const auto index_at = [&](double nanometres) {
        const std::vector<Quad> same(1024, to_quad({0.5, 0.5, 0.5}, (nanometres - 424) / 230));
        return 0.8 / ask(probe, Ask::Weights, view_at(0.6), same).front()[3];
    };
    CHECK(index_at(587.6) == doctest::Approx(1.5).epsilon(1e-4));
    CHECK(0.5 / (index_at(486.1) - index_at(656.3)) == doctest::Approx(10).epsilon(0.002));
    CHECK(MeshSet({3, 1, 0.7})
              .add(ball_mesh(4), {.colour = white, .roughness = 0, .transmission = 1, .dispersion = 5})
              .under_sky({1, 2, 3})
              .shows({1, 2, 3}));
}

TEST_CASE("a bias of 1% in a material's pdf or its weight is found") {
    Build build = native_builds().front();
    build.faults = {{"layered_eval(tables, bsdf, surface, direction)",
                     "({ BsdfValue made = layered_eval(tables, bsdf, surface, direction); made.pdf *= 1.01f; "
                     "made.weight = scaled(made.weight, REAL(1.01f)); made; })"}};
    Probe probe(build, square_of(lobes(white, 0.6F).at("metal")).pack());
    CHECK_FALSE(samples_fit(probe, 0.3));
    CHECK(albedo(probe, view_at(0.5)).x > 1.005);
    CHECK_FALSE(radiance_is(build, square_of(matte(white)).under_sky().pack(), {1, 1, 1}));
}

}  // namespace
}  // namespace equilux::test
