// Compressed and posed glTF, images, panoramas and the default sky.

#include <sys/stat.h>

#include <csignal>
#include <new>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "engine/io/default_sky.hpp"
#include "engine/io/isolated.hpp"
#include "engine/io/panorama/panorama.hpp"
#include "engine/pack/packed_scene.hpp"
#include "engine/scene/framing.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

using doctest::Approx;
using doctest::Contains;

const std::string one_face = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

TEST_CASE_FIXTURE(ModelFiles, "Draco, meshopt and WebP give the model that was compressed") {
    const Model plain = load("a.glb", exported("ring.glb"));
    for (const char* name : {"draco.glb", "meshopt.glb", "webp.glb"}) {
        CAPTURE(name);
        const Model& model = load("a.glb", exported(name));
        CHECK(warnings() == "");
        CHECK(model.meshes[0].triangles.size() == plain.meshes[0].triangles.size());
        CHECK(model.meshes[0].uv_sets[0].size() == plain.meshes[0].uv_sets[0].size());
        CHECK(model.images.at(0).width == plain.images[0].width);
        CHECK(std::abs(model.images[0].texels[0][0] - plain.images[0].texels[0][0]) < 16);
        // gltfpack turns the vertices themselves, which gives a tighter box.
        CHECK(length(model_bounds(model).high) ==
              Approx(length(model_bounds(plain).high)).epsilon(name[0] == 'm' ? 0.2 : 1e-3));
    }
    std::string damaged = exported("draco.glb");
    damaged.replace(damaged.find("DRACO") + 8, 400, 400, '\xFF');
    CHECK(refusal_of("a.glb", damaged) == Contains("Draco mesh"));
}

TEST_CASE_FIXTURE(ModelFiles, "skins, morph targets, instances and visibility each leave a unit square") {
    for (const char* name : {"skin.glb", "morph.glb", "instancing.glb", "hidden-node.glb"}) {
        CAPTURE(name);
        const Bounds bounds = model_bounds(load("a.glb", exported(name)));
        CHECK(close_to(bounds.low, {-0.5, -0.5, 0}));
        CHECK(close_to(bounds.high, {0.5, 0.5, 0}));
        CHECK(warnings() == "");
    }
}

TEST_CASE("a decoder that breaks down only refuses its file") {
    std::vector<std::string> warnings;
    const Import import("a.fbx", warnings);
    const auto outcome = [&](std::string (*decode)(std::string_view)) {
        return message_of([&] { decode_isolated(import, "FBX file", {"test", decode}, "", 0); });
    };
    const os::Task repeat{"repeat",
                          [](std::string_view input) { return std::string(1'000'000, input.at(0)); }};
    CHECK(decode_isolated(import, "FBX file", repeat, "x", 0) == std::string(1'000'000, 'x'));
    CHECK(outcome([](std::string_view) { return std::to_string(std::raise(SIGSEGV)); }) ==
          "a.fbx: damaged FBX file: its decoder broke down");
    CHECK(outcome([](std::string_view) -> std::string { throw std::runtime_error("no root"); }) ==
          Contains("FBX file: no root"));
    CHECK(outcome([](std::string_view) -> std::string { throw std::bad_alloc(); }) ==
          Contains("needs more memory"));
}

TEST_CASE_FIXTURE(ModelFiles, "an image is stored once, and packing makes no copy of it or of a panorama") {
    for (const std::string name : {"a", "b"}) {
        put(name + ".tga", tga({{1, 2, 3, 255}}));
        put(name + ".mtl", "newmtl m\nmap_Kd a.tga\nmap_Ke b.tga");
        put(name + ".obj", fmt::format("mtllib {}.mtl\nusemtl m\n{}", name, one_face));
    }
    const Model& model = load("a.scn", "environment sky\nmesh a.obj\nmesh b.obj");
    CHECK(model.images.size() == 1);
    CHECK(&model.images[0] == &loaded.scene.models[1].model->images[0]);
    const PackedScene packed = pack_scene(loaded.scene);
    CHECK(static_cast<const void*>(&packed.tables->texels[packed.tables->texels.size() - 1]) ==
          model.images[0].texels.data());
    CHECK(static_cast<const void*>(packed.tables->sky_texels.data()) ==
          loaded.scene.environment.map->texels.data());
}

TEST_CASE_FIXTURE(ModelFiles, "a mesh line's material replaces vertex colours too") {
    const auto vertices = [&](const std::string& colour, const std::string& options) {
        put("a.obj", "v 0 0 0 " + colour + "\nv 1 0 0 " + colour + "\nv 0 1 0 " + colour + "\nf 1 2 3");
        load("a.scn", "mesh a.obj " + options);
        return pack_scene(loaded.scene).tables->vertices;
    };
    CHECK(vertices("1 0 0", "colour 1 1 1").same_rows(vertices("1 1 1", "")));
    CHECK(!vertices("1 0 0", "").same_rows(vertices("1 1 1", "")));
}

TEST_CASE_FIXTURE(ModelFiles, "a texture is found in any letter case, but a pipe or a folder is none") {
    const auto images = [&](const std::string& name) {
        put("a.mtl", "newmtl m\nmap_Kd " + name);
        return load("a.obj", "mtllib A.MTL\nusemtl m\n" + one_face).images.size();
    };
    put("Maps/brick.tga", tga({{1, 2, 3, 255}}));
    CHECK(images("maps\\Brick.TGA") == 1);
    CHECK(images("C:\\work\\maps\\brick.tga") == 1);
    REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
    for (const std::string name : {"pipe", "Maps"}) {
        CHECK(images(name) == 0);
        CHECK(warnings() == Contains("the file is missing"));
        CHECK(refusal_of("a.gltf", R"({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 4, "uri": ")" +
                                       name + "\"}]}") == Contains("not an ordinary file"));
    }
    put("a.ktx2", "\xABKTX 20");
    CHECK(images("a.ktx2") == 0);
    CHECK(warnings() == Contains("KTX files cannot be read"));
    put("wide.png", std::string("\x89PNG\r\n\x1A\n\0\0\0\x0DIHDR\0\1\0\0\0\1\0\0", 24));
    CHECK(message_of([&] { images("wide.png"); }) == Contains("is 65536x65536, and the limit is"));
}

TEST_CASE_FIXTURE(ModelFiles, "a Radiance file may be stored in any direction") {
    const auto reds = [&](const std::string& size) {
        put("a.hdr", "#?RGBE\n\n" + size + "\n" +
                         bytes_of<std::uint8_t>({1, 0, 0, 136, 2, 0, 0, 136, 3, 0, 0, 136, 4, 0, 0, 136}));
        const Environment environment = load_environment(folder / "a.hdr", loaded.warnings);
        std::vector<float> values;
        values.reserve(environment.map->texels.size());
        for (const Rgb texel : environment.map->texels) values.push_back(texel.r);
        return values;
    };
    CHECK(reds("-Y 2 +X 2") == std::vector<float>{1, 2, 3, 4});
    CHECK(reds("+Y 2 +X 2") == std::vector<float>{3, 4, 1, 2});
    CHECK(reds("-Y 2 -X 2") == std::vector<float>{2, 1, 4, 3});
    CHECK(reds("+X 2 -Y 2") == std::vector<float>{1, 3, 2, 4});
}

TEST_CASE_FIXTURE(ModelFiles, "an EXR's display window, grey channel and primaries are honoured") {
    const auto read = [&](Imf::Header header, const std::vector<const char*>& channels,
                          std::vector<float> values) {
        {
            Imf::FrameBuffer frame;
            for (std::size_t i = 0; i < channels.size(); ++i) {
                header.channels().insert(channels[i], Imf::Channel(Imf::FLOAT));
                frame.insert(channels[i], Imf::Slice::Make(Imf::FLOAT, &values[i], header.dataWindow(),
                                                           4 * channels.size()));
            }
            Imf::OutputFile file((folder / "a.exr").c_str(), header);
            file.setFrameBuffer(frame);
            file.writePixels(1);
        }
        return load_environment(folder / "a.exr", loaded.warnings).map->texels;
    };
    const auto cropped = read({Imath::Box2i({4, 7}, {5, 7}), Imath::Box2i({5, 7}, {6, 7})}, {"Y"}, {2, 3});
    CHECK(cropped == decltype(cropped){{0, 0, 0}, {2, 2, 2}});

    Imf::Header xyz(1, 1);
    Imf::addChromaticities(xyz, {{1, 0}, {0, 1}, {0, 0}, {1.0F / 3, 1.0F / 3}});
    const Rgb white = read(xyz, {"sky.R", "sky.G", "sky.B"}, {0.9505F, 1, 1.089F}).at(0);
    for (const float value : {white.r, white.g, white.b}) CHECK(value == Approx(1).epsilon(1e-3));
}

TEST_CASE_FIXTURE(ModelFiles, "the default sky stays unless a model's own light is what lights it") {
    const auto lit_by = [&](const std::string& size, const std::string& glow) {
        put("a.mtl", "newmtl lamp\nKe " + glow);
        return load("a.obj", "mtllib a.mtl\nv 0 0 0\nv 0 0 2\nv 2 0 0\nf 1 2 3\nusemtl lamp\nv 0 1 0\nv " +
                                 size + " 1 0\nv 0 1 " + size + "\nf 4 5 6");
    };
    CHECK(!needs_default_sky(lit_by("0.5", "20")));
    CHECK(loaded.scene.environment == Environment{});
    CHECK(needs_default_sky(lit_by("0.5", "0.1")));
    Model model = lit_by("0.01", "20");
    CHECK(loaded.scene.environment == builtin_sky());

    const SceneLamp lamp{.intensity = {5, 5, 5}, .position = {0, 2, 0}};
    model.lights = {lamp};
    CHECK_MESSAGE(needs_default_sky(model), "one lamp is a part of the product");
    model.lights = {lamp, lamp};
    CHECK_MESSAGE(!needs_default_sky(model), "several are a rig");
    model.lights = {lamp};
    model.cameras = {{"", {.eye = {0, 1, 9}}}};
    CHECK_MESSAGE(!needs_default_sky(model), "with a camera, the picture was set up");
    model.lights = {};
    CHECK(needs_default_sky(model));
    model.cameras[0].camera.eye = {0.5, 0.5, 0.5};
    CHECK_MESSAGE(!needs_default_sky(model), "a dark room is meant");
}

}  // namespace
}  // namespace equilux::test
