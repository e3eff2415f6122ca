// What the host does with a graph before any ray meets it.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "engine/base/error.hpp"
#include "engine/base/files.hpp"
#include "engine/checkpoint/identity.hpp"
#include "engine/graph/edits.hpp"
#include "engine/graph/graph_json.hpp"
#include "engine/io/load.hpp"
#include "engine/io/scn/scn_writer.hpp"
#include "engine/pack/dicing.hpp"
#include "engine/pack/graphs.hpp"
#include "engine/pack/rows.hpp"
#include "tests/support/program.hpp"

namespace equilux::test {
namespace {

using Json = nlohmann::json;
using Graph = std::shared_ptr<const ShaderGraph>;

Graph compiled(const Json& nodes, const std::string& surface = "out") {
    return compile_graph(graph_from_json({{"nodes", nodes}, {"surface", surface}}, {}, {}));
}

Graph parsed(const std::string& nodes) {
    return compiled(Json::parse("{" + nodes + "}"));
}

/// Its red, at x along the first axis.
double light_of(const Graph& graph, double x) {
    PackedScene packed;
    Tables tables;
    PackedImages images;
    const kernel::uint program = pack_program(graph->emission_program, tables.graphs, images, packed, tables);
    const GraphRunner runner(packed, tables);
    return runner.light(tables.graphs.data() + program, runner.point_at({x, 0, 0}, {0, 0, -1})).x;
}

Json with_position() {
    return {{"shape", {{"type", "geometry"}}},
            {"n0", {{"type", "separate_xyz"}, {"vector", "shape.position"}}}};
}

std::string node(int number, std::string_view family = "n") {
    return fmt::format("{}{}", family, number);
}

Json math(const char* operation, const Json& first, const Json& second) {
    return {{"type", "math"}, {"operation", operation}, {"value", first}, {"value2", second}};
}

TEST_CASE("constants are folded, and what nothing reads is dropped") {
    const Graph graph = parsed(R"("a": {"type": "math", "operation": "power", "value": 2, "value2": 3},
        "idle": {"type": "noise"}, "glass": {"type": "glass"}, "red": {"type": "emission", "colour": [1, 0, 0], "strength": "a"},
        "out": {"type": "mix_shader", "fac": 0, "shader": "red", "shader2": "glass"})");
    CHECK(graph->traits.even_emission == Rgb{8, 0, 0});
    CHECK(!graph->traits.has_glass);
    CHECK(graph->surface_program.rows.size() ==
          parsed(R"("out": {"type": "emission"})")->surface_program.rows.size());
}

TEST_CASE("a chain of a thousand nodes gives its value, whichever input carries it") {
    for (const bool is_first : {true, false}) {
        Json nodes = with_position();
        for (int i = 1; i <= 1000; ++i) {
            nodes[node(i, "term")] = math("multiply", "n0", i);
            nodes[node(i)] = math("add", is_first ? node(i - 1) : node(i, "term"),
                                  is_first ? node(i, "term") : node(i - 1));
        }
        CHECK(light_of(compiled(nodes, node(1000)), 2) == 2 * (1 + 1000 * 1001 / 2));
    }
}

TEST_CASE("hundreds of mixed shaders keep their weights, and those with none are skipped") {
    Json nodes = with_position();
    nodes["mix0"] = {{"type", "emission"}, {"strength", 0}};
    for (int i = 1; i <= 300; ++i) {
        nodes[node(i, "past")] = math("greater_than", "n0", i);
        nodes[node(i, "level")] = math("add", "n0", 1000 * i);
        nodes[node(i, "light")] = {{"type", "emission"}, {"strength", node(i, "level")}};
        nodes[node(i, "mix")] = {{"type", "mix_shader"},
                                 {"fac", node(i, "past")},
                                 {"shader", node(i - 1, "mix")},
                                 {"shader2", node(i, "light")}};
    }
    const Graph graph = compiled(nodes, "mix300");
    for (const double x : {1.5, 77.5, 300.5}) CHECK(light_of(graph, x) == 1000 * std::floor(x) + x);
}

TEST_CASE("a graph past a limit is refused") {
    Json nodes = with_position();
    SUBCASE("of nodes") {
        for (int i = 1; i < static_cast<int>(graph_node_limit); ++i) nodes[node(i)] = math("add", "n0", 1);
        CHECK_THROWS_WITH_AS(compiled(nodes, "n0"), "it has 10001 nodes, over the limit of 10000",
                             InputError);
    }
    SUBCASE("of values at once") {
        // Two sums read the same terms in opposite orders.
        nodes["up0"] = nodes["down0"] = math("add", "n0", 0);
        for (int i = 1; i <= 200; ++i) {
            nodes[node(i)] = math("multiply", "n0", i);
            nodes[node(i, "up")] = math("add", node(i - 1, "up"), node(i));
            nodes[node(i, "down")] = math("add", node(i - 1, "down"), node(201 - i));
        }
        nodes["out"] = math("add", "up200", "down200");
        CHECK_THROWS_WITH_AS(compiled(nodes), "it needs more than the limit of 96 values at once",
                             InputError);
    }
    SUBCASE("of steps, which bumps of bumps multiply") {
        for (int i = 1; i <= 40; ++i)
            nodes[node(i)] = {{"type", "bump"}, {"height", node(i - 1)}, {"filter_width", 1.0 / (i + 7)}};
        CHECK_THROWS_WITH_AS(compiled(nodes, "n40"), doctest::Contains("the limit of 20000 steps"),
                             InputError);
    }
}

TEST_CASE("an error names the node and the cause") {
    for (
        const auto& [nodes, message] : std::initializer_list<std::pair<const char*, const char*>>{
            {R"("out": {"type": "nose"})", "node 'out': found the type 'nose', expected one of add_shader,"},
            {R"("out": {"type": "set_normal"})", "found the type 'set_normal'"},
            {R"("out": {"type": "noise", "size": 1})", "node 'out', size: there is no such input"},
            {R"("out": {"type": "diffuse", "weight": 2})", "there is no such input"},
            {R"("out": {"type": "noise", "scale": [1, 2, 3]})", "expected a number or a link"},
            {R"("out": {"type": "noise", "scale": 1e39})", "its scale is not finite"},
            {R"("out": {"type": "noise", "noise_dimensions": 3})", "found 3, expected one of 1d, 2d, 3d, 4d"},
            {R"("out": {"type": "noise", "scale": "gone.fac"})", "there is no node 'gone'"},
            {R"("a": {"type": "noise"}, "out": {"type": "noise", "w": "a.red"})",
             "expected one of fac, colour"},
            {R"("a": {"type": "diffuse"}, "out": {"type": "noise", "w": "a"})",
             "its w is linked to a shader"},
            {R"("a": {"type": "noise", "w": "z"}, "z": {"type": "noise", "w": "z"}, "out": {"type": "diffuse"})",
             "node 'z' depends on its own output"},
            {R"("out": {"type": "ramp"})", "it needs a table of two rows or more"},
            {R"("out": {"type": "ies", "table": [[9, 9, 9, 9]]})", "there is no such input"},
            {R"("out": {"type": "image"})", "it needs an image"}}) {
        const std::string text = nodes, expected = message;
        CHECK_THROWS_WITH_AS(parsed(text), doctest::Contains(expected.c_str()), InputError);
    }
}

Scene scene_with(const Graph& graph) {
    Scene scene = load_scene(source_folder() / "scenes/check/graphs.scn").scene;
    for (PlacedModel& placed : scene.models) placed.material->graph = graph;
    scene.lamps[0].graph = scene.environment.graph = graph;
    return scene;
}

TEST_CASE("no graph needs other kernels than another") {
    const Features features =
        pack_scene(load_scene(source_folder() / "scenes/check/graphs.scn").scene).features;
    for (const std::string type : {"emission", "glass", "transparent", "bevel"})
        CHECK_MESSAGE((pack_scene(scene_with(compiled({{"out", {{"type", type}}}}))).features == features),
                      type);
}

TEST_CASE("an edit is packed as if from nothing, is saved, and makes another picture for a checkpoint") {
    const Scene before = load_scene(source_folder() / "scenes/check/graphs.scn").scene;
    Scene scene = before;
    const auto edit = [](Graph& graph, const char* name, const char* input, float value) {
        graph = with_constant(graph, find_constant(*graph, name, input), {&value, 1});
    };
    SUBCASE("of a pattern") {
        edit(scene.models[0].material->graph, "cells", "feature", 0);
    }
    SUBCASE("of a displacement and a glow") {
        edit(scene.models[1].material->graph, "moved", "scale", 3);
    }
    SUBCASE("of a lamp") {
        edit(scene.lamps[0].graph, "fading", "smooth", 5);
    }
    SUBCASE("of the world") {
        edit(scene.environment.graph, "light", "strength", 2);
    }
    const PackedScene first = pack_scene(before), edited = pack_scene(scene, {&first}),
                      fresh = pack_scene(scene);
    for (const auto table : {&Tables::graphs, &Tables::materials, &Tables::lamps, &Tables::light_nodes,
                             &Tables::sky_distribution, &Tables::triangles, &Tables::attributes,
                             &Tables::graph_objects, &Tables::texels})
        CHECK((*edited.tables.*table).same_rows(*fresh.tables.*table));
    CHECK(identify_picture(scene, 0).parts != identify_picture(before, 0).parts);

    const TemporaryFolder folder;
    write_file(folder / "saved.scn", to_scn(scene, folder.path()));
    CHECK(identify_picture(load_scene(folder / "saved.scn").scene, 0).parts ==
          identify_picture(scene, 0).parts);
}

TEST_CASE("dicing follows the eye, keeps the area, and leaves no cracks") {
    const Mesh square{.triangles{{{0, 1, 2}}, {{0, 2, 3}}},
                      .positions{{0, 0, 0}, {8, 0, 0}, {8, 8, 0}, {0, 8, 0}}};
    const Dicing dicing{.eye{0, 0, 1}, .angle = 0.1, .levels = 12};
    const Mesh mesh = diced(square, dicing, {});
    std::map<std::pair<std::uint32_t, std::uint32_t>, int> turns;
    double area = 0, outline = 0, longest = 0;
    for (const auto& [corners, material] : mesh.triangles) {
        const auto at = [&, own = corners](int i) { return to_vec3(mesh.positions[own[i % 3]]); };
        area += cross(at(1) - at(0), at(2) - at(0)).z / 2;
        for (int i = 0; i < 3; ++i) {
            CHECK(length(at(i + 1) - at(i)) <= dicing.angle * length((at(i) + at(i + 1)) * 0.5 - dicing.eye));
            longest = std::max(longest, length(at(i + 1) - at(i)));
            turns[std::minmax(corners[i], corners[(i + 1) % 3])] +=
                corners[i] < corners[(i + 1) % 3] ? 1 : -1;
        }
    }
    for (const auto& [edge, balance] : turns)
        outline += std::abs(balance) *
                   length(to_vec3(mesh.positions[edge.first]) - to_vec3(mesh.positions[edge.second]));
    CHECK(area == doctest::Approx(64));
    CHECK(outline == doctest::Approx(32));
    CHECK(longest > 0.5);
}

std::string sockets_text(const std::vector<SocketType>& sockets, bool are_inputs) {
    std::string text;
    for (const SocketType& socket : sockets) {
        if (socket.is_internal()) continue;
        const auto [x, y, z] = socket.usual;
        text += fmt::format("{}`{}`", text.empty() ? "" : ", ", socket.name);
        if (!are_inputs || socket.kind == SocketKind::Shader || socket.kind >= SocketKind::Generated)
            continue;
        std::string words;
        for (const std::string& word : socket.words) {
            const bool is_usual = &word == &socket.words[static_cast<std::size_t>(x)];
            words += fmt::format("{}{}{}{}", words.empty() ? "" : " ", is_usual ? "**" : "", word,
                                 is_usual ? "**" : "");
        }
        text += socket.is_mode()   ? " (" + words + ")"
                : x == y && x == z ? fmt::format(" {}", x)
                                   : fmt::format(" {} {} {}", x, y, z);
    }
    return text;
}

TEST_CASE("the manual lists every node as it is declared") {
    const std::string manual = read_file(source_folder() / "docs/nodes.md");
    for (const NodeType* type : public_node_types()) {
        const std::string row =
            fmt::format("| `{}` | {} | {} |", type->name, sockets_text(type->inputs, true),
                        sockets_text(type->outputs, false));
        CHECK_MESSAGE(manual.find(row) != std::string::npos, row);
    }
}

}  // namespace
}  // namespace equilux::test
