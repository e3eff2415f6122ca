// The .scn lines that make a shot of a model: edits, lamps, the ground and the look.

#include "engine/io/scn/scn_writer.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

using doctest::Contains;

/// One triangle under four nodes whose names need care, and two nodes that share a light.
constexpr const char* awkward_gltf =
    R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 2, 3, 4, 5, 6]}],
    "nodes": [{"name": "group", "scale": [2, 2, 2], "children": [1]},
              {"name": "7 \"up\" #1 %s {}", "mesh": 0, "translation": [1, 0, 0]},
              {"name": "twin", "mesh": 0}, {"name": "twin", "mesh": 0}, {"name": "two\nlines", "mesh": 0},
              {"name": "key", "extensions": {"KHR_lights_punctual": {"light": 0}}},
              {"name": "fill", "extensions": {"KHR_lights_punctual": {"light": 0}}}],
    "extensionsUsed": ["KHR_lights_punctual"],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}}]}},
    "materials": [{"name": "paint"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "a.bin"}]})";

struct ShotFiles : ModelFiles {
    ShotFiles() {
        put("a.bin", bytes_of<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}));
        put("a.gltf", awkward_gltf);
    }
    std::string saved() const { return to_scn(loaded.scene, folder / "", loaded.look, loaded.edits); }
    std::size_t node_named(const std::string& name) const {
        const std::vector<Node>& nodes = loaded.scene.models.at(0).model->nodes;
        return std::ranges::find(nodes, name, &Node::name) - nodes.begin();
    }
};

TEST_CASE_FIXTURE(ShotFiles, "edits apply to the mesh above them, and are saved as they were typed") {
    const std::string edits =
        "mesh \"a.gltf\"\n"
        "    object \"7 \"\"up\"\" #1 %s {}\"  scale 3  rotate 0 0 180  translate 0 0.1 0\n"
        "    light \"key\"  intensity 1 2 3  cone 10 20\n"
        "    material \"paint\"  colour 0.1 0.2 0.3  opacity 0.5  alpha_mode opaque\n"
        "mesh \"a.gltf\"  translate 9 0 0\n";
    const Model& model = load("a.scn", edits);
    // It stood from (2, 0) to (4, 2), and turns and grows about its middle.
    const Bounds box = node_bounds(model, node_named("group"));
    CHECK(close_to(box.low, {0, -1.9, 0}));
    CHECK(close_to(box.high, {6, 4.1, 0}));
    CHECK(model.lights.at(0).intensity == Rgb{1, 2, 3});
    CHECK(model.materials.at(0).colour == Rgb{0.1F, 0.2F, 0.3F});
    CHECK(model.materials[0].alpha_mode == AlphaMode::Opaque);

    const Model& other = *loaded.scene.models.at(1).model;
    CHECK(model.lights.at(1) == other.lights.at(0));
    CHECK(other.materials.at(0).colour == Rgb{1, 1, 1});
    CHECK(&other.meshes[0] == &model.meshes[0]);
    CHECK(doctest::String(saved().c_str()) == Contains(edits.c_str()));
}

TEST_CASE_FIXTURE(ShotFiles, "an object whose name is shared or cannot be typed is saved by its number") {
    load("a.scn", "mesh a.gltf");
    const std::size_t second_twin = node_named("twin") + 1, two_lines = node_named("two\nlines");
    loaded.edits[0].objects[second_twin].visible = false;
    loaded.edits[0].objects[two_lines].placement.position = {0, 0, 5};
    apply_edits(loaded.scene.models[0], loaded.edits[0]);
    const Model& model = load("b.scn", saved());
    CHECK(model.instances.size() == 3);
    CHECK(model.nodes[second_twin - 1].visible);
    CHECK(!model.nodes[second_twin].visible);
    CHECK(node_bounds(model, two_lines).low == Vec3{0, 0, 5});
}

TEST_CASE_FIXTURE(ShotFiles, "lamps, the ground, the look and the path settings read back the same") {
    for (const std::string line :
         {"lamp point  intensity 1 2 3  at 0 4 0  radius 0.25  range 9",
          "lamp spot  intensity 5 5 5  at 1 2 3  direction 0 -1 0  cone 10 33.3  radius 0",
          "lamp sun  intensity 3 3 3  at 0 0 0  direction 1 -2 0  angle 0.53",
          "lamp rectangle  intensity 1 1 1  at 0 2 0  direction 0 -1 0  size 2 0.1  up 0 0 1",
          "lamp disc  intensity 1 1 1  at 0 2 0  direction 0 -1 0  radius 0.3", "ground", "ground -0.5",
          "ground 1  centre 2 3  width 40", "clamp 10.5", "regularise", "background transparent",
          "background transparent glass", "exposure -2.35", "exposure auto", "tonemap agx", "denoise"}) {
        CAPTURE(line);
        load("a.scn", "mesh a.gltf\n" + line);
        const LoadedScene first = loaded;
        CHECK(saved().find('\n' + line + '\n') != std::string::npos);
        load("b.scn", saved());
        loaded.scene.models = first.scene.models;
        CHECK(loaded.scene == first.scene);
        CHECK(loaded.look == first.look);
    }
}

TEST_CASE_FIXTURE(ShotFiles, "the lines of a shot mean what they say") {
    load("a.scn",
         "mesh a.gltf\nlamp spot at 0 4 0 towards 3 0 0 intensity 7\nground 1 centre 2 3 width 40\nclamp 4\n"
         "regularise\nbackground transparent glass\nexposure -1.5\ntonemap neutral\ndenoise");
    const Scene& scene = loaded.scene;
    CHECK(scene.lamps.at(0).direction == Vec3{3, -4, 0});
    CHECK(scene.lamps[0].intensity == Rgb{7, 7, 7});
    CHECK(scene.ground == Ground{{2, 1, 3}, 20});
    CHECK(scene.clamp == 4);
    CHECK((scene.regularise && scene.transparent_glass && scene.environment.transparent));
    CHECK(loaded.look == Look{-1.5, false, Tonemap::Neutral, true});
}

TEST_CASE_FIXTURE(ShotFiles, "a file in the form that release 0.1 saved is read whole") {
    load("a.scn", R"(camera  1 2 3  0 0.5 0
up 0 0 1
fov 35
orthographic 4
near 0
lens 0.25 3
maxdepth 12
defaultsigmas 0.5
defaultsigmaa 0
lighting classic
background transparent
environment sky  rotate -90  colour  0.5 0.5 0.5
mesh "a.gltf"  scale  2 2 2  rotate  0 30 0  translate  1 0 0  colour  1 0 0  emission  0 1 0  )"
                  R"(metallic 1  roughness 0.25  specular 0.5  transmission 0.75  index 1.33
size 1
sphere 2  1 2 3  0 0 0  4  0.9 0.8 0.7  50
)");
    const MeshMaterial material{{1, 0, 0}, {0, 1, 0}, 1, 0.25F, 0.5F, 0.75F, 1.33F};
    const Scene expected{
        .camera{{1, 2, 3}, {0, 0.5, 0}, {0, 0, 1}, Projection::Orthographic, 35, 4, 0, 0.25, 3},
        .max_depth = 12,
        .medium{0.5F, 0},
        .spheres{{{1, 2, 3}, 2, {.kind = MaterialKind::Glossy, .colour{0.9F, 0.8F, 0.7F}, .exponent = 50}}},
        .models{{loaded.scene.models[0].model, {{2, 2, 2}, {0, 30, 0}, {1, 0, 0}}, material}},
        .environment{{0.5F, 0.5F, 0.5F}, builtin_sky().map, -90, true}};
    CHECK(loaded.scene == expected);
    CHECK(loaded.look == Look{});
    CHECK(loaded.warnings.empty());
}

TEST_CASE_FIXTURE(ShotFiles, "mistakes in the lines of a shot are named") {
    CHECK(refusal_of("a.scn", "object key visible no") ==
          Contains("a.scn:1:1: found 'object' before any mesh"));
    for (const auto& [line, message] : std::initializer_list<std::pair<std::string, const char*>>{
             {"object chair visible no",
              "a.scn:2:8: the model has no object 'chair'; the names include 'group'"},
             {"object twin visible no", "more than one object is named 'twin'"},
             {"object 7", "from 0 to 6"},
             {"object", "name or number"},
             {"object key colour 1 1 1", "scale, rotate, translate or visible"},
             {"object group scale 1e15", "limit of 1e15"},
             {"light group intensity 1", "not a light"},
             {"light key at 0 0 0", "one of intensity, cone, radius, range"},
             {"material paint roughness 2", "from 0 to 1"},
             {"lamp torch", "point, sphere, spot"},
             {"lamp spot at 1 1 1 towards 1 1 1", "points nowhere"},
             {"ground width 0", "the width"},
             {"exposure bright", "or auto"},
             {"exposure 65", "-64 to 64"},
             {"tonemap aces", "standard, filmic, agx, neutral"},
             {"denoise no", "the end of the line"}}) {
        CHECK(refusal_of("a.scn", "mesh a.gltf\n" + line) == Contains(message));
    }
}

}  // namespace
}  // namespace equilux::test
