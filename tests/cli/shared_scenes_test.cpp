#include <doctest/doctest.h>

#include "tests/cli/workspace.hpp"

namespace equilux::test {
namespace {

/// `spp` is usually enough. A render that differs is repeated with four times as many, which halves its noise
/// and leaves any bias as it was.
void check_scene(const std::string& name, int spp, const std::string& lighting = "") {
    const Workspace here;
    const std::string stem = shared_folder() / "scenes" / name;
    const std::string reference = stem + (lighting.empty() ? "" : "." + lighting) + ".pfm";
    Outcome verdict;
    for (const int samples : {spp, 4 * spp}) {
        Words arguments{stem + ".scn", "--size", "160x120", "--spp", std::to_string(samples), "-o", "a.pfm"};
        if (!lighting.empty()) arguments.insert(arguments.end(), {"--lighting", lighting});
        const Outcome render = here.render(arguments);
        REQUIRE_MESSAGE(render.code == 0, name, ": ", render.err);
        verdict = run({{"python3", shared_folder() / "tools/images", "compare", here / "a.pfm", reference}});
        if (verdict.code == 0) break;
    }
    CHECK_MESSAGE(verdict.code == 0, reference, ": ", verdict.out, verdict.err);
}

TEST_CASE("SmallptGPU's scenes look as they did") {
    check_scene("classic/caustic", 256);
    check_scene("classic/caustic3", 512);
    check_scene("classic/complex", 32);
    check_scene("classic/cornell", 128);
    check_scene("classic/cornell_large", 64);
    check_scene("classic/simple", 64);
}

TEST_CASE("OCLToys' scenes look as they did") {
    check_scene("ocltoys/caustic", 256);
    check_scene("ocltoys/caustic3", 512);
    check_scene("ocltoys/cornell", 256);
    check_scene("ocltoys/cornell_fog", 4096);
    check_scene("ocltoys/cornell_sss", 512);
    check_scene("ocltoys/simple", 64);
}

TEST_CASE("scenes match a double-precision tracer") {
    check_scene("classic/cornell", 128, "physical");
    check_scene("precision/huge_walls", 1024);
    check_scene("precision/tiny", 64);
}

}  // namespace
}  // namespace equilux::test
