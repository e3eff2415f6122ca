#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "engine/io/scn/scn_writer.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

using doctest::Approx;
using doctest::Contains;

/// A unit square, which each test changes.
struct GltfFiles : ModelFiles {
    std::vector<float> positions{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
    std::vector<std::uint16_t> indices{0, 1, 2, 2, 1, 3};
    nlohmann::json document = nlohmann::json::parse(R"({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                      {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
        "buffers": [{"uri": "the%20data.bin", "byteLength": 60}]})");

    void set(const std::string& pointer, const std::string& value) {
        document[nlohmann::json::json_pointer(pointer)] = nlohmann::json::parse(value);
    }

    std::string data() const { return bytes_of(positions) + bytes_of(indices); }

    const Model& model(const LoadOptions& options = {}) {
        put("the data.bin", data());
        return load("a.gltf", document.dump(), options);
    }

    std::string glb() {
        document["buffers"][0].erase("uri");
        std::string json = document.dump();
        json.resize((json.size() + 3) / 4 * 4, ' ');
        const auto word = [](std::size_t value) { return bytes_of<std::uint32_t>({std::uint32_t(value)}); };
        const std::string chunks = word(json.size()) + "JSON" + json + word(60) + word(0x4E4942) + data();
        return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
    }

    doctest::String refused() {
        return message_of([&] { model(); });
    }
};

const std::string primitive = "/meshes/0/primitives/0";

TEST_CASE_FIXTURE(GltfFiles, "a variant is chosen by name or number, and is saved with the scene") {
    set("/materials", "[{}, {}]");
    set("/extensions/KHR_materials_variants/variants", R"([{"name": "Plain"}, {"name": "Navy \"Blue\""}])");
    set(primitive + "/material", "0");
    set(primitive + "/extensions/KHR_materials_variants/mappings", R"([{"material": 1, "variants": [1]}])");
    const auto material_in = [&](const std::string& variant) {
        return model({.variant = variant}).meshes.at(0).triangles.at(0).material;
    };
    CHECK(material_in("") == 0);
    CHECK(material_in("Plain") == 0);
    CHECK(material_in("1") == 1);
    CHECK(material_in("navy \"blue\"") == 1);
    CHECK(load("a.scn", to_scn(loaded.scene)).meshes.at(0).triangles.at(0).material == 1);
    CHECK(message_of([&] { material_in("Red"); }) ==
          Contains("no variant 'Red'; the file has 0 'Plain', 1 'Navy"));
}

TEST_CASE_FIXTURE(GltfFiles,
                  "each material extension is read with its textures, and a warning names its material") {
    put("a.tga", tga({{1, 2, 3, 4}}));
    set("/images", R"([{"uri": "a.tga"}])");
    set("/textures", R"([{"source": 0}])");
    set("/materials", R"([{"doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {
        "KHR_materials_unlit": {},
        "KHR_materials_volume": {"thicknessFactor": 2, "attenuationDistance": 3, "attenuationColor": [1, 0.5, 0]},
        "KHR_materials_specular": {"specularColorFactor": [2, 1, 0], "specularTexture": {"index": 0}},
        "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatNormalTexture": {"index": 0, "scale": 2}},
        "KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessTexture": {"index": 0, "texCoord": 1}},
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 3.14159265358979},
        "KHR_materials_iridescence": {"iridescenceFactor": 1, "iridescenceThicknessMaximum": 900},
        "KHR_materials_dispersion": {"dispersion": 2},
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.25}}},
        {"name": "old", "extensions": {"KHR_materials_pbrSpecularGlossiness": {"glossinessFactor": 0.75,
            "diffuseTexture": {"index": 0, "texCoord": 2}, "specularGlossinessTexture": {"index": 0, "texCoord": 2}}}}])");
    const std::vector<MeshMaterial> materials = model().materials;
    CHECK(materials.at(0) == MeshMaterial{.colour{1, 1, 1},
                                          .roughness = 1,
                                          .unlit = true,
                                          .attenuation_colour{1, 0.5, 0},
                                          .attenuation_distance = 3,
                                          .specular_colour{2, 1, 0},
                                          .clearcoat = 1,
                                          .clearcoat_normal_scale = 2,
                                          .sheen_colour{1, 0, 0},
                                          .anisotropy = 0.5,
                                          .anisotropy_rotation = 180,
                                          .iridescence = 1,
                                          .iridescence_thickness = 900,
                                          .dispersion = 2,
                                          .diffuse_transmission = 0.25,
                                          .specular_texture{0},
                                          .clearcoat_normal_texture{0},
                                          .sheen_roughness_texture{0, 1}});
    CHECK(materials.at(1) == MeshMaterial{.colour{1, 1, 1},
                                          .roughness = 0.25,
                                          .index = 1000,
                                          .solid = false,
                                          .double_sided = false,
                                          .colour_texture{0},
                                          .glossiness_texture{0},
                                          .specular_colour_texture{0}});
    CHECK(warnings() ==
          "using TEXCOORD_0 for TEXCOORD_2: only two sets are supported (first in material 'old')\n");
}

TEST_CASE_FIXTURE(GltfFiles, "text and binary glTF give the same mesh") {
    const Mesh text = model().meshes.at(0);
    CHECK(text.triangles == std::vector<Triangle>{{{0, 1, 2}}, {{2, 1, 3}}});
    CHECK(text.positions.at(3) == Float3{1, 1, 0});
    CHECK(source_files(loaded.scene) == std::vector{folder / "a.gltf", folder / "the data.bin"});
    CHECK(load("a.gltf", "\xEF\xBB\xBF" + document.dump(2)).meshes.at(0).positions == text.positions);
    const Mesh& binary = load("a.glb", glb()).meshes.at(0);
    CHECK(binary.triangles == text.triangles);
    CHECK(binary.positions == text.positions);
    CHECK(warnings() == "");
}

TEST_CASE_FIXTURE(GltfFiles, "strips and fans keep their winding, and lines are left out") {
    set(primitive, R"({"attributes": {"POSITION": 0}, "mode": 5})");
    CHECK(model().meshes[0].triangles == std::vector<Triangle>{{{0, 1, 2}}, {{1, 3, 2}}});
    set(primitive + "/mode", "6");
    set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}, "mode": 1})");
    CHECK(model().meshes[0].triangles == std::vector<Triangle>{{{1, 2, 0}}, {{2, 3, 0}}});
    CHECK(warnings() == Contains("points and lines"));
}

TEST_CASE_FIXTURE(GltfFiles, "accessors may be strided, normalised or sparse") {
    indices = {0, 1, 2, 65535, 0, 13107};
    set("/accessors/0/count", "3");
    set("/accessors/1/count", "3");
    set("/bufferViews/2", R"({"buffer": 0, "byteOffset": 54, "byteLength": 6})");
    set("/accessors/2", R"({"componentType": 5123, "normalized": true, "count": 3, "type": "VEC3", "sparse":
        {"count": 1, "indices": {"bufferView": 1, "byteOffset": 2, "componentType": 5123}, "values": {"bufferView": 2}}})");
    set(primitive + "/attributes/COLOR_0", "2");
    set("/bufferViews/3", R"({"buffer": 0, "byteLength": 48, "byteStride": 12})");
    set("/accessors/3", R"({"bufferView": 3, "componentType": 5126, "count": 3, "type": "VEC2"})");
    set(primitive + "/attributes/TEXCOORD_1", "3");
    const Mesh& mesh = model().meshes[0];
    CHECK(mesh.colours == std::vector<Float4>{{0, 0, 0, 1}, {1, 0, 0.2F, 1}, {0, 0, 0, 1}});
    CHECK(mesh.uv_sets[1] == std::vector<Float2>{{0, 0}, {1, 0}, {0, 1}});
}

TEST_CASE_FIXTURE(GltfFiles, "nodes inherit transforms and share a repeated mesh") {
    set("/nodes",
        R"([{"children": [1, 2], "translation": [10, 0, 0], "rotation": [0, 0, 0.70710678, 0.70710678]},
        {"mesh": 0, "scale": [2, 2, 2]}, {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]}, {"mesh": 0}])");
    const Model& found = model();
    CHECK(found.meshes.size() == 1);
    REQUIRE(found.instances.size() == 2);
    CHECK(close_to(found.instances[0].transform.point({1, 0, 0}), {10, 2, 0}));
    CHECK(close_to(found.instances[1].transform.point({1, 0, 0}), {10, 1, 5}));
}

TEST_CASE_FIXTURE(GltfFiles, "cameras are chosen by name or number") {
    set("/cameras", R"([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 1}},
        {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 3, "znear": 0, "zfar": 9}}])");
    set("/nodes/1",
        R"({"camera": 0, "name": "near", "translation": [0, 0, 4], "rotation": [-0.1, 0, 0, 1]})");
    set("/nodes/2", R"({"camera": 1, "name": "plan", "translation": [0, 4, 0], "rotation": [-1, 0, 0, 1]})");
    set("/scenes/0/nodes", "[0, 1, 2]");
    const Camera& camera = loaded.scene.camera;
    model();
    CHECK(camera.eye == Vec3{0, 0, 4});
    CHECK(camera.up == Vec3{0, 1, 0});
    CHECK(camera.field_of_view == Approx(degrees(0.5)));
    CHECK(camera.ray_start == 0);
    CHECK(camera.clipping == ClippingPlanes{1, 0});
    for (const char* name : {"plan", "1"}) {
        model({.camera = name});
        CHECK(camera.view_height() == 6);
        CHECK(camera.clipping == ClippingPlanes{0, 9});
        CHECK(close_to(unit(camera.target - camera.eye), {0, -1, 0}));
        CHECK(close_to(camera.up, {0, 0, -1}));
    }
    CHECK(message_of([&] { model({.camera = "2"}); }) ==
          Contains("no camera '2'; the file has 0 'near', 1 'plan'"));
}

TEST_CASE_FIXTURE(GltfFiles, "materials carry their extensions and textures") {
    put("maps/a b.tga", tga({{1, 2, 3, 4}}));
    set("/images", R"([{"uri": "maps/a%20b.tga"}, {"uri": "maps\\a b.tga"}, {"uri": "gone.png"}])");
    set("/samplers", R"([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}])");
    set("/textures", R"([{"source": 0, "sampler": 0}, {"source": 1}, {"source": 2}])");
    set("/materials", R"([{"alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [1, 0.5, 0],
        "normalTexture": {"index": 2}, "emissiveTexture": {"index": 1},
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5], "roughnessFactor": 0.25, "baseColorTexture": {"index": 0,
            "extensions": {"KHR_texture_transform": {"offset": [5, 6], "scale": [2, 3], "texCoord": 1}}}},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}, "KHR_materials_ior": {"ior": 2},
            "KHR_materials_transmission": {"transmissionFactor": 0.75}}}])");
    set(primitive + "/material", "0");
    const Texture colour{0, 1, {2, 0, 5}, {0, 3, 6}, Wrap::Clamp, Wrap::Mirror, TextureFilter::Nearest};
    CHECK(model().materials[0] == MeshMaterial{.colour = {1, 0, 0},
                                               .emission = {8, 4, 0},
                                               .metallic = 1,
                                               .roughness = 0.25,
                                               .transmission = 0.75,
                                               .index = 2,
                                               .solid = false,
                                               .alpha_mode = AlphaMode::Mask,
                                               .opacity = 0.5,
                                               .alpha_cutoff = 0.25,
                                               .double_sided = false,
                                               .colour_texture = colour,
                                               .emission_texture = {0},
                                               .opacity_texture = colour});
    CHECK(model().images.size() == 1);
    CHECK(model().images.at(0).texels == Texels{{1, 2, 3, 4}});
    CHECK(warnings() == "texture gone.png is left out: the file is missing\n");

    set("/asset/generator", R"("Khronos glTF Blender I/O v3.4.50")");
    CHECK(model().materials[0].solid);
    set("/materials/0/extensions", "{}");
    model();
    CHECK_MESSAGE(loaded.scene.environment == builtin_sky(), "a painted glow is no lamp");
}

TEST_CASE_FIXTURE(GltfFiles, "punctual lights are placed, and Blender's lumens become watts") {
    set("/extensions/KHR_lights_punctual/lights",
        R"([{"type": "spot", "color": [1, 0.5, 0], "intensity": 1366, "spot": {"outerConeAngle": 0.5}}])");
    set("/nodes/0/children", "[1]");
    set("/nodes/1",
        R"({"translation": [0, 3, 0], "rotation": [-1, 0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}})");
    const SceneLamp light = model().lights.at(0);
    CHECK(light.kind == LampKind::Spot);
    CHECK(light.intensity == Rgb{1366, 683, 0});
    CHECK(light.position == Vec3{0, 3, 0});
    CHECK(close_to(light.direction, {0, -1, 0}));
    CHECK(light.outer_angle == 0.5);
    CHECK_MESSAGE(loaded.scene.environment == builtin_sky(), "one lamp does not take the sky away");
    set("/asset/generator", R"("Khronos glTF Blender I/O v3.4.50")");
    CHECK(model().lights.at(0).intensity == Rgb{2, 1, 0});
    set("/asset/generator", R"("Khronos glTF Blender I/O v3.3.27")");
    CHECK(model().lights.at(0).intensity.r == Approx(108.7).epsilon(1e-3));
    set("/extensions/KHR_lights_punctual/lights/0/type", R"("directional")");
    CHECK(model().lights.at(0).intensity.r == 1366);
}

TEST_CASE_FIXTURE(GltfFiles, "an unknown extension is a warning, unless it is required") {
    set("/extensionsUsed", R"(["ACME_fur", "KHR_materials_ior", "ACME_fur"])");
    model();
    CHECK(warnings() == "ignoring the unsupported extension ACME_fur\n");
    set("/extensionsRequired", R"(["ACME_materials_wax"])");
    model();
    CHECK(warnings() == Contains("ignoring the unsupported extension ACME_materials_wax"));
    set("/extensionsRequired", R"(["ACME_mesh_compression"])");
    document["accessors"][1].erase("bufferView");
    CHECK(refused() == Contains("needs the unsupported extension ACME_mesh_compression"));
}

TEST_CASE_FIXTURE(GltfFiles, "the faults of exporters leave the model as it would be without them") {
    set("/nodes", R"([{"mesh": 0.0, "rotation": [0, 0, 0, 0]}, {"children": [0], "scale": [9, 9, 9]}])");
    set("/accessors/0/count", "4.0");
    CHECK(model().instances.at(0).transform == Transform{});
    CHECK(warnings() == "");
}

TEST_CASE_FIXTURE(GltfFiles, "a small file that stands for a vast model is refused from its counts") {
    set("/accessors/2", R"({"componentType": 5126, "count": 4000000, "type": "VEC3"})");
    set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", "2");
    for (const char* node : {"/nodes/1", "/nodes/2"}) set(node, document["nodes"][0].dump());
    CHECK(refused() == Contains("more instances than the limit of 10 million"));
    set("/nodes", R"([{"mesh": 0}])");
    for (int i = 0; i < 40; ++i)
        set("/meshes/0/primitives/" + std::to_string(i), R"({"attributes": {"POSITION": 2}})");
    CHECK(refused() == Contains("over the limit of 512 MiB plus 1000 times the file's size"));
}

TEST_CASE("a damaged glTF file is refused with its cause") {
    struct Damage {
        std::string pointer, value;
        const char* message;
    };
    for (const Damage& damage : std::initializer_list<Damage>{
             {"/asset/version", R"("1.0")", "expected glTF 2"},
             {"/scene", "7", "scene 7 is out of range"},
             {"/scenes/0/nodes/0", "7", "node 7 is out of range"},
             {"/nodes/0/mesh", "7", "mesh 7 is out of range"},
             {"/nodes/0/camera", "7", "camera 7 is out of range"},
             {"/nodes/0/children", "[0]", "cycle"},
             {"/nodes", R"([{"mesh": 0}, {"children": [2]}, {"children": [1]}])", "cycle"},
             {"/nodes", R"([{"children": [1, 1]}, {"mesh": 0}])", "two parents"},
             {"/nodes/0/scale", "[1e300, 1, 1]", "not finite"},
             {"/nodes/0/scale", "[0, 0, 0]", "no triangles"},
             {primitive + "/material", "7", "material 7 is out of range"},
             {primitive + "/attributes/NORMAL", "7", "accessor 7 is out of range"},
             {primitive + "/attributes/NORMAL", "1", "has 1 components"},
             {primitive + "/indices", "0", "does not hold unsigned integers"},
             {"/accessors/0/count", "3", "vertex index 3 in mesh 0 is out of range"},
             {"/accessors/0/count", "5", "past the end of buffer view 0"},
             {"/accessors/0/byteOffset", "18446744073709551615", "past the end"},
             {"/accessors/0/count", "4000000000", "limit of 300 million"},
             {"/accessors/1/count", "300000003", "limit of 100 million"},
             {"/bufferViews/1/byteLength", "13", "past the end of its buffer"},
             {"/buffers/0/byteLength", "64", "damaged, truncated or incomplete"},
             {"/buffers/0/uri", R"("gone.bin")", "gone.bin"},
             {"/extras", std::string(300, '[') + std::string(300, ']'), "limit of 200"}}) {
        CAPTURE(damage.pointer);
        GltfFiles files;
        files.set(damage.pointer, damage.value);
        CHECK(files.refused() == Contains(damage.message));
    }
}

TEST_CASE_FIXTURE(GltfFiles, "a vertex that is not finite is refused") {
    for (const float value : {NAN, INFINITY, 1e30F}) {
        positions[7] = value;
        CHECK(refused() == Contains("POSITION 2 in accessor 0 holds"));
    }
}

TEST_CASE_FIXTURE(GltfFiles, "a glTF file cut anywhere is refused") {
    const std::string text = document.dump();
    for (const std::string& whole : {text, glb()}) {
        for (std::size_t size = 0; size < whole.size(); size += 7) {
            CHECK(refusal_of("cut.glb", whole.substr(0, size)) == Contains("truncated"));
        }
    }
}

}  // namespace
}  // namespace equilux::test
