#include <numbers>
#include <set>

#include <fmt/format.h>

#include "engine/io/scn/scn_writer.hpp"
#include "tests/io/interchange_files.hpp"

namespace equilux::test {

namespace {

using doctest::Approx;
using doctest::Contains;

/// Properties as "name=values", and the records that follow them.
std::string fbx_object(std::string_view kind, int id, std::string_view subtype,
                       const std::vector<std::string>& properties = {}, std::string_view records = "") {
    std::string list;
    for (const std::string& each : properties)
        list += fmt::format("P: \"{}\", \"\", \"\", \"A\",{}\n", each.substr(0, each.find('=')),
                            each.substr(each.find('=') + 1));
    return fmt::format("{0}: {1}, \"{0}::n{1}\", \"{2}\" {{\nProperties70: {{\n{3}}}\n{4}\n}}\n", kind, id,
                       subtype, list, records);
}

/// A text file in metres. It starts with a triangle, model 1, whose mesh is 2 and whose material is 3.
struct FbxFile : InterchangeFiles {
    std::vector<std::string> model_properties, material_properties;
    std::string objects, links = "C: \"OO\",1,0\n", mesh_records, creator;

    void link(int from, int to, std::string_view property = "") {
        links += property.empty() ? fmt::format("C: \"OO\",{},{}\n", from, to)
                                  : fmt::format("C: \"OP\",{},{}, \"{}\"\n", from, to, property);
    }

    void add(int id, std::string_view kind, std::string_view subtype, int owner,
             const std::vector<std::string>& properties = {}, std::string_view records = "") {
        objects += fbx_object(kind, id, subtype, properties, records);
        link(id, owner);
    }

    void add_texture(int id, std::string_view property, std::string_view file,
                     const std::vector<std::string>& properties = {}) {
        objects += fbx_object("Texture", id, "", properties, fmt::format("RelativeFilename: \"{}\"", file));
        link(id, 3, property);
    }

    /// Two keys, at 0 and 1 s, for the first number of a property. Flags of 4 are linear.
    void animate(int owner, std::string_view property, double from, double to, int flags = 4, int take = 90) {
        objects += fbx_object("AnimationStack", take, "");
        add(take + 1, "AnimationLayer", "", take);
        add(take + 2, "AnimationCurveNode", "", take + 1);
        objects +=
            fbx_object("AnimationCurve", take + 3, "", {},
                       fmt::format("KeyTime: *2 {{ a: 0,46186158000 }}\nKeyValueFloat: *2 {{ a: {},{} "
                                   "}}\nKeyAttrFlags: *1 {{ a: {} }}\n"
                                   "KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}\nKeyAttrRefCount: *1 {{ a: 2 }}",
                                   from, to, flags));
        link(take + 2, owner, property);
        link(take + 3, take + 2, "d|X");
    }

    std::string text() const {
        const auto uvs = [](std::string_view name, std::string_view numbers) {
            return fmt::format(
                "LayerElementUV: 0 {{\nName: \"{}\"\nMappingInformationType: \"ByPolygonVertex\"\n"
                "ReferenceInformationType: \"Direct\"\nUV: *6 {{ a: {} }}\n}}\n",
                name, numbers);
        };
        const std::string records =
            "Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }\n" +
            uvs("a", "0,0,1,0,0,1") + uvs("b", "2,0,1,0,0,1") + uvs("c", "3,0,1,0,0,1");
        return fmt::format(
            "; FBX 7.4.0 project file\nCreator: \"{}\"\n{}Objects: {{\n{}{}{}{}}}\nConnections: {{\n{}"
            "C: \"OO\",2,1\nC: \"OO\",3,1\n}}\n",
            creator, fbx_object("GlobalSettings", 0, "", {"UnitScaleFactor=100"}),
            fbx_object("Model", 1, "Mesh", model_properties),
            fbx_object("Geometry", 2, "Mesh", {}, records + mesh_records),
            fbx_object("Material", 3, "", material_properties), objects, links);
    }

    Bounds read() { return model_bounds(load("a.fbx", text())); }
};

}  // namespace

TEST_CASE("an FBX material is as opaque as its map says, or else its numbers, or else its colour map") {
    struct Case {
        std::vector<std::string> properties;
        std::string colour_map, property, map;
        double opacity;
    };
    for (const Case& each :
         std::vector<Case>{{{}, "", "TransparencyFactor", "holes.tga", 0.4},
                           {{"TransparencyFactor=1", "TransparentColor=1,1,1", "Opacity=0"},
                            "holes.tga",
                            "TransparentColor",
                            "grey.tga",
                            0.2},
                           {{}, "grey.tga", "TransparentColor", "grey.tga", 1},
                           {{"Opacity=1"}, "holes.tga", "", "", 1},
                           {{"TransparencyFactor=0"}, "holes.tga", "", "", 1},
                           {{}, "holes.tga", "", "", 0.4},
                           {{"Maya|base_color=1,1,1", "Maya|use_opacity_map=1"}, "holes.tga", "", "", 0.4},
                           {{"TransparencyFactor=1"}, "", "", "", 1},
                           {{"TransparencyFactor=0.25"}, "", "", "", 0.75},
                           {{"TransparencyFactor=1", "TransparentColor=0.3,0.3,0.3"}, "", "", "", 0.7}}) {
        FbxFile file;
        file.material_properties = each.properties;
        if (!each.colour_map.empty()) file.add_texture(4, "DiffuseColor", each.colour_map);
        if (!each.map.empty()) file.add_texture(5, each.property, each.map);
        file.read();
        CHECK_MESSAGE(file.first_opacity() == Approx(each.opacity), file.text());
    }
}

TEST_CASE("an FBX file's roughness map is found wherever its program puts it") {
    struct Case {
        std::string creator, property, map;
        std::vector<std::string> properties;
        double roughness;
    };
    for (const Case& each :
         std::vector<Case>{{"Blender (stable FBX IO)", "ShininessExponent", "grey.tga", {}, 0.2},
                           {"", "ShininessExponent", "grey.tga", {}, 0.8},
                           {"", "ShininessExponent", "oak_Roughness.tga", {}, 0.2},
                           {"", "Maya|specularRoughness", "grey.tga", {"Maya|baseColor=1,1,1"}, 0.2},
                           {"",
                            "Maya|TEX_roughness_map",
                            "grey.tga",
                            {"Maya|base_color=1,1,1", "Maya|use_roughness_map=1"},
                            0.2},
                           {"",
                            "Maya|TEX_roughness_map",
                            "grey.tga",
                            {"Maya|base_color=1,1,1", "Maya|use_roughness_map=0", "Maya|roughness=0.6"},
                            0.6},
                           {"",
                            "3dsMax|Parameters|roughness_map",
                            "grey.tga",
                            {"3dsMax|Parameters|base_color=1,1,1,1", "3dsMax|Parameters|roughness_inv=1"},
                            0.8}}) {
        FbxFile file;
        file.put("oak_Roughness.tga", read_file(file.folder / "grey.tga"));
        file.creator = each.creator;
        file.material_properties = each.properties;
        file.add_texture(4, each.property, each.map);
        file.read();
        CHECK_MESSAGE(file.material().roughness * file.first_texel(file.material().roughness_texture, 1) ==
                          Approx(each.roughness),
                      each.property);
        CHECK(file.warnings() == "");
    }
}

TEST_CASE_FIXTURE(FbxFile, "an FBX texture may be a set of tiles") {
    put("skin.1012.tga", tga({{1, 2, 3, 255}}));
    add_texture(4, "DiffuseColor", "skin.<UDIM>.tga");
    read();
    CHECK(model().images.at(material().colour_texture.image).grids().at(0).udim == 1012);
}

TEST_CASE_FIXTURE(FbxFile,
                  "FBX textures are scaled, turned and moved, each on the coordinates that it names") {
    add_texture(4, "DiffuseColor", "grey.tga",
                {"Scaling=3,2,1", "Rotation=0,0,90", "Translation=0.5,0,0", "UVSet=\"c\"", "WrapModeV=1"});
    add_texture(5, "EmissiveColor", "grey.tga", {"UVSet=\"b\""});
    add_texture(6, "DisplacementColor", "grey.tga");
    read();
    const Texture& colour = material().colour_texture;
    CHECK(close_to(looked_up(colour, 1, 1), {0.5 - 2, 3, 0}));
    CHECK(colour.wrap_u == Wrap::Repeat);
    CHECK(colour.wrap_v == Wrap::Clamp);
    CHECK(mesh().uv_sets[colour.uv_set].at(0)[0] == 3);
    CHECK(mesh().uv_sets[material().emission_texture.uv_set].at(0)[0] == 2);
    CHECK(warnings() == Contains("maps of DisplacementColor are left out"));
}

TEST_CASE(
    "Blender writes the reciprocal of a tiling from 2.8 on, and its materials are opaque unless they link an "
    "alpha") {
    for (const auto& [version, tiling] : {std::pair{"2.79 (sub 0)", 4.0}, {"4.5.3", 0.25}}) {
        FbxFile file;
        file.creator = fmt::format("Blender (stable FBX IO) - {} - 3.7.7", version);
        file.add_texture(4, "DiffuseColor", "holes.tga", {"Scaling=4,4,1"});
        file.read();
        CHECK(close_to(looked_up(file.material().colour_texture, 1, 1), {tiling, tiling, 0}));
        CHECK(file.first_opacity() == 1);
    }
}

TEST_CASE_FIXTURE(FbxFile, "hidden FBX nodes, and all but one level of a LOD group, are not drawn") {
    const auto add_copy = [&](int id, int parent, std::vector<std::string> properties = {}) {
        properties.push_back(fmt::format("Lcl Translation={},0,0", id));
        add(id, "Model", "Mesh", parent, properties);
        link(2, id);
    };
    add(10, "Model", "Null", 0, {"Visibility=0"});
    add_copy(11, 10);
    add_copy(12, 10, {"Visibility Inheritance=0"});
    add_copy(13, 0, {"Show=0"});
    add_copy(14, 0);
    objects += fbx_object("CollectionExclusive", 15, "DisplayLayer", {"Show=0"});
    link(14, 15);
    for (const int group : {20, 30}) {
        add(group, "Model", "LodGroup", 0);
        add(group + 1, "NodeAttribute", "LodGroup", group,
            {group == 30 ? "DisplayLevels|Level1=1" : "WorldSpace=1"});
        add_copy(group + 2, group, {"Visibility=0"});
        add_copy(group + 3, group);
    }
    read();
    std::set<double> places;
    for (const Instance& instance : model().instances) places.insert(instance.transform.origin.x);
    CHECK(places == std::set<double>{0, 12, 22, 33});
}

TEST_CASE("an FBX node takes its parent's scale in the way that it names") {
    // The parent doubles x, and the child is moved along x and turned by a right angle.
    for (const auto& [type, size] : {std::pair{0, Vec3{1, 2, 0}}, {1, {2, 1, 0}}, {2, {1, 1, 0}}}) {
        FbxFile file;
        file.links.clear();
        file.add(10, "Model", "Null", 0, {"Lcl Scaling=2,1,1"});
        file.link(1, 10);
        file.model_properties = {fmt::format("InheritType={}", type), "Lcl Translation=3,0,0",
                                 "Lcl Rotation=0,0,90"};
        file.animate(10, "Lcl Scaling", 1, 3);
        for (const Bounds& bounds : {file.read(), file.bounds_at(0.5)}) {
            CHECK(close_to(bounds.high - bounds.low, size));
            CHECK(bounds.high.x == Approx(6));
        }
        CHECK(file.bounds_at(1).high.x == Approx(9));
    }
}

TEST_CASE_FIXTURE(FbxFile, "an FBX node's pivots, order of rotation and geometric transform apply") {
    model_properties = {"RotationPivot=1,0,0", "Lcl Rotation=90,0,90", "RotationOrder=5",
                        "PreRotation=0,0,180", "GeometricScaling=1,2,1"};
    // (0, 2, 0) is (-1, 2, 0) from the pivot. z takes it to (-2, -1, 0), x to (-2, 0, -1), and the
    // pre-rotation to (2, 0, -1).
    CHECK(close_to(read().high, {3, 0, 0}));
    CHECK(close_to(read().low, {1, 0, -1}));
}

TEST_CASE_FIXTURE(FbxFile,
                  "an FBX blend shape has its stored weight, passes through its in-betweens, and plays") {
    add(10, "Deformer", "BlendShape", 2);
    add(11, "Deformer", "BlendShapeChannel", 10, {"DeformPercent=75"}, "FullWeights: *2 { a: 50,100 }");
    add(12, "Geometry", "Shape", 11, {}, "Indexes: *1 { a: 1 }\nVertices: *3 { a: 4,0,0 }");
    add(13, "Geometry", "Shape", 11, {}, "Indexes: *1 { a: 1 }\nVertices: *3 { a: 6,0,0 }");
    animate(11, "DeformPercent", 0, 200);
    CHECK(read().high.x == Approx(1 + 5));
    CHECK(bounds_at(0.125).high.x == Approx(1 + 2));
    CHECK(bounds_at(1).high.x == Approx(1 + 10));
}

TEST_CASE_FIXTURE(FbxFile, "an FBX channel may have a shape on each side of zero") {
    add(10, "Deformer", "BlendShape", 2);
    add(11, "Deformer", "BlendShapeChannel", 10, {"DeformPercent=50"}, "FullWeights: *2 { a: -100,100 }");
    add(12, "Geometry", "Shape", 11, {}, "Indexes: *1 { a: 1 }\nVertices: *3 { a: 2,0,0 }");
    add(13, "Geometry", "Shape", 11, {}, "Indexes: *1 { a: 1 }\nVertices: *3 { a: 6,0,0 }");
    CHECK(read().high.x == Approx(1 + 3));
}

TEST_CASE("an FBX curve steps, runs straight or eases, and only one take plays") {
    for (const auto& [flags, moved] : {std::pair{2, 0.0}, {4, 2.0}, {0x408, 1.25}}) {
        FbxFile file;
        file.animate(1, "Lcl Translation", 0, 8, flags);
        file.animate(1, "Visibility", 1, 0, 2, 80);
        file.read();
        CHECK(file.bounds_at(0.25).low.x == Approx(moved));
        CHECK(file.bounds_at(1).low.x == Approx(8));
        CHECK(!file.bounds_at(0.99, "n80").empty());
        CHECK(file.bounds_at(1, "n80").empty());
    }
}

TEST_CASE_FIXTURE(FbxFile,
                  "an FBX camera follows its target, and a viewport's lamp leaves the sky in place") {
    add(10, "Model", "Camera", 0, {"Lcl Translation=0,3,4"});
    add(11, "NodeAttribute", "Camera", 10,
        {"ApertureMode=1", "FieldOfView=90", "AspectWidth=200", "AspectHeight=100", "NearPlane=2"});
    link(1, 10, "LookAtProperty");
    add(12, "Model", "Light", 0, {"Lcl Translation=0.5,0.5,2"});
    add(13, "NodeAttribute", "Light", 12, {"Intensity=50"});
    read();
    const Camera& camera = loaded.scene.camera;
    CHECK(close_to(unit(camera.target - camera.eye), {0, -0.6, -0.8}));
    CHECK(camera.view_height() == Approx(1));
    CHECK(camera.clipping.near_plane == 2);
    CHECK(loaded.camera_aspect == 2);
    CHECK(model().lights.at(0).intensity.r == Approx(0.5 * std::numbers::pi * 2 * 2));
    CHECK(loaded.scene.environment.map != nullptr);
    CHECK(warnings() == Contains("does not fade as real light does"));
}

TEST_CASE_FIXTURE(FbxFile, "an FBX camera that looks away from the model is used only if it is asked for") {
    add(10, "Model", "Camera", 0, {"Lcl Translation=5,0,0"});
    add(11, "NodeAttribute", "Camera", 10);
    read();
    CHECK(close_to(loaded.scene.camera.target, {0.5, 0.5, 0}));
    CHECK(warnings() == Contains("its camera 'n10' shows little or nothing"));
    load("a.fbx", text(), {.camera = "0"});
    CHECK(close_to(loaded.scene.camera.eye, {5, 0, 0}));
}

TEST_CASE_FIXTURE(FbxFile,
                  "an FBX file may have any line ends, and one that cannot be read is named for what it is") {
    std::string windows = "\xEF\xBB\xBF";
    for (const char letter : text()) windows += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
    CHECK(load("a.fbx", windows).instances.size() == 1);
    CHECK(refusal_of("a.fbx", "; FBX 6.1.0 project file\nObjects: {") == Contains("this is an FBX 6.1 file"));
    CHECK(refusal_of("a.fbx", exported("ring.fbx").replace(23, 4, bytes_of<int>({6100}))) ==
          Contains("this is an FBX 6.1 file"));
    std::string deep;
    for (int i = 0; i < 100'000; ++i) deep += "A: {";
    CHECK(refusal_of("a.fbx", deep) == Contains("nested deeper"));
    std::string wrong = text();
    CHECK(refusal_of("a.fbx", wrong.replace(wrong.find("0,1,-3"), 6, "0,7,-3")) ==
          Contains("vertex index 7"));
    model_properties = {"Visibility=0"};
    read();
    CHECK(warnings() == Contains("all of its meshes are hidden"));
}

TEST_CASE_FIXTURE(FbxFile,
                  "a shot's lines find an FBX model's parts by the names and numbers that they had in 0.2") {
    // Model 1 has two parts, of materials 3 and 4, and has a child with a mesh of its own.
    add(4, "Material", "", 1);
    add(10, "Model", "Mesh", 1, {"Lcl Translation=0,0,5"});
    add(11, "Geometry", "Mesh", 10, {},
        "Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }");
    mesh_records =
        "LayerElementMaterial: 0 {\nMappingInformationType: \"ByPolygon\"\nMaterials: *2 { a: 1,0 }\n}";
    std::string file = text();
    put("a.fbx", file.replace(file.rfind("0,1,-3", file.find("LayerElementUV")), 6, "0,1,-3,0,1,-3"));
    const auto shown_after = [&](const std::string& line) {
        load("a.scn", "mesh a.fbx\n" + line + " visible no\n");
        std::string names;
        for (std::size_t i = 0; i < model().instances.size(); ++i) names += material(i).name + ' ';
        const std::string saved = to_scn(loaded.scene, folder.path(), {}, loaded.edits);
        CHECK(load("b.scn", saved).instances.size() ==
              static_cast<std::size_t>(std::ranges::count(names, ' ')));
        return names;
    };
    CHECK(shown_after("object 0") == "n4 DefaultMaterial ");
    CHECK(shown_after("object 1") == "n3 DefaultMaterial ");
    CHECK(shown_after("object 2") == "n3 n4 ");
    CHECK(shown_after("object n11") == "n3 n4 ");
    CHECK(shown_after("object n10") == "n3 n4 ");
    CHECK(shown_after("object n1") == "");
}

TEST_CASE_FIXTURE(InterchangeFiles, "what Blender exports as FBX and COLLADA is what it exports as glTF") {
    put("rig.png", exported("rig.png"));
    load("rig.glb", exported("rig.glb"));
    const Scene expected = loaded.scene;
    const Model& gltf = *expected.models[0].model;
    const auto points_at = [](const Scene& scene, double time) {
        const Scene posed = scene_at(scene, time);
        std::vector<Vec3> points;
        for (const Instance& instance : posed.models[0].model->instances) {
            for (const Float3& position : posed.models[0].model->meshes[instance.mesh].positions)
                points.push_back(instance.transform.point(to_vec3(position)));
        }
        return points;
    };
    for (const std::string name : {"rig.fbx", "rig.dae"}) {
        CAPTURE(name);
        load(name, exported(name));
        CHECK(warnings() == "");
        for (const double frame : {0, 1, 4}) {
            const std::vector<Vec3> found = points_at(loaded.scene, frame / 24);
            for (const Vec3 point : points_at(expected, frame / 24))
                CHECK(std::ranges::any_of(found, [&](Vec3 other) { return length(other - point) < 1e-4; }));
        }
        const Camera& camera = loaded.scene.camera;
        CHECK(close_to(camera.eye, expected.camera.eye));
        CHECK(close_to(unit(camera.target - camera.eye), unit(expected.camera.target - expected.camera.eye)));
        CHECK(close_to(camera.up, expected.camera.up));
        CHECK(camera.field_of_view == Approx(expected.camera.field_of_view));
        CHECK(camera.clipping.near_plane == Approx(0.5));
        CHECK(loaded.scene.environment.map == nullptr);
        REQUIRE(model().lights.size() == 2);
        for (const SceneLamp& lamp : model().lights) {
            const SceneLamp& twin = *std::ranges::find(gltf.lights, lamp.kind, &SceneLamp::kind);
            CHECK(close_to(lamp.direction, twin.direction));
            CHECK(lamp.intensity.g == Approx(twin.intensity.g));
            CHECK(lamp.outer_angle == Approx(twin.outer_angle));
            CHECK(lamp.inner_angle == Approx(twin.inner_angle));
        }
        const MeshMaterial& paint = *std::ranges::find(model().materials, "Paint", &MeshMaterial::name);
        CHECK(paint.metallic == 0.25);
        CHECK(paint.specular == 1);
        // Its COLLADA exporter has no place for a roughness.
        if (name == "rig.dae") continue;
        CHECK(first_texel(paint.roughness_texture, 1) == Approx(0.2));
        for (const auto& [u, v] : {std::pair{0.0, 0.0}, {1, 0}, {0, 1}}) {
            const Vec3 mapped =
                Transform::turn({0, 0, 1}, degrees(0.5)).point({4 * u, 2 * v, 0}) + Vec3{0.1, 0.3, 0};
            CHECK(close_to(looked_up(paint.roughness_texture, u, v), mapped));
        }
    }
}

}  // namespace equilux::test
