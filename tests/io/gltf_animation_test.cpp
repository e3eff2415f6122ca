#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "engine/base/error.hpp"
#include "engine/scene/playback.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

using doctest::Approx;
using doctest::Contains;
using Json = nlohmann::json;

/// A triangle, a camera and a lamp, to which each test adds channels.
struct AnimatedFile : ModelFiles {
    std::vector<float> numbers;
    Json document = Json::parse(R"({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 5]},
                  {"extensions": {"KHR_lights_punctual": {"light": 0}}, "translation": [3, 0, 0]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "color": [1, 0.5, 0]}]}},
        "materials": [{"emissiveFactor": [1, 0, 0.5]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}]})");

    AnimatedFile() { accessor({-1, 0, 0, 1, 0, 0, 0, 1, 0}, 3); }

    std::size_t accessor(const std::vector<float>& values, std::size_t width) {
        document["accessors"].push_back({{"bufferView", 0},
                                         {"byteOffset", 4 * numbers.size()},
                                         {"componentType", 5126},
                                         {"count", values.size() / width},
                                         {"type", width == 1 ? "SCALAR" : "VEC" + std::to_string(width)}});
        numbers.insert(numbers.end(), values.begin(), values.end());
        return document["accessors"].size() - 1;
    }

    /// The keys are at 1 and 3 seconds.
    void animate(Json target, const std::vector<float>& values, std::size_t width,
                 const char* interpolation = "LINEAR", std::size_t animation = 0) {
        if (target.is_string())
            target = {{"path", "pointer"},
                      {"extensions", {{"KHR_animation_pointer", {{"pointer", target}}}}}};
        const Json sampler{{"input", accessor({1, 3}, 1)},
                           {"output", accessor(values, width)},
                           {"interpolation", interpolation}};
        Json& source = document["animations"][animation];
        source["channels"].push_back({{"sampler", source["samplers"].size()}, {"target", target}});
        source["samplers"].push_back(sampler);
    }

    static Json node(int index, const char* path) { return {{"node", index}, {"path", path}}; }

    Scene& rest() {
        document["buffers"] = {{{"uri", "a.bin"}, {"byteLength", 4 * numbers.size()}}};
        document["bufferViews"] = {{{"buffer", 0}, {"byteLength", 4 * numbers.size()}}};
        put("a.bin", bytes_of(numbers));
        load("a.gltf", document.dump());
        return loaded.scene;
    }

    Model at(double time, const Playback& playback = {}) {
        return *scene_at(rest(), time, playback).models[0].model;
    }

    /// Where the corner (1, 0, 0) is in the world.
    Vec3 corner_at(double time, const Playback& playback = {}) {
        const PlacedModel placed = scene_at(rest(), time, playback).models[0];
        const Instance& instance = placed.model->instances.at(0);
        return (placed.placement.transform() * instance.transform)
            .point(to_vec3(placed.model->meshes[instance.mesh].positions[1]));
    }
};

TEST_CASE_FIXTURE(AnimatedFile, "linear keys are interpolated, and hold before and after") {
    animate(node(0, "translation"), {0, 2, 0, 0, 6, 0}, 3);
    CHECK(close_to(corner_at(0), {1, 2, 0}));
    CHECK(close_to(corner_at(1.5), {1, 3, 0}));
    CHECK(close_to(corner_at(9), {1, 6, 0}));
    CHECK(animation_duration(rest()) == 3);
    CHECK(warnings() == "");
}

TEST_CASE_FIXTURE(AnimatedFile, "a step changes at its key, and a scale of zero hides a node until then") {
    document["nodes"][0]["scale"] = {0, 0, 0};
    document["nodes"][2]["mesh"] = 0;
    animate(node(0, "scale"), {0, 0, 0, 2, 2, 2}, 3, "STEP");
    CHECK(at(2.999).instances.size() == 1);
    CHECK(close_to(corner_at(3), {2, 0, 0}));
}

TEST_CASE_FIXTURE(AnimatedFile, "a spline's tangents are per second") {
    // y = (t - 1)^3 + (t - 1), which a cubic gives exactly.
    animate(node(0, "translation"), {9, 9, 9, 0, 0, 0, 0, 1, 0, 0, 13, 0, 0, 10, 0, 9, 9, 9}, 3,
            "CUBICSPLINE");
    CHECK(close_to(corner_at(1.5), {1, 0.625, 0}));
}

TEST_CASE_FIXTURE(AnimatedFile, "a rotation turns evenly and the shorter way round") {
    animate(node(0, "rotation"), {0, 0, 0, 1, 0, 0, -std::sqrt(0.75F), -0.5}, 4);
    CHECK(close_to(corner_at(1.5), {std::sqrt(0.75), 0.5, 0}));
}

TEST_CASE_FIXTURE(AnimatedFile, "an animated node keeps the rest of its matrix") {
    document["nodes"][0]["matrix"] = {0, 2, 0, 0, 0, 0, -2, 0, 2, 0, 0, 0, 7, 7, 7, 1};
    animate(node(0, "translation"), {0, 0, 0, 0, 0, 4}, 3);
    CHECK(close_to(corner_at(2), {0, 2, 2}));
}

TEST_CASE_FIXTURE(AnimatedFile, "morph targets apply before the joints") {
    Json& primitive = document["meshes"][0]["primitives"][0];
    primitive["targets"] = {{{"POSITION", accessor({0, 0, 0, 2, 0, 0, 0, 0, 0}, 3)}}};
    primitive["attributes"]["WEIGHTS_0"] = accessor({1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0}, 4);
    const std::size_t joints = accessor({0, std::bit_cast<float>(1U << 8), 0}, 1);
    document["accessors"][joints].update({{"componentType", 5121}, {"type", "VEC4"}});
    primitive["attributes"]["JOINTS_0"] = joints;
    document["nodes"][0].update({{"skin", 0}, {"translation", {50, 0, 0}}});
    document["nodes"][3] = {{"children", {4}}, {"translation", {0, 0, 1}}};
    document["nodes"][4] = Json::object();
    document["skins"] = {{{"joints", {3, 4}}}};
    animate(node(0, "weights"), {0, 1}, 1);
    animate(node(4, "scale"), {1, 1, 1, 5, 1, 1}, 3);
    CHECK(close_to(corner_at(2), {4, 0, 1}));
}

TEST_CASE_FIXTURE(AnimatedFile, "pointers reach materials, lamps and visibility") {
    animate("/materials/0/pbrMetallicRoughness/roughnessFactor", {0, 0.5}, 1);
    animate("/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", {2, 6}, 1);
    animate("/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset", {0, 0, 1, 2}, 2);
    animate("/extensions/KHR_lights_punctual/lights/0/intensity", {0, 20}, 1);
    animate("/nodes/2/extensions/KHR_node_visibility/visible", {1, 0}, 1, "STEP");
    animate("/materials/0/unheardOf", {0, 1}, 1);
    const Model model = at(2);
    CHECK(model.materials[0].roughness == 0.25F);
    CHECK(model.materials[0].emission == Rgb{4, 0, 2});
    CHECK(model.materials[0].emission_texture.v_row == Float3{0, 1, 1});
    CHECK(model.lights.at(0).intensity == Rgb{10, 5, 0});
    CHECK(at(3).lights.empty());
    CHECK(warnings() == "ignoring the animation of /materials/0/unheardOf\n");
}

TEST_CASE_FIXTURE(AnimatedFile, "the view follows the model's camera, unless it was set elsewhere") {
    animate(node(1, "translation"), {0, 0, 5, 4, 0, 5}, 3);
    animate("/cameras/0/perspective/yfov", {1, 0.5}, 1);
    Scene scene = rest();
    scene.camera.lens_radius = 0.1;
    const Camera camera = scene_at(scene, 2).camera;
    CHECK(close_to(camera.eye, {2, 0, 5}));
    CHECK(close_to(unit(camera.target - camera.eye), {0, 0, -1}));
    CHECK(camera.field_of_view == Approx(degrees(0.75)));
    CHECK(camera.lens_radius == 0.1);
    scene.camera.eye.y = 1;
    CHECK(scene_at(scene, 2).camera == scene.camera);
}

TEST_CASE_FIXTURE(AnimatedFile,
                  "animations play together unless they move the same thing, or one is chosen") {
    animate(node(0, "translation"), {0, 1, 0, 0, 1, 0}, 3);
    animate(node(0, "translation"), {0, 2, 0, 0, 2, 0}, 3, "LINEAR", 1);
    animate(node(0, "scale"), {3, 3, 3, 3, 3, 3}, 3, "LINEAR", 2);
    document["animations"][1]["name"] = "jump";
    CHECK(close_to(corner_at(0), {3, 1, 0}));
    CHECK(close_to(corner_at(0, {"jump"}), {1, 2, 0}));
    CHECK(close_to(corner_at(0, {"2"}), {3, 0, 0}));
    CHECK_THROWS_WITH_AS(at(0, {"run"}), "there is no animation 'run'; the scene has '0', 'jump', '2'",
                         InputError);
}

TEST_CASE_FIXTURE(AnimatedFile, "a damaged animation is left out with its cause") {
    animate(node(0, "translation"), {0, 1, 0, 1}, 2);
    animate(node(9, "scale"), {3, 3, 3, 3, 3, 3}, 3, "LINEAR", 1);
    animate(node(0, "scale"), {3, 3, 3, 3, 3, 3}, 3, "BEZIER", 2);
    CHECK(close_to(corner_at(2), {1, 0, 0}));
    CHECK(warnings() ==
          Contains("animation 0 is left out: found 2 numbers for /nodes/0/translation, expected 3"));
    CHECK(warnings() == Contains("node 9 is out of range"));
    CHECK(warnings() == Contains("'BEZIER'"));
}

TEST_CASE_FIXTURE(AnimatedFile, "a turntable turns a model about its middle, and leaves its lamps") {
    document["nodes"][0]["translation"] = {10, 0, 0};
    CHECK(close_to(corner_at(1, {.turns_per_second = 0.25}), {10, 0, -1}));
    const PlacedModel placed = scene_at(rest(), 1, {.turns_per_second = 0.25}).models[0];
    CHECK(close_to(placed.placement.transform().point(placed.model->lights.at(0).position), {3, 0, 0}));
    document["nodes"][2].erase("extensions");
    CHECK(close_to(corner_at(1, {.turns_per_second = 0.25}), {10, 0, -1}));
}

TEST_CASE_FIXTURE(AnimatedFile, "the shutter is open around the frame's time, and blurs only what moves") {
    document["nodes"][2]["mesh"] = 0;
    animate(node(0, "translation"), {0, 0, 0, 0, 2, 0}, 3);
    CHECK(scene_at(rest(), 5, {.shutter = 1}).motion == nullptr);
    const auto motion = scene_at(rest(), 2, {.shutter = 1}).motion;
    CHECK(motion->cameras.empty());
    REQUIRE(motion->paths.size() == 1);
    CHECK(motion->paths.at({0, 0}).front().origin.y == Approx(0.5 + 0.5 / 256));
    CHECK(motion->paths.at({0, 0}).back().origin.y == Approx(1.5 - 0.5 / 256));
    animate(node(1, "translation"), {0, 0, 5, 4, 0, 5}, 3);
    CHECK(scene_at(rest(), 2, {.shutter = 1}).motion->cameras.at(0).eye.x == Approx(1 + 1.0 / 256));
}

}  // namespace
}  // namespace equilux::test
