// Pictures of graphs, against analytic answers and plain twins.

#include <fmt/core.h>

#include <numbers>

#include "tests/light/studio.hpp"

namespace equilux::test {
namespace {

struct Graphs : Studio {
    std::string matte_floor() {
        return "mesh quad.obj scale 8" + graph(R"("out": {"type": "diffuse", "colour": 0.5})");
    }
};

/// It lights a floor of albedo 0.5 to 0.5.
const std::string high_sun = fmt::format("lamp sun intensity {} direction 0 -1 0\n", std::numbers::pi);
const std::string white_sky = "environment colour 1 1 1\n", roof = "mesh quad.obj scale 50 translate 0 1 0";
const std::string only_direct = "camera 0 0.5 0  0 0 0\northographic 2\nnear 0\nmaxdepth 1\n";

TEST_CASE_FIXTURE(Graphs, "closures mix and add by their weights, however many there are") {
    std::string nodes =
        R"("red": {"type": "diffuse", "colour": [0.8, 0, 0]}, "blue": {"type": "emission", "colour": [0, 0, 2]},
        "sum0": {"type": "mix_shader", "fac": 0.25, "shader": "red", "shader2": "blue"})";
    // Each has a normal of its own, so they cannot merge.
    for (int i = 1; i <= 20; ++i) {
        nodes += fmt::format(
            R"(, "lobe{0}": {{"type": "diffuse", "colour": [0, 0.02, 0], "normal": [{0}e-3, 1, 0]}},
            "{1}": {{"type": "add_shader", "shader": "sum{2}", "shader2": "lobe{0}"}})",
            i, i < 20 ? fmt::format("sum{}", i) : "out", i - 1);
    }
    for (const std::string& light : {white_sky, in_the_dark + high_sun})
        check_colour(picture(joined({from_above, light, "mesh quad.obj scale 8", graph(nodes)})),
                     {0.6, 0.4, 0.5});
}

TEST_CASE_FIXTURE(Graphs, "coloured transparency tints shadows and the view, and costs no bounce") {
    const std::string tinted = graph(R"("out": {"type": "transparent", "colour": [1, 0.5, 0.1]})");
    for (const std::string& light : {white_sky, in_the_dark + high_sun}) {
        check_colour(picture(joined({only_direct, light, matte_floor(), roof, tinted})), {0.5, 0.25, 0.05});
        check_colour(picture(joined({only_direct, light, matte_floor(),
                                     "mesh quad.obj scale 50 translate 0 0.2 0", tinted})),
                     {0.5, 0.125, 0.005});
    }
}

TEST_CASE_FIXTURE(Graphs, "a half-transparent surface is the same as a blended glTF one") {
    const std::string lit = from_above + white_sky + "lamp disc at 0 2 0 radius 1 intensity 5\n" +
                            grey_floor + "mesh ball.obj scale 0.2 translate 0 0.25 0";
    const std::string half = graph(
        R"("out": {"type": "principled", "base_colour": [0.9, 0.2, 0.2], "specular_ior_level": 0, "alpha": 0.4})");
    CHECK(worst_block(picture(lit + half), picture(lit + " colour 0.9 0.2 0.2 specular 0 opacity 0.4")) <
          0.01);
}

TEST_CASE_FIXTURE(Graphs, "a graph knows which kind of ray has met it") {
    const auto unless = [&](const char* kind) {
        return graph(fmt::format(R"("path": {{"type": "light_path"}}, "clear": {{"type": "transparent"}},
            "out": {{"type": "mix_shader", "fac": "path.{}", "shader2": "clear"}})",
                                 kind));
    };
    CHECK(mean(from_above + in_the_dark + high_sun + matte_floor() + roof + unless("is_shadow_ray")) ==
          within(0.01, 0.5));
    CHECK(mean(from_above + in_the_dark + high_sun + matte_floor() + roof + unless("is_diffuse_ray")) == 0);
    CHECK(mean(from_above + white_sky + matte_floor() + roof + unless("is_diffuse_ray")) ==
          within(0.01, 0.5));
    const std::string backdrop = "environment" + graph(R"("path": {"type": "light_path"},
        "out": {"type": "mix_colour", "factor": "path.is_camera_ray", "a": [1, 0, 0], "b": [0, 0, 1]})");
    check_colour(picture(from_above + backdrop + "mesh quad.obj scale 0.5 colour 1 1 1 specular 0"),
                 {0.25, 0, 0.75});
}

TEST_CASE_FIXTURE(Graphs,
                  "light that a graph computes is sampled, on a mesh, a sphere, a lamp and the world") {
    const std::string stripes =
        R"("shape": {"type": "geometry"}, "parts": {"type": "separate_xyz", "vector": "shape.position"},
        "side": {"type": "math", "operation": "greater_than", "value": "parts.x", "value2": 0},
        "out": {"type": "emission", "colour": 200, "strength": "side"})";
    const std::string stage = only_direct + in_the_dark + matte_floor();
    for (const std::string source : {"mesh quad.obj scale 0.1 translate 0 3 0", "sphere 0.1 0 3 0"}) {
        const Image image = picture(stage + source + graph(stripes));
        CHECK(mean_of(image) ==
              within(0.02, mean(stage + source + " emission 100 100 100 colour 0 0 0 specular 0")));
        CHECK(worst_block(image, picture(stage + source + graph(stripes), {"--seed", "1"})) < 0.05);
    }
    const std::string lamp = "lamp rectangle at 0 3 0 size 0.2 0.2 intensity ";
    CHECK(mean(stage + lamp + "1" + graph(stripes)) == within(0.02, mean(stage + lamp + "100")));

    // A sun of 0.02 radians, straight up.
    const Image sunlit =
        picture(only_direct + matte_floor() + "environment" + graph(R"("shape": {"type": "geometry"},
        "parts": {"type": "separate_xyz", "vector": "shape.position"},
        "disc": {"type": "math", "operation": "greater_than", "value": "parts.y", "value2": 0.9998},
        "out": {"type": "emission", "colour": 2500, "strength": "disc"})"));
    CHECK(mean_of(sunlit) == within(0.01, 0.5));
    CHECK(unevenness(sunlit) < 0.05);
}

TEST_CASE_FIXTURE(Graphs, "a graph's glass lets the sun through a pane, and throws caustics as glTF's does") {
    const std::string glass = graph(R"("out": {"type": "glass", "roughness": 0, "ior": 1.5})");
    const std::string stage =
        from_above + in_the_dark + high_sun + "mesh quad.obj scale 8 colour 0.02 0.02 0.02 specular 0\n";
    CHECK(mean(stage + "mesh box.obj scale 9 0.01 9 translate 0 1 0" + glass) ==
          within(0.01, 0.02 * 0.96 / 1.04));
    const std::string lens = stage + "sphere 0.6 0 1.3 0";
    CHECK(worst_block(picture(lens + glass), picture(lens + clear_glass)) < 0.05);
}

TEST_CASE_FIXTURE(Graphs, "a graph's transparency bounds a volume that absorbs") {
    const std::string clear = " attenuation_colour 1 0.5 0.25 attenuation_distance 0.2" +
                              graph(R"("out": {"type": "transparent"})");
    check_colour(picture(only_direct + in_the_dark + high_sun + matte_floor() +
                         "mesh box.obj scale 9 0.1 9 translate 0 0.25 0" + clear),
                 {0.5, 0.125, 0.03125});
}

TEST_CASE_FIXTURE(Graphs, "ambient occlusion is the share of a cosine's rays that get far enough") {
    // Under a roof at 1, those steeper than 60 degrees from the normal go further than 2.
    const auto floor = [&](const char* local) {
        return "mesh quad.obj scale 8" +
               graph(fmt::format(R"("out": {{"type": "ambient_occlusion", "distance": 2, "only_local": {}}})",
                                 local));
    };
    CHECK(mean(from_above + in_the_dark + floor("false") + roof, {"--spp", "8"}) == within(0.01, 0.25));
    CHECK(mean(from_above + in_the_dark + floor("true") + roof, {"--spp", "8"}) == within(1e-4, 1));
}

TEST_CASE_FIXTURE(Graphs, "a displacement moves the surface, and as a bump gives the same slope") {
    const std::string ramp =
        R"("where": {"type": "texture_coordinate"}, "parts": {"type": "separate_xyz", "vector": "where.object"},
        "lift": {"type": "displacement", "height": "parts.x", "midlevel": 0, "scale": 0.25}, "shape": {"type": "geometry"},)";
    const auto shown = [&](const char* method, const char* output) {
        return picture(
            from_above + in_the_dark + "mesh ball.obj translate 0 -9 0\nmesh quad.obj scale 2" +
                graph(
                    fmt::format(
                        R"({} "out": {{"type": "vector_math", "operation": "absolute", "vector": "shape.{}"}})",
                        ramp, output),
                    fmt::format(R"("displacement": "lift", "displacement_method": "{}", "edge_length": 0.5,)",
                                method)),
            {"--spp", "4"});
    };
    for (const char* method : {"bump", "displacement"})
        check_colour(shown(method, "normal"), {0.24254, 0.97014, 0});
    check_colour(shown("bump", "position"), {0.5, 0, 0.5});
    for (const char* method : {"displacement", "both"})
        check_colour(shown(method, "position"), {0.5, 0.125, 0.5});
}

TEST_CASE_FIXTURE(Graphs,
                  "where a displacement is also a bump, the face stops what would be reflected under it") {
    // It is level at the vertices, and slopes at 45 degrees between them.
    const std::string saw = graph(
        R"("where": {"type": "texture_coordinate"}, "parts": {"type": "separate_xyz", "vector": "where.object"},
        "teeth": {"type": "math", "operation": "fract", "value": "parts.x"},
        "lift": {"type": "displacement", "height": "teeth", "midlevel": 0}, "out": {"type": "diffuse", "colour": 1})",
        R"("displacement": "lift", "displacement_method": "both",)");
    const double above = (1 + std::sqrt(0.5)) / 2;
    check_colour(picture(joined({from_above, white_sky, "mesh quad.obj scale 2", saw})),
                 {above, above, above});
}

TEST_CASE_FIXTURE(Graphs, "a lamp that its graph dims very far keeps its precision") {
    const std::string dim = graph(R"("out": {"type": "emission", "strength": 1e-8})");
    const std::string sun = high_sun.substr(0, high_sun.size() - 1);
    check_colour(picture(joined({from_above, in_the_dark, matte_floor(), sun, dim})), {5e-9, 5e-9, 5e-9});
}

TEST_CASE_FIXTURE(Graphs, "a bad graph is refused by its file and its material's name") {
    write_file(*this / "a.scn", from_above + "mesh tiles.obj\nmaterial 0" +
                                    graph(R"("out": {"type": "diffuse", "color": 1})"));
    const Outcome outcome = render({"a.scn", "-o", "a.pfm"});
    CHECK(outcome.code == 2);
    CHECK_MESSAGE(has(outcome.err, "material 'tiles': "), outcome.err);
    CHECK(
        has(outcome.err, "graph1.json: node 'out', color: there is no such input, expected one of colour,"));
}

}  // namespace
}  // namespace equilux::test
