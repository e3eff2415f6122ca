#include <doctest/doctest.h>
#include <stb_image.h>

#include "app/common/options.hpp"
#include "engine/film/denoise.hpp"
#include "engine/options/scene_options.hpp"
#include "tests/io/model_files.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/program.hpp"

namespace equilux::test {
namespace {

using doctest::Approx;
using doctest::Contains;
using Words = std::vector<std::string>;

std::string fixture(const std::string& name) {
    return source_folder() / "scenes/check" / name;
}

Scene scene_from(Words words) {
    words.insert(words.begin(), "render");
    return load_scene_for(parse_options(words).value()).scene;
}

TEST_CASE("options set the camera") {
    const Camera camera = scene_from({fixture("ball.obj"), "--eye", "-.5, 2,+3", "--target", "-1,0,0",
                                      "--fov", "20", "--lens-radius", "0.25", "--focus", "4"})
                              .camera;
    CHECK(camera == Camera{.eye = {-0.5, 2, 3},
                           .target = {-1, 0, 0},
                           .field_of_view = 20,
                           .ray_start = 0,
                           .lens_radius = 0.25,
                           .focus_distance = 4});
    CHECK(scene_from({"--eye", "1,2,3"}).camera.target == builtin_scene().camera.target);
}

TEST_CASE("options set the environment") {
    const auto environment = [](const std::string& text) {
        return scene_from({fixture("ball.obj"), "--environment", text}).environment;
    };
    CHECK(environment("0.5") == Environment{{0.5, 0.5, 0.5}});
    CHECK(environment("1, 2,3") == Environment{{1, 2, 3}});
    CHECK(environment("#FF3300").colour.g == Approx(0.0331).epsilon(1e-4));
    CHECK(environment("none") == Environment{});
    CHECK(scene_from({"--environment", "sky"}).environment == builtin_sky());
    const Environment found = scene_from({"--environment", fixture("sky.hdr"), "--environment-rotation",
                                          "-90", "--environment-strength", "2", "--transparent"})
                                  .environment;
    CHECK(found == Environment{{2, 2, 2}, found.map, -90, true});
    CHECK(found.map->width == 128);
}

TEST_CASE("a wrong option for a model is named, with its cause") {
    for (const auto& refused : std::vector<std::pair<Words, const char*>>{
             {{"--eye", "1,2"}, "--eye: found '1,2', expected three numbers"},
             {{"--target", "1,nan,2"}, "--target: found 'nan'"},
             {{"--eye", "1,1,1", "--target", "1,1,1"}, "the target is at the eye"},
             {{"--fov", "180"}, "--fov: found '180'"},
             {{"--lens-radius", "-1"}, "--lens-radius: found '-1'"},
             {{"--camera", "top"}, "no camera 'top'"},
             {{"--tonemap", "aces"}, "agx or neutral"},
             {{"--environment", "0,5"}, "--environment: found '0,5', expected one number, or three"},
             {{"--environment", "#12345g"}, "six hexadecimal digits"},
             {{"--environment", "blue"}, "sky, none, or a colour"},
             {{"--environment", "gone.hdr"}, "cannot read gone.hdr"},
             {{"--layers", "-o", "a.png"}, "only an .exr file holds layers"},
             {{fixture("tiles.obj"), "-o", fixture("./tiles.png")}, "would be overwritten"},
             {{"--environment", fixture("sky.hdr"), "--report", fixture("sky.hdr")},
              "would be overwritten"}}) {
        CHECK(message_of([&] { scene_from(refused.first); }) == Contains(refused.second));
    }
}

/// A red ball that fills the middle of a small picture.
struct BallRender : ModelFiles {
    Outcome render(const Words& more) const {
        put("a.scn", "camera 0 0 5 0 0 0\nenvironment sky\nmesh \"" + fixture("ball.obj") +
                         "\" colour 0.5 0 0 specular 0");
        Command command =
            equilux_command({"render", "a.scn", "--size", "96x96", "--spp", "4", "--devices", "cpu"});
        command.words.insert(command.words.end(), more.begin(), more.end());
        command.folder = folder.path();
        return run(command);
    }

    bool has_channel(const std::string& file, const std::string& name) const {
        return read_file(folder / file).find(name + '\0') != std::string::npos;
    }
};

TEST_CASE_FIXTURE(BallRender, "a transparent background reaches the PNG, and layers the EXR") {
    REQUIRE(render({"--transparent", "--layers", "-o", "a.png", "-o", "a.exr"}).code == 0);
    CHECK(has_channel("a.exr", "normal.Z"));
    int width = 0, height = 0, channels = 0;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> bytes(
        stbi_load((folder / "a.png").c_str(), &width, &height, &channels, 0), stbi_image_free);
    REQUIRE(channels == 4);
    const Texel* texels = reinterpret_cast<const Texel*>(bytes.get());
    CHECK(texels[0] == Texel{0, 0, 0, 0});
    const Texel middle = texels[height / 2 * width + width / 2];
    CHECK(middle[0] > 50);
    CHECK(middle == Texel{middle[0], 0, 0, 255});
}

TEST_CASE_FIXTURE(BallRender,
                  "denoising brings a render closer to the converged one, or says how to get it") {
    const Outcome outcome =
        render({"--transparent", "--denoise", "-o", "denoised.pfm", "-o", "denoised.exr"});
    if (!missing_denoiser().empty()) {
        CHECK(outcome.code == 2);
        CHECK(outcome.err.find("scripts/install-denoiser") != std::string::npos);
        return;
    }
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    CHECK(!has_channel("denoised.exr", "normal.Z"));
    REQUIRE(render({"--transparent", "--layers", "-o", "noisy.pfm", "-o", "a.exr"}).code == 0);
    REQUIRE(render({"--transparent", "--layers", "-o", "clean.pfm", "-o", "a.exr", "--spp", "128"}).code ==
            0);
    const auto error_of = [clean = read_pfm(folder / "clean.pfm")](const Image& image) {
        double sum = 0;
        for (std::size_t i = 0; i < clean.values.size(); ++i)
            sum += std::abs(image.values[i] - clean.values[i]);
        return sum;
    };
    CHECK(error_of(read_pfm(folder / "denoised.pfm")) < 0.8 * error_of(read_pfm(folder / "noisy.pfm")));
}

}  // namespace
}  // namespace equilux::test
