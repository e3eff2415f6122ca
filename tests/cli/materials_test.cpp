// Any material on any shape, and the stack of media, against answers that can be worked out.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "engine/io/load.hpp"
#include "engine/io/scn/scn_writer.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {
namespace {

struct Shapes : Workspace {
    Shapes() {
        for (const char* name : {"box.obj", "quad.obj"})
            std::filesystem::copy(source_folder() / "scenes/check" / name, path());
        write_file(*this / "west-east.pgm", "P5 4 1 255\n" + std::string{0, 0, '\xff', '\xff'});
        write_file(*this / "north-south.pgm", "P5 1 4 255\n" + std::string{'\xff', '\xff', 0, 0});
        write_file(*this / "half.pgm", "P5 1 1 255\n\x80");
    }

    /// Along a thin beam, in a scene of these lines.
    double radiance(const std::string& lines, const std::string& camera = "0 0 5 0 0 0") const {
        write_file(*this / "a.scn",
                   fmt::format("camera {}\nfov 0.01\nnear 0\nmaxdepth 30\n{}\n", camera, lines));
        const Outcome outcome = run(equilux_command({"render", *this / "a.scn", "--size", "8x8", "--spp",
                                                     "1024", "--devices", "native", "-o", *this / "a.pfm"}));
        REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
        return mean_of(read_pfm(*this / "a.pfm"));
    }
};

doctest::Approx within_a_percent(double value) {
    return doctest::Approx(value).epsilon(0.01).scale(0.01);
}

const std::string white_sky = "environment colour 1 1 1\n", no_sky = "environment colour 0 0 0\n",
                  black = " colour 0 0 0 specular 0",
                  clear = " colour 1 1 1 transmission 1 roughness 0 index 1";

TEST_CASE_FIXTURE(Shapes, "a texture wraps around a sphere, under a clear coat") {
    const auto seen = [&](const std::string& options, const std::string& eye) {
        return radiance(white_sky + "sphere 1 0 0 0 specular 0 " + options, eye + " 0 0 0");
    };
    CHECK(seen("colour_texture west-east.pgm", "5 0 0") == within_a_percent(1));
    CHECK(seen("colour_texture west-east.pgm", "-5 0 0") == within_a_percent(0));
    CHECK(seen("colour_texture north-south.pgm", "0 4 4") == within_a_percent(1));
    CHECK(seen("colour_texture north-south.pgm", "0 -4 4") == within_a_percent(0));
    CHECK(seen("colour 0.5 0.5 0.5 colour_texture west-east.pgm", "5 0 0") == within_a_percent(0.5));
    CHECK(seen("colour_texture west-east.pgm clearcoat 1", "-5 0 0") == within_a_percent(0.04));
    CHECK(seen("colour_texture west-east.pgm clearcoat 1", "5 0 0") == within_a_percent(1));
}

TEST_CASE_FIXTURE(Shapes, "both sides of a sphere have its opacity, and solid glass its absorption") {
    CHECK(radiance(white_sky + "sphere 1 0 0 0 opacity_texture half.pgm" + black) ==
          within_a_percent(std::pow(127.0 / 255, 2)));
    CHECK(radiance(white_sky + "sphere 1 0 0 0 camera_visible no" + black) == within_a_percent(1));
    CHECK(radiance(white_sky + "sphere 1 0 0 0 attenuation_colour 0.5 0.5 0.5 attenuation_distance 1" +
                   clear) == within_a_percent(0.25));
}

TEST_CASE_FIXTURE(Shapes, "a sphere whose texture glows lights a floor by its form factor") {
    const std::string floor = no_sky + "mesh quad.obj scale 0.01 colour 1 1 1 specular 0\n",
                      view = "1 1 0 0 0 0";
    CHECK(radiance(floor + "sphere 1 0 2 0 emission 4 4 4" + black, view) == within_a_percent(1));
    CHECK(radiance(floor + "sphere 1 0 2 0 emission 4 4 4 emission_texture west-east.pgm" + black, view) ==
          within_a_percent(0.5));
    // What the near side lets through comes from the far one.
    CHECK(radiance(floor + "sphere 1 0 2 0 emission 4 4 4 opacity 0.5" + black, view) ==
          within_a_percent(0.75));
}

TEST_CASE_FIXTURE(Shapes, "a mesh takes each of the classic kinds") {
    const auto seen = [&](const std::string& options) {
        return radiance(no_sky + "mesh quad.obj rotate 90 0 0 colour 0.8 0.8 0.8 " + options +
                        "\nsphere 1000 0 0 -1000.1 1 1 1 0 0 0 0\nsphere 1000 0 0 1006 0.1 0.1 0.1 0 0 0 0");
    };
    CHECK(seen("kind mirror") == within_a_percent(0.08));
    const double form_factor = std::pow(1000.0 / 1006, 2);
    CHECK(seen("kind matte") == within_a_percent(0.08 * form_factor));
    CHECK(seen("kind glossy roughness 0.1") == within_a_percent(0.08));
    CHECK(seen("kind glass") == within_a_percent(0.8 * (0.96 + 0.04 * 0.1)));
    CHECK(seen("kind translucent_matte transmission 0.25") ==
          within_a_percent(0.8 * (0.25 + 0.075 * form_factor)));
    CHECK(seen("kind translucent_glossy roughness 0.1 transmission 0.25") ==
          within_a_percent(0.8 * 0.25 + 0.75 * 0.1));
    CHECK(radiance(white_sky + "mesh box.obj kind glass index 1 colour 1 1 1 attenuation_colour 0.5 0.5 0.5 "
                               "attenuation_distance 1") == within_a_percent(0.25));
}

TEST_CASE_FIXTURE(Shapes, "glass displaces fog and a sphere's filling, which go on behind it") {
    const std::string lamp = no_sky + "sphere 1 0 0 -5 1 1 1 0 0 0 0\n", box = "mesh box.obj" + clear + "\n";
    CHECK(radiance("defaultsigmaa 0.1\n" + lamp) == within_a_percent(std::exp(-0.9)));
    CHECK(radiance("defaultsigmaa 0.1\n" + lamp + box) == within_a_percent(std::exp(-0.7)));
    const std::string cloud = "sphere 3 0 0 0 0 0 0 2 1 1 1 1 0 0.1\n";
    CHECK(radiance(lamp + cloud + box) == within_a_percent(std::exp(-0.4)));
    // As in OCLToys, a way out of any sphere is back into the scene's fog.
    CHECK(radiance(lamp + cloud + "sphere 1 0 0 0 0 0 0 2 1 1 1 1 0 0\n") ==
          within_a_percent(std::exp(-0.2)));
}

TEST_CASE_FIXTURE(Shapes, "a lamp in a mirror is dimmed by the fog before it, and not by what lies beyond") {
    const std::string scene =
        no_sky +
        "mesh quad.obj kind mirror colour 1 1 1\nlamp disc at -3 4 0 towards 0 0 0 radius 1 intensity 1";
    CHECK(radiance("defaultsigmaa 0.1\n" + scene, "3 4 0 0 0 0") ==
          within_a_percent(std::exp(-1) / std::numbers::pi));
}

TEST_CASE_FIXTURE(
    Shapes, "a sphere's options are saved as they were read, and shared by the spheres that repeat them") {
    const std::string options =
        " roughness 0.25 opacity_texture half.pgm colour_texture half.pgm kind glossy\n";
    write_file(*this / "a.scn", "camera 0 0 5 0 0 0\nsphere 1 0 0 0" + options + "sphere 1 2 0 0" + options +
                                    "sphere 1 4 0 0 roughness 0.5");
    const Scene scene = load_scene(*this / "a.scn").scene;
    CHECK(scene.lighting == Lighting::Physical);
    CHECK(scene.spheres[0].surface == scene.spheres[1].surface);
    CHECK(source_files(scene) == std::vector{*this / "half.pgm"});
    write_file(*this / "b.scn", to_scn(scene, path()));
    const Scene again = load_scene(*this / "b.scn").scene;
    CHECK(to_scn(again) == to_scn(scene));
    CHECK(again.spheres[0].surface->materials[0].alpha_mode == AlphaMode::Blend);
    CHECK(again.spheres[2].surface->materials[0] == MeshMaterial{});
    write_file(*this / "a.scn", "camera 0 0 5 0 0 0\nsphere 1 0 0 0 paint_texture half.pgm");
    CHECK_THROWS_WITH(load_scene(*this / "a.scn"),
                      doctest::Contains("a.scn:2:16: found 'paint', expected a material's map"));
}

}  // namespace
}  // namespace equilux::test
