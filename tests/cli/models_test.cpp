// What the command line does for models: info, sizes, advice on exposure, and old checkpoints.

#include <doctest/doctest.h>

#include "app/common/options.hpp"
#include "engine/options/overrides.hpp"
#include "engine/options/scene_options.hpp"
#include "engine/outputs/output_files.hpp"
#include "engine/session/checkpointer.hpp"
#include "tests/checkpoint/resealed.hpp"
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

TEST_CASE("info counts a graph's images and its light") {
    const std::string out = run(equilux_command({"info", source_folder() / "scenes/check/graphs.scn"})).out;
    for (const char* part : {"0: a shader graph", "glowing material 2", "textures     3"})
        CHECK_MESSAGE(has(out, part), out);
}

TEST_CASE("info counts curves, points and voxels, and describes the fog") {
    const Workspace folder;
    std::filesystem::copy(source_folder() / "tests/io/exported/puff.vdb", folder.path());
    write_file(folder / "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3\n");
    write_file(folder / "a.scn",
               "volume puff.vdb\ncurves a.obj radius 1\npoints a.obj radius 1\nmedium 1 anisotropy 0.5");
    const std::string out = run(equilux_command({"info", folder / "a.scn"})).out;
    for (const char* part : {"curves       2 segments", "points       3", "0 'density': 2048 voxels",
                             "density 1, ", "anisotropy 0.5"})
        CHECK_MESSAGE(has(out, part), out);
}

TEST_CASE("--medium changes the density of the scene's fog, and fog that hides the sky gets a warning") {
    const Workspace folder;
    write_file(folder / "a.scn", glow_scene + "medium 1 anisotropy 0.5");
    const auto load = [&](const char* density, const char* sky) {
        return load_scene_for(parse_options({"render", folder / "a.scn", "--medium", density, "--environment",
                                             sky, "-o", "a.png"})
                                  .value());
    };
    CHECK(load("3", "none").scene.atmosphere == MeshMaterial{.medium = 3, .medium_anisotropy = 0.5F});
    CHECK(load("3", "none").warnings.empty());
    CHECK(has(load("3", "1").warnings.at(0), "the fog has no end"));
    CHECK(!load("0", "1").scene.atmosphere);
}

TEST_CASE("a .vdb renders by itself, and a damaged one gives exit 2 and its cause") {
    const Workspace folder;
    const std::string puff = read_file(source_folder() / "tests/io/exported/puff.vdb");
    const auto render = [&](const std::string& bytes) {
        write_file(folder / "a.vdb", bytes);
        return folder.render({"a.vdb", "--devices", "native", "--environment", "1", "-o", "a.pfm"});
    };
    CHECK(render(puff).code == 0);
    const Outcome cut = render(puff.substr(0, 5000));
    CHECK(cut.code == 2);
    CHECK(has(cut.err, "a.vdb: damaged OpenVDB file: grid 'density': the file ends before the grid does"));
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

/// What is said when the checkpoint beside a scene is resumed.
std::string resumed(const Workspace& here, const std::string& scene, const Words& options = {}) {
    Command command =
        equilux_command({"render", here / scene, "--size", "8x8", "--spp", "4", "--devices", "native",
                         "--checkpoint", here / (scene + ".ckpt"), "--resume", "-o", here / "a.pfm"});
    command.words.insert(command.words.end(), options.begin(), options.end());
    return run(command).err;
}

/// Its samples are kept, and so is a copy of it. From then on it is as strict as any other.
void check_migration(const Workspace& here, const std::string& scene) {
    CAPTURE(scene);
    for (const Words& other :
         {Words{"--seed", "1"}, {"--lighting", "classic"}, {"--environment", "studio"}, {"--exact"}})
        CHECK(has(resumed(here, scene, other), "cannot resume"));
    const std::string stored = read_file(here / (scene + ".ckpt")), said = resumed(here, scene);
    CHECK_MESSAGE(has(said, "at 2 spp"), said);
    CHECK(has(said, "cannot be told from a change of your own"));
    CHECK(read_file(here / (scene + ".ckpt.old")) == stored);
    CHECK(!has(resumed(here, scene), "earlier release"));
    CHECK(has(resumed(here, scene, {"--fov", "20"}), "cannot resume"));
}

TEST_CASE("a checkpoint from 0.1 resumes, and is copied, though its model is now read more fully") {
    const Workspace here;
    std::filesystem::copy(old_models, here.path());
    for (const char* model : {"posed.gltf", "scan.obj"}) check_migration(here, model);
}

TEST_CASE("only another release excuses a change in what Blender gives, since it may have read other files") {
    const auto is_excused = [](const char* file, const char* release) {
        Scene scene;
        scene.models.push_back({.model = std::make_shared<Model>(Model{.path = file})});
        const CheckpointHeader saved{.version = 3, .sources{1, 2}, .release = release};
        return may_be_read_differently("meshes", saved, scene, {}, saved.sources);
    };
    const std::string said = run(equilux_command({"--version"})).out;
    const std::size_t start = said.find(' ') + 1;
    const std::string release = said.substr(start, said.find_first_of(" \n", start) - start);
    CHECK(is_excused("shot.glb", release.c_str()));
    CHECK(is_excused("shot.blend", "0.0.1"));
    CHECK_FALSE(is_excused("shot.blend", release.c_str()));
}

TEST_CASE("a checkpoint is recognised by its files and options when a reader changes") {
    const Workspace here;
    std::filesystem::copy(old_models, here.path());
    std::filesystem::remove(here / "scan.obj.ckpt");
    REQUIRE(!has(resumed(here, "scan.obj"), "resuming"));
    // As another reader would have left it.
    std::string bytes = read_file(here / "scan.obj.ckpt");
    for (const std::string part : {"meshes", "camera"}) bytes.at(bytes.find(part) + part.size()) ^= 1;
    write_file(here / "scan.obj.ckpt", resealed(bytes));
    CHECK(has(resumed(here, "scan.obj", {"--up", "z"}), "cannot resume"));
    const std::string library = read_file(here / "scan.mtl");
    write_file(here / "scan.mtl", library + "Ns 51\n");
    CHECK(has(resumed(here, "scan.obj"), "cannot resume"));
    write_file(here / "scan.mtl", library);
    const std::string said = resumed(here, "scan.obj");
    CHECK_MESSAGE(has(said, "which read this scene differently. It differs in its camera, meshes, so"), said);
    CHECK(has(said, "at 4 spp"));
    CHECK(read_file(here / "scan.obj.ckpt.old") == resealed(bytes));
}

/// The least and the most of each channel in a .scn file's picture.
std::array<Rgb, 2> range_of_picture(const Workspace& here, const std::string& scene,
                                    const Words& options = {}) {
    write_file(here / "a.scn", scene);
    Command command =
        equilux_command({"render", here / "a.scn", "--size", "8x8", "--spp", "16", "-o", here / "a.pfm"});
    command.words.insert(command.words.end(), options.begin(), options.end());
    const Outcome outcome = run(command);
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    const std::vector<float> values = read_pfm(here / "a.pfm").values;
    std::array<Rgb, 2> range{Rgb{1e9, 1e9, 1e9}, Rgb{}};
    for (std::size_t i = 0; i < values.size(); ++i) {
        float Rgb::* const channel = std::array{&Rgb::r, &Rgb::g, &Rgb::b}[i % 3];
        const float value = std::round(1000 * values[i]) / 1000;
        range[0].*channel = std::min(range[0].*channel, value);
        range[1].*channel = std::max(range[1].*channel, value);
    }
    return range;
}

TEST_CASE("clipping planes are flat, each side of a doubled face has its own material, and a mirror agrees") {
    const Workspace here;
    write_file(here / "a.mtl",
               "newmtl red\nKd 0 0 0\nKs 0 0 0\nKe 1 0 0\nnewmtl green\nKd 0 0 0\nKs 0 0 0\nKe 0 1 0\n");
    write_file(here / "a.obj",
               "mtllib a.mtl\nv -90 -90 0.3\nv 90 -90 -0.2\nv 0 90 -0.05\nusemtl red\nf 2 1 3\nusemtl "
               "green\nf 1 2 3\n");
    const std::string wall = "fov 90\nlighting physical\nenvironment colour 0 0 1\nmesh a.obj\n";
    const std::string front = "camera 0 0 2 0 0 0\n" + wall;
    constexpr Rgb red{1, 0, 0}, green{0, 1, 0}, blue{0, 0, 1};
    const auto all = [](Rgb colour) { return std::array{colour, colour}; };
    CHECK(range_of_picture(here, front) == all(green));
    CHECK(range_of_picture(here, "camera 0 0 -2 0 0 0\n" + wall) == all(red));
    CHECK(range_of_picture(here, "camera 0 0 1 0 0 2\n" + wall + "sphere 1000 0 0 1001.5 0 0 0 1 1 1 1\n") ==
          all(green));
    CHECK(range_of_picture(here, front + "clip 1.9 2.1\n") == all(green));
    CHECK(range_of_picture(here, front + "clip 2.1\n") == all(blue));
    CHECK(range_of_picture(here, front + "clip 0 1.9\n") == all(blue));
    CHECK(range_of_picture(here, front + "clip 2.1\n", {"--eye", "0,0,1"}) == all(green));
    const std::string sphere =
        "camera 0 0 2 0 0 0\nenvironment colour 0 0 1\nlighting physical\nsphere 1000 0 0 -1000 1 0 0 0 0 0 "
        "0\n";
    CHECK(range_of_picture(here, sphere + "clip 0 2.1\n") == all(red));
    CHECK(range_of_picture(here, sphere + "clip 0 1.9\n") == all(blue));
}

TEST_CASE("a checkpoint from 0.2 resumes, and is copied, where a reader has been mended since") {
    const Workspace here;
    std::filesystem::copy(source_folder() / "tests/checkpoint/version2_models", here.path());
    for (const char* name : {"rig.fbx", "rig.png", "rig.glb", "post.dae", "post.3mf"})
        std::filesystem::copy(source_folder() / "tests/io/exported" / name, here.path());
    CHECK(has(resumed(here, "rig.glb", {"--fov", "20"}), "cannot resume"));
    for (const char* model : {"rig.fbx", "rig.glb", "doubled.obj", "glowing.obj", "units.scn"})
        check_migration(here, model);
}

}  // namespace
}  // namespace equilux::test
