// What the command line does for models: info, sizes, advice on exposure, and old checkpoints.

#include <doctest/doctest.h>

#include "app/common/options.hpp"
#include "engine/session/exposure_warning.hpp"
#include "engine/session/overrides.hpp"
#include "engine/session/scene_options.hpp"
#include "engine/session/session.hpp"
#include "tests/cli/workspace.hpp"

namespace equilux::test {
namespace {

using doctest::Contains;

const std::filesystem::path old_models = source_folder() / "tests/checkpoint/version1_models";

TEST_CASE("info lists what a model holds, and a width alone takes its height from the camera") {
    const Outcome outcome = run(equilux_command({"info", old_models / "posed.gltf", "--size", "1920"}));
    REQUIRE(outcome.code == 0);
    for (const char* part : {"0 'wide': at 0,0,4", "directional, along 0,0,-1, irradiance 3,3,3",
                             "0 'varnish': colour", "clearcoat 1", "triangles    2", "a 1920x960 picture"})
        CHECK_MESSAGE(has(outcome.out, part), outcome.out);
    CHECK(has(run(equilux_command({"info", old_models / "scan.obj", "--size", "1920"})).out,
              "a 1920x1440 picture"));
}

TEST_CASE("an output with no command suggests render, and a sweep takes sizes") {
    CHECK_THROWS_WITH_AS(parse_options({"my chair.glb", "-o", "a.png"}),
                         Contains("equilux render 'my chair.glb' -o a.png"), InputError);
    const Options listed = parse_options({"bench", "--sweep", "32,64", "a.scn"}).value();
    CHECK(listed.sweep_sizes == std::vector{32, 64});
    CHECK(listed.scene == "a.scn");
    const Options bare = parse_options({"bench", "--sweep", "a.scn"}).value();
    CHECK(bare.sweep);
    CHECK(bare.sweep_sizes.empty());
    CHECK(bare.scene == "a.scn");
    CHECK_THROWS_WITH_AS(parse_options({"bench", "--sweep=0"}), Contains("--sweep: found '0'"), InputError);
}

TEST_CASE("SmallptGPU's forms say when there is no GPU for what they ask") {
    const Options options = parse_options({"1", "1", "224", "8", "8", "a.scn"}).value();
    const WorkerInfo gpu{"gpu0", "", DeviceType::Gpu}, cpu{"cpu0", "", DeviceType::Cpu};
    CHECK(resolve_overrides(options, {gpu, cpu}).warnings.empty());
    const Words warnings = resolve_overrides(options, {cpu}).warnings;
    REQUIRE(warnings.size() == 2);
    CHECK(has(warnings[0], "no GPU was found"));
    CHECK(has(warnings[1], "224 is for GPUs, and goes unused"));
}

TEST_CASE("a picture that is all but black or white gets its remedy") {
    const auto warning = [](float radiance, Display display = {}) {
        return exposure_warning({8, 8, 3, std::vector(8 * 8 * 3, radiance)}, display).value_or("");
    };
    CHECK(has(warning(0.18F / 1024), "too dim for this exposure; try --exposure 10 "));
    CHECK(has(warning(0.18F * 1024), "too bright for this exposure"));
    CHECK(has(warning(0.18F * 1024, {.tonemap = Tonemap::Agx}), "--exposure -10 "));
    CHECK(has(warning(0), "no light reaches"));
    for (const std::string& none :
         {warning(0.18F), warning(1), warning(0.18F / 1024, {10}), warning(1e-6F, {.auto_exposure = true})})
        CHECK(none == "");
    CHECK(has(exposure_warning({1, 1, 4, {0, 0, 0, 0}}, {}).value(), "empty"));
}

/// What is said when a copy of the fixture is resumed, after `change` has been made to it.
std::string resumed(const std::string& model, const Words& options,
                    const std::function<void(const Workspace&)>& change) {
    const Workspace here;
    std::filesystem::copy(old_models, here.path());
    change(here);
    Words words{"render",  here / model, "--size", "8x8", "--checkpoint", here / (model + ".ckpt"),
                "--resume"};
    words.insert(words.end(), options.begin(), options.end());
    const Options settings = parse_options(words).value();
    std::string said;
    try {
        const Session::Task task = Session().plan(load_scene_for(settings).scene, settings);
        task.checkpointer->announce(
            {.on_message = [&](MessageKind, const std::string& text) { said += text; }});
    } catch (const InputError& error) {
        said = error.what();
    }
    return said;
}

TEST_CASE("a version 1 checkpoint resumes with a warning, though its model is now read more fully") {
    const auto nothing = [](const Workspace&) {};
    const auto replacing = [](const std::string& file, const std::string& old_text,
                              const std::string& new_text) {
        return [=](const Workspace& here) {
            std::string text = read_file(here / file);
            write_file(here / file, text.replace(text.find(old_text), old_text.size(), new_text));
        };
    };
    for (const std::string& said : {resumed("posed.gltf", {}, nothing), resumed("scan.obj", {}, nothing)}) {
        CHECK_MESSAGE(has(said, "drew this scene differently"), said);
        CHECK(has(said, "at 2 spp"));
    }
    for (const std::string& said :
         {resumed("posed.gltf", {}, replacing("posed.gltf", "\"intensity\": 3", "\"intensity\": 4")),
          resumed("scan.obj", {}, replacing("scan.mtl", "Ns 50", "Ns 51")),
          resumed("scan.obj", {"--up", "z"}, nothing), resumed("scan.obj", {"--fov", "20"}, nothing)})
        CHECK_MESSAGE(has(said, "cannot resume"), said);
}

}  // namespace
}  // namespace equilux::test
