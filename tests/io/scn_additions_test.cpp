#include <doctest/doctest.h>

#include "engine/film/image_file.hpp"
#include "engine/io/panorama/panorama.hpp"
#include "engine/io/scn/scn_writer.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/material_parameters.hpp"
#include "tests/io/model_files.hpp"

namespace equilux::test {
namespace {

using doctest::Contains;

const std::string sloping_triangle = "v 0 0 0\nv 4 0 0\nv 0 1 -2\nf 1 2 3\n";

/// Two texels: (1, 0.5, 0) and (4, 4, 4).
const std::string radiance_file = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" +
                                  bytes_of<std::uint8_t>({128, 64, 0, 129, 128, 128, 128, 131});

struct PanoramaFiles : ModelFiles {
    Environment panorama(const std::string& content) {
        put("sky.hdr", content);
        return load_environment(folder / "sky.hdr", loaded.warnings);
    }

    std::string exr(const Image& image) const {
        write_image(folder / "a.exr", image);
        return read_file(folder / "a.exr");
    }
};

TEST_CASE_FIXTURE(ModelFiles, "a model with no camera or light is framed under the sky") {
    for (const double aspect : {0.2, 1.0, 5.0}) {
        const Bounds bounds = model_bounds(load("a.obj", sloping_triangle, {.aspect = aspect}));
        const Camera& camera = loaded.scene.camera;
        const Vec3 forward = unit(camera.target - camera.eye);
        const Vec3 right = unit(cross(forward, camera.up));
        double furthest = 0;
        for (const Vec3 corner : bounds.corners()) {
            const Vec3 offset = corner - camera.eye;
            const double half_height = dot(offset, forward) * camera.view_height() / 2;
            REQUIRE(half_height > 0);
            furthest = std::max({furthest, std::abs(dot(offset, right)) / aspect / half_height,
                                 std::abs(dot(offset, cross(right, forward))) / half_height});
        }
        CHECK(furthest > 0.9);
        CHECK(furthest < 1);
    }
    CHECK(loaded.scene.environment == builtin_sky());
    load("a.scn", "mesh a.obj");
    CHECK(loaded.scene.environment == builtin_sky());
}

TEST_CASE_FIXTURE(ModelFiles, "a room is seen through its open side, and a closed box from a corner") {
    const std::string room =
        "v 0 0 0\nv 3 0 0\nv 0 2 0\nv 3 2 0\nv 0 0 5\nv 3 0 5\nv 0 2 5\nv 3 2 5\n"
        "f 1 2 4 3\nf 5 6 8 7\nf 2 4 8 6\n";
    const auto view = [&](const std::string& text) {
        load("a.obj", text);
        return unit(loaded.scene.camera.target - loaded.scene.camera.eye);
    };
    CHECK(close_to(view(room), {1, 0, 0}));
    CHECK(close_to(view(room + "f 1 3 7 5"), view(sloping_triangle)));
}

TEST_CASE_FIXTURE(ModelFiles, "the added lines are read, and are saved as they were read") {
    put("parts/a \"b\" #1.obj", sloping_triangle);
    put("sky.hdr", radiance_file);
    load("a.scn", R"(camera 0 0 9 0 0 0
        up 1 0 0
        fov 20
        near 0
        lens 0.5 7
        shift 0.25 -0.5
        background transparent
        environment file sky.hdr rotate 90 colour 1 2 3
        mesh "parts\a ""b"" #1.obj" translate 1 2 3 rotate 0 0 90 scale 2 metallic 1 colour 1 0.5 0
        mesh "parts/a ""b"" #1.obj" scale 1 -1 1
        clip 1 20
        sphere 1 0 0 0 0 0 0 1 1 1 0)");
    const Scene first = loaded.scene;
    CHECK(first.camera == Camera{.eye = {0, 0, 9},
                                 .target = {},
                                 .up = {1, 0, 0},
                                 .field_of_view = 20,
                                 .ray_start = 0,
                                 .lens_radius = 0.5,
                                 .focus_distance = 7,
                                 .shift_x = 0.25,
                                 .shift_y = -0.5,
                                 .clipping{1, 20}});
    CHECK(first.environment == Environment{{1, 2, 3}, first.environment.map, 90, true});
    CHECK(first.models.at(0).model == first.models.at(1).model);
    CHECK(close_to(first.models[0].placement.transform().point({1, 0, 0}), {1, 4, 3}));
    CHECK(first.models[0].material == MeshMaterial{.colour = {1, 0.5, 0}, .metallic = 1});
    CHECK(!first.models[1].material);

    load("parts/saved.scn", to_scn(first, folder / "parts"));
    Scene second = loaded.scene;
    CHECK(std::filesystem::equivalent(second.environment.map->path, folder / "sky.hdr"));
    second.environment.map = first.environment.map;
    for (PlacedModel& placed : second.models) placed.model = first.models[0].model;
    CHECK(second == first);
}

TEST_CASE_FIXTURE(ModelFiles, "every material parameter is saved and read back, and refuses a bad value") {
    put("a.obj", sloping_triangle);
    load("a.scn", "mesh a.obj sheen-color 1 0.5 0 solid no opacity 0.5");
    CHECK(loaded.scene.models.at(0).material ==
          MeshMaterial{
              .solid = false, .alpha_mode = AlphaMode::Blend, .opacity = 0.5, .sheen_colour = {1, 0.5, 0}});
    for (const MaterialParameter& parameter : material_parameters()) {
        CAPTURE(parameter.name);
        MeshMaterial material;
        CHECK_THROWS_AS(parameter.set(material, std::vector{-1e20F}), InputError);
        CHECK_THROWS_AS(parameter.set(material, std::vector{1.0F, 1.0F}), InputError);
        CHECK(material == MeshMaterial{});
        const double other =
            parameter.get(material)[0] == 1 ? parameter.least : std::min(parameter.most, 1.0);
        parameter.set(material, std::vector{static_cast<float>(other)});
        CHECK(material != MeshMaterial{});
        loaded.scene.models[0].material = material;
        load("a.scn", to_scn(loaded.scene));
        CHECK(loaded.scene.models.at(0).material == material);
    }
}

TEST_CASE_FIXTURE(ModelFiles, "a mesh or a sky is lit physically, unless it joins a classic lamp") {
    put("a.obj", sloping_triangle);
    const auto lighting = [&](const std::string& text) {
        put("a.scn", "camera 0 0 9 0 0 0\n" + text);
        const Scene scene = load_scene(folder / "a.scn").scene;
        CHECK(read_text(to_scn(scene)).scene.lighting == scene.lighting);
        return scene.lighting;
    };
    CHECK(lighting("mesh a.obj") == Lighting::Physical);
    CHECK(lighting("environment sky\nsphere 1 0 0 0 0 0 0 1 1 1 0") == Lighting::Physical);
    CHECK(lighting("mesh a.obj\nsphere 1 0 0 0 9 9 9 0 0 0 0") == Lighting::Classic);
    CHECK(lighting("mesh a.obj\nlighting classic") == Lighting::Classic);
}

TEST_CASE_FIXTURE(ModelFiles, "a model saved in the dark stays in the dark") {
    load("a.obj", sloping_triangle, {.environment = Environment{}});
    load("a.scn", to_scn(loaded.scene));
    CHECK(loaded.scene.environment == Environment{});
}

TEST_CASE_FIXTURE(ModelFiles, "mistakes in the added lines are named") {
    put("a.obj", sloping_triangle);
    for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
             {"mesh gone.obj", "a.scn:1:6: cannot find the file"},
             {"mesh a.scn", "ends in .glb, .gltf, .obj, .stl"},
             {"mesh \"a.obj", "closing quote"},
             {"mesh my a.obj", "needs double quotes"},
             {"mesh a.obj scale 0", "not zero"},
             {"mesh a.obj scale 1 scale 2", "only once"},
             {"mesh a.obj roughness 2", "from 0 to 1"},
             {"mesh a.obj scale 1e15", "further than the limit"},
             {"environment blue", "sky, file, graph or colour"},
             {"environment file a.obj", "expected a Radiance"},
             {"background none", "transparent or opaque"},
             {"fov 180", "179.999"},
             {"camera 0 0 0 1 0 0\nup 2 0 0", "along the view"}}) {
        CHECK(refusal_of("a.scn", text) == Contains(message));
    }
}

TEST_CASE_FIXTURE(ModelFiles, "the camera that frames an enormous mesh can be saved and read back") {
    put("a.obj", sloping_triangle);
    load("a.scn", "mesh a.obj scale 2e14\nfov 1");
    const Camera framed = loaded.scene.camera;
    load("b.scn", to_scn(loaded.scene));
    CHECK(loaded.scene.camera == framed);
}

TEST_CASE_FIXTURE(PanoramaFiles, "panoramas are read top row first, from either format") {
    CHECK(panorama(radiance_file).map->texels == decltype(EnvironmentMap::texels){{1, 0.5, 0}, {4, 4, 4}});
    CHECK(warnings() == "");
    const Image image{1, 2, 3, {1e6, -0.01F, 0, 1, NAN, 3}};
    CHECK(panorama(exr(image)).map->texels == decltype(EnvironmentMap::texels){{1, 0, 3}, {1e6, 0, 0}});
    CHECK(warnings() == Contains("NaN"));
    CHECK(warnings() == Contains("2:1"));
}

TEST_CASE_FIXTURE(PanoramaFiles, "a panorama that is cut short or too large is refused") {
    const std::string header = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n";
    const std::string run_length_file =
        header + "-Y 1 +X 8\n" + bytes_of<std::uint8_t>({2, 2, 0, 8, 136, 9, 136, 9, 136, 9, 136, 129});
    for (const std::string& whole : {radiance_file, run_length_file, exr({2, 1, 3, {1, 2, 3, 4, 5, 6}})}) {
        CHECK_NOTHROW(panorama(whole));
        for (std::size_t size = 4; size < whole.size(); size += 3) {
            CHECK(message_of([&] { panorama(whole.substr(0, size)); }) == Contains("truncated"));
        }
    }
    CHECK(message_of([&] { panorama(header + "-Y 20000 +X 4000\n...."); }) ==
          Contains("the limit is 32768x16384"));
}

}  // namespace
}  // namespace equilux::test
