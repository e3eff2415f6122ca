#include <doctest/doctest.h>

#include <numeric>

#include "engine/backends/opencl/device_context.hpp"
#include "engine/base/files.hpp"
#include "engine/device/blocks.hpp"
#include "engine/io/load.hpp"
#include "tests/kernels/builds.hpp"
#include "tests/kernels/stage.hpp"
#include "tests/support/program.hpp"

namespace equilux::test {
namespace {

/// A few spheres are listed and aimed at; more get a BVH.
std::vector<PackedScene> sphere_scenes() {
    std::vector<PackedScene> scenes;
    for (const int lamps : {1, 40}) {
        Scene scene = Stage{.lamp_count = lamps, .crowded = true}.scene({.material = "0  1 1 1", .depth = 3});
        scene.medium.scattering = 0.001F;
        scenes.push_back(pack_scene(scene));
    }
    return scenes;
}

// One launch rather than the whole program, whose warm-up alone would take a minute here.
void render_with(const std::vector<PackedScene>& scenes, const std::vector<Fault>& faults = {}) {
    Build build = native_builds().front();
    build.faults = faults;
    build.as_for_gpu = scenes.front().features.graphs;
    if (build.as_for_gpu) build.device.lanes = 1;
    REQUIRE(build.device.info.name.starts_with("Oclgrind"));
    for (const PackedScene& packed : scenes) {
        DeviceContext session(build.device, build.device.handle);
        session.load_recipe(build.recipe(packed.features));
        session.load_tables(*packed.tables);
        // Two blocks add to the same pixels, from two work-groups.
        const std::array blocks{make_block({5, 3}, {0, 0, 5, 3}, {0, 1}, 0),
                                make_block({5, 3}, {0, 0, 5, 3}, {1, 3}, 0)};
        session.launch(packed.kernel_data_for(5, 3), blocks, {2, 2});
        const LaunchResult result = session.wait();
        CHECK(result.tally.samples == 5 * 3 * 3);
        CHECK(std::reduce(result.sums.begin(), result.sums.end()) > 0);
    }
}

TEST_CASE("inside Oclgrind, as it is" * doctest::skip()) {
    render_with(sphere_scenes());
}

TEST_CASE("inside Oclgrind, with meshes" * doctest::skip()) {
    const Scene scene = load_scene(source_folder() / "scenes/check/everything.scn").scene;
    const PackedScene packed = pack_scene(scene, {.channels = kernel::ALL_CHANNELS});
    REQUIRE((packed.features.textures && packed.features.instances && packed.features.sky_map));
    render_with({packed});
}

TEST_CASE("inside Oclgrind, with pools" * doctest::skip()) {
    const PackedScene packed = pack_scene(load_scene(source_folder() / "scenes/check/graphs.scn").scene);
    REQUIRE((packed.features.graphs && packed.features.bvh()));
    render_with({packed});
}

TEST_CASE("inside Oclgrind, with a stray read" * doctest::skip()) {
    render_with(sphere_scenes(),
                {{"gather(table, index)", "(gather(table, INTEGER(9999)), gather(table, index))"}});
}

/// Runs this program again, for one of the cases above.
std::string findings(const std::string& test_case) {
    const TemporaryFolder folder;
    // Optimising or inlining brings in LLVM intrinsics that Oclgrind cannot interpret.
    const Outcome outcome = run({{"oclgrind", "--check-api", "--data-races", "--build-options",
                                  "-cl-opt-disable -Dalways_inline=noinline", "--log",
                                  folder / "findings.txt", std::filesystem::read_symlink("/proc/self/exe"),
                                  "--no-skip", "--test-case=inside Oclgrind*" + test_case},
                                 {{"XDG_CACHE_HOME", folder.path()}}});
    CHECK_MESSAGE(outcome.code == 0, outcome.out, outcome.err);
    return read_file(folder / "findings.txt").substr(0, 2000);
}

TEST_CASE("Oclgrind finds no bad access, race or misused call in a small render" *
          doctest::skip(under_asan)) {
    CHECK(findings("as it is") == "");
    CHECK(findings("with meshes") == "");
    CHECK(findings("with pools") == "");
    CHECK(findings("stray read").find("Invalid read") != std::string::npos);
}

}  // namespace
}  // namespace equilux::test
