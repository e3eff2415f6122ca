// STL, PLY, FBX, COLLADA, 3MF, and files of other kinds.

#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "engine/io/scn/scn_writer.hpp"
#include "engine/scene/framing.hpp"
#include "tests/io/interchange_files.hpp"

namespace equilux::test {
namespace {

using doctest::Approx;
using doctest::Contains;

const std::string text_stl =
    "solid my facet\n facet normal 0 0 0\n  outer loop\n   vertex 0 0 0\n   vertex 1 0 0\n   vertex 0 0 3\n"
    "  endloop\n endfacet\nendsolid my facet\n";

std::string binary_stl(std::string header, std::uint32_t count, std::uint16_t colour = 0, float top = 3) {
    header.resize(80, ' ');
    return header + bytes_of<std::uint32_t>({count}) +
           bytes_of<float>({0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, top}) + bytes_of<std::uint16_t>({colour});
}

std::string ply(const std::string& format, const std::string& body, const std::string& comments = "") {
    return "ply\nformat " + format + " 1.0\n" + comments +
           "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
           "property uchar red\nproperty uchar green\nproperty uchar blue\n"
           "element face 1\nproperty list uchar int vertex_indices\nend_header\n" +
           body;
}

const std::string ply_rows = "0 0 0 255 51 0\n1 0 0 255 51 0\n0 3 0 255 51 0\n3 0 1 2\n";

std::string binary_ply_rows(bool big_endian) {
    std::string bytes;
    const auto add = [&](auto number) {
        std::string part = bytes_of<decltype(number)>({number});
        if (big_endian) std::ranges::reverse(part);
        bytes += part;
    };
    for (const Float3& point : {Float3{0, 0, 0}, {1, 0, 0}, {0, 3, 0}}) {
        std::ranges::for_each(point, add);
        bytes += bytes_of<std::uint8_t>({255, 51, 0});
    }
    bytes += '\3';
    for (const int index : {0, 1, 2}) add(index);
    return bytes;
}

struct MeshFiles : ModelFiles {
    Vec3 far_corner(const std::string& name, const std::string& content, const LoadOptions& options = {}) {
        const Model& model = load(name, content, options);
        return model_bounds(model, loaded.scene.models[0].placement.transform()).high;
    }
};

TEST_CASE_FIXTURE(MeshFiles, "STL files of every spelling give one upright triangle") {
    for (const std::string& content :
         {text_stl,
          "\xEF\xBB\xBFSOLID\r\nFACET NORMAL -1.#IND 0 0\r\nOUTER LOOP\r\nVERTEX 0 0 0\r\n"
          "VERTEX 1E0 0 0\r\nVERTEX 0 0 +3.\r\nENDLOOP\r\nENDFACET\r\nENDSOLID" +
              std::string(),
          binary_stl("", 1), binary_stl("solid, though binary", 1), binary_stl("", 0)}) {
        CHECK(far_corner("a.STL", content) == Vec3{1, 3, 0});
        CHECK(warnings() == "");
    }
    CHECK(load("a.stl", text_stl + text_stl).meshes[0].triangles.size() == 2);
}

TEST_CASE_FIXTURE(MeshFiles, "an up axis is one of the file's own") {
    CHECK(close_to(far_corner("a.stl", text_stl, {.up = Axis::Z}), {1, 3, 0}));
    CHECK(close_to(far_corner("a.stl", text_stl, {.up = Axis::Y}), {1, 0, 3}));
    CHECK(close_to(far_corner("a.stl", text_stl, {.up = Axis::X}), {0, 1, 3}));
    CHECK(close_to(far_corner("a.obj", "v 0 0 0\nv 1 0 0\nv 0 0 3\nf 1 2 3", {.up = Axis::Z}), {1, 3, 0}));
    CHECK(close_to(loaded.scene.camera.target, {0.5, 1.5, 0}));
}

TEST_CASE_FIXTURE(MeshFiles, "a model at the limit of coordinates opens in a scene file as it does alone") {
    const std::string far =
        "solid\nfacet\nouter loop\nvertex 9e14 0 0\nvertex 0 -9e14 0\nvertex 0 0 9e14\n"
        "endloop\nendfacet\nendsolid\n";
    CHECK(load("far.stl", far).meshes[0].triangles.size() == 1);
    const std::string start = "camera 0 0 1 0 0 0\nsize 0\nmesh far.stl";
    CHECK(load("a.scn", start).meshes[0].triangles.size() == 1);
    CHECK(refusal_of("a.scn", start + " scale 1.2") == Contains("further than the limit"));
}

TEST_CASE_FIXTURE(MeshFiles, "a binary STL's facet colours are read in both conventions") {
    CHECK(load("a.stl", binary_stl("", 1, 0x8000 | 31)).meshes[0].colours.at(0) == Float4{0, 0, 1, 1});
    CHECK(load("a.stl", binary_stl("COLOR=\1\1\1\1", 1, 31)).meshes[0].colours.at(0) == Float4{1, 0, 0, 1});
    CHECK(load("a.stl", binary_stl("", 1, 0x2020)).meshes[0].colours.empty());
}

TEST_CASE_FIXTURE(MeshFiles, "PLY files in all three encodings give one triangle with sRGB colours") {
    for (const std::string& content :
         {ply("ascii", ply_rows), ply("binary_little_endian", binary_ply_rows(false)),
          ply("binary_big_endian", binary_ply_rows(true))}) {
        const Model& model = load("a.ply", content);
        CHECK(model.meshes[0].positions == std::vector<Float3>{{0, 0, 0}, {1, 0, 0}, {0, 3, 0}});
        CHECK(model.meshes[0].colours.at(2)[1] == Approx(0.0331).epsilon(1e-4));
        CHECK(model.materials[0].colour == Rgb{1, 1, 1});
        CHECK(warnings() == "");
        for (std::size_t size = 1; size + 2 < content.size(); size += 5)
            CHECK(refusal_of("a.ply", content.substr(0, size)) == Contains("a.ply"));
    }
    CHECK(far_corner("a.ply", ply("ascii", ply_rows, "comment Created in Blender version 4.5\n")) ==
          Vec3{1, 0, 0});
}

TEST_CASE_FIXTURE(MeshFiles, "a PLY may have strips, and a texture for each face's corners") {
    const std::string start =
        "ply\nformat ascii 1.0\ncomment TextureFile skin.tga\nelement vertex 4\n"
        "property double x\nproperty double y\nproperty double z\n";
    const std::string square = "end_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n";
    const Mesh strip = load("a.ply", start + "element tristrips 1\nproperty list int int vertex_indices\n" +
                                         square + "5 0 1 2 3 -1\n")
                           .meshes[0];
    CHECK(strip.triangles == std::vector<Triangle>{{{0, 1, 2}}, {{2, 1, 3}}});
    put("skin.tga", tga({{1, 2, 3, 255}}));
    const Model& model = load(
        "a.ply",
        start + "element face 1\nproperty list uchar int vertex_index\nproperty list uchar float texcoord\n" +
            square + "3 0 1 2 6 0 0 1 0 0.5 0.75\n");
    CHECK(model.meshes[0].uv_sets[0].at(2) == Float2{0.5, 0.25});
    CHECK(model.images.at(model.materials[0].colour_texture.image).texels[0] == Texel{1, 2, 3, 255});
}

TEST_CASE_FIXTURE(MeshFiles, "a model at map coordinates keeps its shape and its place") {
    const Model& model =
        load("a.obj",
             "v 512345.01 120 5412345.01\nv 512345.02 120 5412345.01\nv 512345.01 120 5412345.04\nf 1 2 3");
    const Bounds bounds = model_bounds(model);
    CHECK(close_to(bounds.low, {512345.01, 120, 5412345.01}));
    CHECK(close_to(bounds.high - bounds.low, {0.01, 0, 0.03}));
}

TEST_CASE_FIXTURE(MeshFiles, "FBX, COLLADA and 3MF come upright, with their colours") {
    const Vec3 expected = far_corner("a.glb", exported("ring.glb"));
    CHECK(close_to(far_corner("a.fbx", exported("ring.fbx")), expected));
    const auto colour = [&] {
        const Model& model = *loaded.scene.models[0].model;
        return model.materials[model.meshes[0].triangles[0].material].colour;
    };
    CHECK(close_to(far_corner("a.dae", exported("post.dae")), {2, 3, 0}));
    CHECK(colour() == Rgb{0.5, 0.25, 0});
    for (const char* name : {"post.3mf", "post-in-parts.3mf"}) {
        CHECK(close_to(far_corner("a.3mf", exported(name)), {2, 3, 0}));
        CHECK(colour().g == Approx(0.0331).epsilon(1e-4));
    }
}

TEST_CASE_FIXTURE(MeshFiles, "an FBX, COLLADA or 3MF file is refused by name when it is damaged") {
    for (const std::string name : {"ring.fbx", "post.dae", "post.3mf"}) {
        const std::string whole = exported(name);
        for (std::size_t size = 0; size < whole.size() * 3 / 4; size += whole.size() / 8)
            CHECK(refusal_of(name, whole.substr(0, size)) == Contains(name.c_str()));
    }
}

TEST_CASE_FIXTURE(InterchangeFiles, "faces that are repeated in reverse keep their own sides' normals") {
    // A roof of two faces. The second is repeated from another corner, with vertices of its own.
    load("a.obj",
         "v 0 0 0\nv 0 0 1\nv 2 -1 0\nv -2 -1 0\nv -2 -1 0\nv 0 0 0\nv 9 9 9\ns 1\nf 1 2 3\nf 3 2 1\nf 2 1 "
         "4\nf 2 5 6\nf 7 3 4\n");
    CHECK(mesh().back_to_back == std::vector<std::uint8_t>{1, 1, 1, 1, 0});
    CHECK(close_to(to_vec3(mesh().normals[mesh().triangles[0].corners[1]]), {0, 1, 0}));
    CHECK(close_to(to_vec3(mesh().normals[mesh().triangles[1].corners[1]]), {0, -1, 0}));
}

TEST_CASE_FIXTURE(InterchangeFiles,
                  "a 3MF file's unit counts beside a model with another, and a shot keeps its sizes") {
    put("post.3mf", exported("post.3mf"));
    put("post.dae", exported("post.dae"));
    const auto scale_with = [&](const std::string& lines) {
        load("a.scn", lines);
        const double scale = loaded.scene.models[0].placement.scale.x;
        load("b.scn", to_scn(loaded.scene, folder.path()));
        CHECK(loaded.scene.models[0].placement.scale.x == scale);
        return scale;
    };
    CHECK(scale_with("mesh post.3mf\nmesh post.dae\n") == 0.001);
    CHECK(scale_with("mesh post.3mf\nmesh post.dae scale 2\n") == 0.001);
    CHECK(scale_with("mesh post.3mf\nmesh post.3mf\n") == 1);
    CHECK(scale_with("mesh post.3mf scale 1\nmesh post.dae\n") == 1);
    CHECK(scale_with("mesh post.3mf\nmesh post.dae scale 1000\n") == 1);
}

TEST_CASE_FIXTURE(MeshFiles, "a COLLADA accessor is not read beyond its array") {
    const auto post_with = [](const std::string& old_text, const std::string& text) {
        std::string post = exported("post.dae");
        return post.replace(post.find(old_text), old_text.size(), text);
    };
    CHECK(refusal_of("a.dae", post_with(R"(count="12")", R"(count="6")")) == Contains("index"));
    CHECK(refusal_of("a.dae", post_with(R"(stride="3")", R"(stride="3" offset="1")")) == Contains("index"));
    CHECK(close_to(far_corner("a.dae", post_with(R"(count="4")", R"(count="12")")), {2, 3, 0}));
}

TEST_CASE_FIXTURE(MeshFiles, "damaged meshes and files of other kinds are named for what they are") {
    struct Case {
        std::string name, content;
        const char* message;
    };
    for (const Case& each : std::initializer_list<Case>{
             {"a.stl", binary_stl("solid", 2), "truncated, or not STL: it states 2 triangles, and holds 1"},
             {"a.stl", binary_stl("", 1, 0, NAN), "triangle 1 has a corner that is not finite"},
             {"a.stl", text_stl.substr(0, 80), "truncated"},
             {"a.stl", "solid\nfacet\nvertex 0,5 0 0", "no commas"},
             {"a.stl", "solid\nendsolid", "no triangles"},
             {"a.ply", ply("ascii", "0 0 0 0 0 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 7\n"),
              "vertex index 7 is out of range"},
             {"a.ply", ply("ascii", "0 0 0 0 0 0\n1 nan 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n"),
              "expected finite numbers"},
             {"a.ply",
              "ply\nformat ascii 1.0\nelement face 4000000000\nproperty list uchar int "
              "vertex_index\nend_header\n",
              "truncated"},
             {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n0\n",
              "point cloud"},
             {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n", "point cloud"},
             {"a.xyz", "0 0 0\n", "point cloud"},
             {"a.max", "PK\3\4", "a 3ds Max file"},
             {"scene", "#VRML V2.0 utf8", "a VRML or X3D scene"},
             {"a.c4d", "XC4DC4D6", "export glTF"},
             {"a.glb", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
             {"a.glb", "glTF" + bytes_of<std::uint32_t>({1, 20, 0, 0}), "found glTF 1"},
             {"a.gltf", R"({"meshes": {"box": {}}})", "found glTF 1"},
             {"a.scn", "mesh a.c4d", "a Cinema 4D scene"}}) {
        CAPTURE(each.content);
        CHECK(refusal_of(each.name, each.content) == Contains(each.message));
    }
}

}  // namespace
}  // namespace equilux::test
