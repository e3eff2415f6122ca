#include <doctest/doctest.h>

#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

using doctest::Approx;
using doctest::Contains;

const std::string corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const std::string triangle = corners + "f 1 2 3\n";

struct ObjFiles : ModelFiles {
    const Mesh& mesh(const std::string& text) { return load("a.obj", text).meshes.at(0); }

    MeshMaterial material(const std::string& statements, const std::string& header = "") {
        put("a.mtl", header + "newmtl m\n" + statements);
        const Model& model = load("a.obj", "mtllib a.mtl\nusemtl m\n" + triangle);
        return model.materials.at(model.meshes[0].triangles[0].material);
    }

    Texel texel(const Texture& texture) const {
        return loaded.scene.models[0].model->images.at(texture.image).texels.at(0);
    }
};

/// The triangles' areas in the xy plane, negative where they face away.
std::vector<double> areas(const Mesh& mesh) {
    std::vector<double> all;
    for (const Triangle& face : mesh.triangles) {
        const auto at = [&](int i) { return to_vec3(mesh.positions[face.corners[i]]); };
        all.push_back(cross(at(1) - at(0), at(2) - at(0)).z / 2);
    }
    return all;
}

TEST_CASE_FIXTURE(ObjFiles, "OBJ corners take positions, uvs and normals from either end of their lists") {
    const Mesh& found = mesh(corners + "vt 0.25 0.125\nvt 1\nvn 0 0 2\nf 1/1/1 -2/-1/-1 3//1\n");
    CHECK(found.positions == std::vector<Float3>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
    CHECK(found.uv_sets[0] == std::vector<Float2>{{0.25F, 0.875F}, {1, 1}, {0, 0}});
    CHECK(found.normals == std::vector<Float3>(3, {0, 0, 1}));
    CHECK(warnings() == "");
}

TEST_CASE_FIXTURE(ObjFiles, "a concave polygon is covered exactly, whichever corner it starts at") {
    const auto check = [&](const std::string& vertices, int count, double area) {
        for (int start = 0; start < count; ++start) {
            std::string face = "f";
            for (int i = 0; i < count; ++i) face += " " + std::to_string((start + i) % count + 1);
            CAPTURE(vertices + face);
            double sum = 0;
            for (const double part : areas(mesh(vertices + face))) {
                CHECK(part >= 0);
                sum += part;
            }
            CHECK(sum == Approx(area));
        }
    };
    check("v 0 0 0\nv 1 1 0\nv 2 0 0\nv 1 9 0\n", 4, 8);
    check("v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n", 6, 3);
    check("v 5 5 0\nv 8 5 0\nv 8 8 0\nv 7 8 0\nv 7 6 0\nv 6 6 0\nv 6 8 0\nv 5 8 0\n", 8, 7);
    // A square with a square hole, and a triangle with corners along its sides.
    check("v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 0 0 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\n", 10,
          8);
    check("v 0 0 0\nv 1 0 0\nv 2 0 0\nv 1 1 0\nv 0 2 0\nv 0 1 0\n", 6, 2);
}

TEST_CASE_FIXTURE(ObjFiles, "a polygon may have thousands of corners, or cross itself") {
    const auto face = [](int count) {
        std::string text = corners + "v 1 1 0\nf";
        for (int i = 0; i < count; ++i) text += {' ', "1234"[i % 4]};
        return text;
    };
    CHECK(mesh(face(1000) + "\nf 1 2 3").triangles.size() == 999);
    CHECK(refusal_of("a.obj", face(10'001)) == Contains("limit of 10000"));
}

TEST_CASE_FIXTURE(ObjFiles, "missing normals are smooth across shallow edges, or as the groups say") {
    const auto vertices = [&](const std::string& height, const std::string& group) {
        return mesh(corners + "v 1 1 " + height + "\n" + group + "\nf 1 2 3\nf 2 4 3\n").positions.size();
    };
    CHECK(vertices("0.1", "") == 4);
    CHECK(vertices("9", "") == 6);
    CHECK(vertices("9", "s 1") == 4);
    CHECK(mesh(triangle + "v 1 0 0\nv 1 1 0.1\nv 0 1 0\nf 4 5 6").positions.size() == 4);
    CHECK(mesh("s off\n" + triangle).normals[0] == Float3{});
}

TEST_CASE_FIXTURE(ObjFiles, "vertex colours are sRGB, as fractions or as bytes") {
    for (const char* colour : {" 1 0.2 0\n", " 255 51 0\n"}) {
        const Mesh& found =
            mesh(std::string("v 0 0 0") + colour + "v 1 0 0" + colour + "v 0 1 0" + colour + "f 1 2 3");
        CHECK(found.colours.at(2)[0] == 1);
        CHECK(found.colours.at(2)[1] == Approx(0.0331).epsilon(1e-4));
    }
}

TEST_CASE_FIXTURE(ObjFiles, "an OBJ file reads the same however it was typed") {
    const Mesh clean = mesh(triangle);
    const Mesh& typed = mesh(
        "\xEF\xBB\xBFv\t0 0 0 # origin\r\n\r\n  V +1. 0e0 0\r\ng a b\r\nv 0 1 \\\r\n0\r\nf 1 2 \\\r\n 3");
    CHECK(typed.positions == clean.positions);
    CHECK(typed.triangles == clean.triangles);
}

TEST_CASE_FIXTURE(ObjFiles, "the faults of exporters leave the mesh as it would be without them") {
    const Mesh clean = mesh(triangle);
    for (const auto& [text, warning] : std::initializer_list<std::pair<std::string, const char*>>{
             {corners + "f 1// 2// 3/", ""},
             {corners + "f 1/0/0 2/0/0 3/0/0", ""},
             {"f 1 2 3\n" + corners, ""},
             {corners + "f 1//1 2//1 3//1", "faces name normals that the file lacks"},
             {corners + "f 1/1 2/1 3/1", "faces name texture coordinates that the file lacks"},
             {corners + "vn -1.#IND nan 0\nf 1//1 2//1 3//1", "not numbers"},
             {corners + "f 1 2\nf 1 2 3", "fewer than three corners"},
             {"lod 7\n" + triangle, "lines that start with 'lod' are skipped"}}) {
        CAPTURE(text);
        const Mesh& found = mesh(text);
        CHECK(found.positions == clean.positions);
        CHECK(found.triangles == clean.triangles);
        CHECK((*warning == 0 ? warnings() == "" : warnings() == Contains(warning)));
    }
}

TEST_CASE_FIXTURE(ObjFiles, "MTL lines are read as their writers meant them, or skipped with a warning") {
    CHECK(material("Kd 1 0 0\nTr 1").alpha_mode == AlphaMode::Opaque);
    CHECK(material("Kd 1 0 0\nd 0").alpha_mode == AlphaMode::Opaque);
    CHECK(material("d -halo 0.5").opacity == 0.5);
    CHECK(material("Kd xyz 0.4752 0.5 0.5445").colour.b == Approx(0.5).epsilon(1e-3));
    CHECK(material("Kd 1 0 0\nKs spectral a.rfl 1").colour == Rgb{1, 0, 0});
    CHECK(warnings() == "line 3 of a.mtl is skipped: spectra are not read\n");
    const MeshMaterial bottle = material("Kd 0 0 0\nTf 0.25 1 0.25\nillum 7");
    CHECK(bottle.colour == Rgb{0.25, 1, 0.25});
    CHECK(bottle.transmission == 1);
    put("a.tga", tga({{1, 2, 3, 255}}));
    const MeshMaterial tinted = material("Kd 0.6 0.6 0.6\nmap_Kd -s 2 2 a.tga");
    CHECK(tinted.colour == Rgb{0.6F, 0.6F, 0.6F});
    CHECK(tinted.colour_texture.u_row == Float3{2, 0, 0});
}

TEST_CASE_FIXTURE(ObjFiles, "a damaged OBJ file is refused with the place and the cause") {
    for (const auto& [text, message] : std::initializer_list<std::pair<std::string, const char*>>{
             {corners + "f 1 2 4", "a.obj:4:7: found '4', expected an index into the 3 vertices"},
             {corners + "f 1 2 -4", "found '-4'"},
             {corners + "f 0 1 2", "found '0'"},
             {corners + "f 1 2 99999999999999999999", "expected a corner"},
             {corners + "f 1 2", "a.obj:4:6: found the end of the line"},
             {corners + "f 1 2 3/x", "expected a corner"},
             {"v 0 0", "found the end of the line, expected a coordinate"},
             {"v 0 nan 0", "a.obj:1:5: found 'nan'"},
             {"v inf 0 0", "found 'inf'"},
             {"v 1e39 0 0", "found '1e39'"},
             {"v 0,5 0 0", "no commas"},
             {std::string("v\0 \0", 4), "UTF-16"},
             {std::string(70'000, 'v'), "limit of 64 KiB"},
             {corners, "no triangles"},
             {"", "no triangles"}}) {
        CHECK(refusal_of("a.obj", text) == Contains(message));
    }
    CHECK(message_of([&] { material("Kd 0,5 0,5 0,5"); }) == Contains("a.mtl:2:4: found '0,5'"));
}

TEST_CASE_FIXTURE(ObjFiles, "Phong materials are fitted to the metallic-roughness one") {
    const MeshMaterial plastic = material("kd 0.5\nKs 0.25 0 0\nNs 30\nKe 1 2 3\nNi 1.25\nd 0.25");
    CHECK(plastic == MeshMaterial{.colour = {0.5, 0.5, 0.5},
                                  .emission = {1, 2, 3},
                                  .roughness = 0.5,
                                  .specular = 0.5,
                                  .index = 1.25,
                                  .alpha_mode = AlphaMode::Blend,
                                  .opacity = 0.25});
    CHECK(material("Kd 1 1 1\nKa 9 9 9").emission.is_black());
    CHECK(material("Kd 1 1 1").specular == 0);
    CHECK(material("Tr 0.25").opacity == 0.75);
    CHECK(material("Pr 0").roughness == Approx(0));

    const MeshMaterial mirror = material("Kd 0 0 0\nKs 1 0.75 0.5\nillum 5");
    CHECK(mirror.metallic == 1);
    CHECK(mirror.colour == Rgb{1, 0.75, 0.5});
    const MeshMaterial glass = material("Kd 0 0 0\nd 0.1\nillum 7");
    CHECK(glass.transmission == 1);
    CHECK(glass.opacity == 1);
    CHECK(material("Kd 1 0 0\nTf 1 1 1\nillum 4").transmission == 0);
}

TEST_CASE_FIXTURE(ObjFiles, "Blender's MTL files give back its roughness, metalness and transmission") {
    const std::string header = "# Blender 3.4.1 MTL File: 'None'\n";
    const MeshMaterial metal = material("Ns 490\nKa 0.25 0.25 0.25\nd 0.5\nillum 6", header);
    CHECK(metal.roughness == Approx(0.3));
    CHECK(metal.metallic == 0.25);
    CHECK(metal.opacity == 0.5);
    CHECK(material("Ka 1 1 1\nillum 2", header).metallic == 0);
    CHECK(material("Pr 0\nTf 1 1 1", header).transmission == 1);
    put("r.tga", tga({{9, 9, 9, 255}}));
    CHECK(texel(material("map_Ns r.tga", header).roughness_texture)[1] == 9);
}

TEST_CASE_FIXTURE(ObjFiles, "maps are found through spaces, backslashes and folders that are gone") {
    put("my maps/old oak.tga", tga({{1, 2, 3, 255}}));
    put("beside.tga", tga({{4, 5, 6, 255}}));
    const MeshMaterial wood = material("map_kd -s 2 4 1 -clamp on my maps\\old oak.tga");
    CHECK(texel(wood.colour_texture) == Texel{1, 2, 3, 255});
    CHECK(wood.colour == Rgb{1, 1, 1});
    CHECK(wood.colour_texture.v_row == Float3{0, 4, -3});
    CHECK(wood.colour_texture.wrap_u == Wrap::Clamp);
    CHECK(source_files(loaded.scene) ==
          std::vector{folder / "a.mtl", folder / "a.obj", folder / "my maps/old oak.tga"});
    CHECK(texel(material("map_Ke C:\\Users\\a\\beside.tga").emission_texture) == Texel{4, 5, 6, 255});
    CHECK(warnings() == "");

    put("my maps/the library.mtl", "newmtl Material #25\nKd 1 0 0\nmap_Kd old oak.tga");
    const Model& model =
        load("b.OBJ", "mtllib my maps\\the library.mtl # note\nusemtl Material #25\n" + triangle);
    CHECK(model.materials[0].colour == Rgb{1, 0, 0});
    CHECK(warnings() == "");
}

TEST_CASE_FIXTURE(ObjFiles, "grey maps become opacity, roughness and heights, but not normals") {
    put("grey.tga", tga({{51, 51, 51, 255}}));
    CHECK(texel(material("map_d grey.tga").opacity_texture)[3] == 51);
    CHECK(texel(material("Ns 150\nmap_Ns grey.tga").roughness_texture)[1] == 128);
    CHECK(!material("bump grey.tga").normal_texture);
    CHECK(texel(material("bump grey.tga").height_texture)[0] == 51);
    CHECK(material("bump grey.tga -bm 0.25").height_scale == 0.25);
    put("blue.tga", tga({{128, 128, 255, 255}}));
    CHECK(material("map_Bump -bm 0.5 blue.tga").normal_scale == 0.5);
}

TEST_CASE_FIXTURE(ObjFiles, "map_Ks multiplies Ks, as a weight or as a metal's colour") {
    put("shine.tga", tga({{20, 100, 60, 255}}));
    const auto weight = [&](const std::string& lines, const std::string& header = "") {
        const MeshMaterial found = material("Kd 1 1 1\nmap_Ks shine.tga\n" + lines, header);
        return found.specular * texel(found.specular_texture)[3];
    };
    CHECK(weight("Ks 0.25") == 50);
    CHECK(weight("") == 200);
    CHECK(weight("Ks 4") == 255);
    CHECK(weight("Ks 0.25", "# Blender\n") == 200);

    const MeshMaterial metal = material("Kd 0 0 0\nKs 1 0.75 0.5\nmap_Ks shine.tga");
    CHECK(metal.colour == Rgb{1, 0.75, 0.5});
    CHECK(texel(metal.colour_texture) == Texel{20, 100, 60, 255});
    CHECK(!metal.specular_texture);
    CHECK(warnings() == "");
}

TEST_CASE_FIXTURE(ObjFiles, "what is missing gets one warning and a neutral default") {
    CHECK(load("a.obj", "mtllib no such.mtl\nusemtl m\n" + triangle).materials[0] == MeshMaterial{});
    CHECK(warnings() == "no such.mtl is missing, so its materials are plain grey\n");
    CHECK(load("a.obj", "usemtl m\n" + triangle).materials[0] == MeshMaterial{});
    CHECK(warnings() == "material 'm' is not defined, so it is plain grey\n");
    CHECK(material("map_Kd gone.png\nmap_d gone.png").colour == MeshMaterial{}.colour);
    CHECK(warnings() == "texture gone.png is left out: the file is missing\n");
    put("cut.png", "\x89PNG\r\n\x1A\n");
    CHECK(!material("map_Kd cut.png").colour_texture);
    CHECK(warnings() == Contains("cut.png is left out: it is damaged"));
}

TEST_CASE_FIXTURE(ObjFiles, "a texture over the limit is refused from its header") {
    std::string huge = tga({{}});
    huge[13] = huge[15] = '\xF0';
    put("huge.tga", huge);
    CHECK(message_of([&] { material("map_Kd huge.tga"); }) == Contains("the limit is 32768"));
    huge[13] = huge[15] = '\x08';
    put("boast.tga", huge);
    CHECK(!material("map_Kd boast.tga").colour_texture);
    CHECK(warnings() == Contains("it is damaged"));
}

}  // namespace
}  // namespace equilux::test
