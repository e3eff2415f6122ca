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
#include "engine/io/default_sky.hpp"
#include "engine/io/graph_file.hpp"
#include "engine/io/load.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/io/scn/scn_writer.hpp"
#include "engine/outputs/optical_flow.hpp"
#include "engine/pack/dicing.hpp"
#include "engine/pack/graphs.hpp"
#include "engine/pack/rows.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/texture_limit.hpp"
#include "tests/cli/workspace.hpp"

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
            {R"("out": {"type": "ramp", "stops": [[0, 0, 0, 0, 1]], "table": []})",
             "either stops or a table"},
            {R"("out": {"type": "ies", "table": [[9, 9, 9, 9]]})", "there is no such input"},
            {R"("out": {"type": "image"})", "it needs an image"}}) {
        const std::string text = nodes, expected = message;
        CHECK_THROWS_WITH_AS(parsed(text), doctest::Contains(expected.c_str()), InputError);
    }
}

TEST_CASE("a file that is no graph is refused at once") {
    const TemporaryFolder folder;
    const auto refuses = [&](const std::string& text, const char* message) {
        write_file(folder / "a.json", text);
        CHECK_THROWS_WITH_AS(GraphFiles().load(folder / "a.json"), doctest::Contains(message), InputError);
    };
    CHECK_THROWS_WITH_AS(GraphFiles().load(folder / "a.json"), doctest::Contains("a.json: cannot read it"),
                         InputError);
    refuses(R"({"nodes": {"out": {"type": "diffuse"}}})", "the graph has no surface");
    refuses(std::string(1000, '['), "nested more deeply");
    std::string many = "[{}";
    for (int i = 0; i < 1'000'000; ++i) many += ",{}";
    refuses(many + "]", "more nodes than the limit of 10000");
}

TEST_CASE("a ramp of stops follows an edit of its interpolation") {
    Json nodes = with_position();
    nodes["out"] = {{"type", "ramp"}, {"fac", "n0"}, {"stops", {{1, 3, 3, 3, 1}, {0, 1, 1, 1, 1}}}};
    Graph graph = compiled(nodes);
    for (const float is_stepped : {1.0F, 0.0F}) {
        graph = with_constant(graph, find_constant(*graph, "out", "interpolation"), {&is_stepped, 1});
        CHECK(light_of(graph, 0.75) == doctest::Approx(is_stepped == 1 ? 1 : 2.5));
    }
}

Scene scene_with(const Graph& graph) {
    Scene scene = load_scene(source_folder() / "scenes/check/graphs.scn").scene;
    for (PlacedModel& placed : scene.models) placed.material->graph = graph;
    scene.lamps[0].graph = scene.environment.graph = graph;
    return scene;
}

TEST_CASE("no graph needs other kernels than another, unless it has a subsurface, hair or a volume") {
    const auto features_with = [](const std::string& type, const char* output = "surface") {
        const nlohmann::json source{{output, "out"}, {"nodes", {{"out", {{"type", type}}}}}};
        return pack_scene(scene_with(compile_graph(graph_from_json(source, {}, {})))).features;
    };
    const Features plain = features_with("principled");
    for (const std::string type : {"emission", "glass", "transparent", "bevel"})
        CHECK_MESSAGE((features_with(type) == plain), type);
    CHECK_FALSE((plain.hair || plain.volumes || plain.volume_graphs));
    CHECK(features_with("principled_hair").hair);
    CHECK(features_with("volume_scatter", "volume").volumes);
}

TEST_CASE("an edit is packed as if from nothing, is saved, and makes another picture for a checkpoint") {
    // Each subcase runs the case again.
    static const Scene before = load_scene(source_folder() / "scenes/check/graphs.scn").scene;
    static const PackedScene first = pack_scene(before);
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
    const PackedScene edited = pack_scene(scene, {&first}), fresh = pack_scene(scene);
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

TEST_CASE("a limit on textures reaches every graph, and outlasts an edit that is then saved") {
    const TemporaryFolder folder;
    const auto check = source_folder() / "scenes/check";
    write_file(
        folder / "a.scn",
        fmt::format("camera 0 0 5  0 0 0\nenvironment graph {0}\nlamp point graph {0}\nmesh "
                    "{1}\nmaterial 0 graph {0} set light strength 2\n",
                    in_quotes((check / "world.json").string()), in_quotes((check / "tiles.obj").string())));
    LoadedScene loaded = load_scene(folder / "a.scn");
    const auto widest = [&] {
        int width = 0;
        for (const ShaderGraph* graph : graphs_of(loaded.scene)) {
            for (const auto& slot : graph->emission_program.images)
                width = std::max(width, slot.image->width);
        }
        return width;
    };
    REQUIRE(widest() > 2);
    limit_textures(loaded.scene, 2, loaded.edits);
    CHECK(widest() == 2);
    apply_edits(loaded.scene.models[0], loaded.edits[0]);
    CHECK(widest() == 2);
    CHECK(
        has(to_scn(loaded.scene, check, {}, loaded.edits), R"(graph "world.json"  set "light" strength 2)"));
}

TEST_CASE("a world's suns are turned and tinted with it") {
    Scene world = scene_with(parsed(R"("out": {"type": "emission"})")), twin = world;
    world.environment.suns = {{.kind = LampKind::Sun, .intensity{2, 2, 2}, .direction{0, 0, -1}}};
    world.environment.colour = twin.environment.colour = {1, 0.5F, 0};
    world.environment.rotation = twin.environment.rotation = 90;
    CHECK(identify_picture(world, 0) != identify_picture(twin, 0));
    const SceneLamp sun = twin.lamps.emplace_back(lamps_of(world.environment).at(0));
    CHECK(sun.intensity == Rgb{2, 1, 0});
    CHECK(length(sun.direction - Vec3{-1, 0, 0}) < 1e-9);
    CHECK(pack_scene(world).tables->lamps.same_rows(pack_scene(twin).tables->lamps));
}

TEST_CASE("a graph's light counts as a material's does") {
    const Graph dark = parsed(R"("out": {"type": "diffuse"})");
    CHECK(!has_light(scene_with(dark)));
    Model model = *load_scene(source_folder() / "scenes/check/quad.obj").scene.models[0].model;
    for (const float strength : {20.0F, 0.1F}) {
        for (MeshMaterial& material : model.materials)
            material.graph = compiled({{"out", {{"type", "emission"}, {"strength", strength}}}});
        CHECK(needs_default_sky(model) == (strength < 1));
    }
}

TEST_CASE("dicing keeps near its limit, even for slivers") {
    for (const float width : {1.0F, 1e-6F}) {
        const Mesh strip{.triangles{{{0, 1, 2}}, {{0, 2, 3}}},
                         .positions{{0, 0, 0}, {1, 0, 0}, {1, width, 0}, {0, width, 0}}};
        for (const double limit : {500, 1000, 2000}) {
            const auto count =
                static_cast<double>(diced(strip, {.length = 1e-4, .levels = 16}, {}, limit).triangles.size());
            CHECK(count <= 1.25 * limit);
            CHECK(count > limit / 4);
        }
    }
}

/// Each is an object with a mesh of its own, which is lifted by 1 along z.
Scene displaced_triangles(const std::vector<std::string>& names, double edge_length) {
    Json source =
        Json::parse(R"({"surface": "out", "displacement": "lift", "displacement_method": "displacement",
        "nodes": {"out": {"type": "diffuse"}, "lift": {"type": "combine_xyz", "z": 1}}})");
    source["edge_length"] = edge_length;
    Model model{.materials{MeshMaterial{.graph = compile_graph(graph_from_json(source, {}, {}))}}};
    for (const std::string& name : names) {
        model.nodes.push_back({.name = name, .mesh = static_cast<int>(model.meshes.size())});
        model.meshes.push_back({.triangles{{{0, 1, 2}}}, .positions{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}});
    }
    flatten(model);
    return {
        .camera{.eye{0, 0, 5}, .target{}, .projection = Projection::Orthographic, .orthographic_height = 4},
        .models{{std::make_shared<const Model>(std::move(model))}}};
}

TEST_CASE("meshes that together would be diced past the scene's limit are refused before any is") {
    CHECK_THROWS_WITH_AS(pack_scene(displaced_triangles(std::vector<std::string>(20), 1e-5)),
                         doctest::Contains("give a longer edge_length"), InputError);
}

TEST_CASE("the flow follows a displaced object by its name, diced or not") {
    for (const double edge_length : {0.0, 0.1}) {
        const Scene scene = displaced_triangles({"card"}, edge_length);
        Scene next = displaced_triangles({"newcomer", "card"}, edge_length);
        next.models[0].placement.rotation = {0, 90, 0};
        const SurfaceNames names(scene, pack_scene(scene));
        const int id = kernel::FIRST_TRIANGLE + (edge_length > 0 ? 100 : 0);
        const SurfaceNames::MeshPoint point = names.mesh_point(id, -1);
        const Vec3 position = to_vec3(point.mesh->positions[point.triangle->corners[0]]);
        const OpticalFlow flow(scene, std::make_shared<const Scene>(next), {.size{4, 4}});
        const auto [right, down] = flow.at({.hit{.id = id, .instance = -1}, .position = position}, names);
        // The turn takes its z of 1 to x, and a pixel is 1 wide.
        CHECK(right == doctest::Approx(1 - position.x));
        CHECK(down == doctest::Approx(0));
    }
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
