#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <set>

#include "engine/diagnostics/device_check.hpp"
#include "engine/graph/compiler.hpp"
#include "engine/host_kernels/host_launch.hpp"
#include "tests/kernels/builds.hpp"

namespace equilux::test {
namespace {

TEST_CASE("a thread that has run the built-in fast kernel keeps its denormals for the exact one") {
    std::array<kernel::uint, kernel::TALLY_BYTES / sizeof(kernel::uint)> tally{};
    std::array<kernel::uint, 2> paused_jobs{};
    run_fast_kernel({.results = tally.data(), .paused_jobs = paused_jobs.data()}, 0);
    const volatile float least_normal = std::numeric_limits<float>::min();
    const volatile float denormal = least_normal / 2;
    CHECK(denormal * 2 == std::numeric_limits<float>::min());
}

TEST_CASE("the scenes that exactness is checked on use every feature of the kernels") {
    const std::map<std::string, Scene> scenes = check_scenes();
    const Features everything = checked_features(scenes.at("everything"));
    const Features spheres = checked_features(scenes.at("spheres")),
                   graphs = checked_features(scenes.at("graphs")), plain;
    // A new feature fails here until one of scenes/check uses it.
#define CHECK_USED(member, ...)                                                           \
    CHECK_MESSAGE((everything.member != plain.member || spheres.member != plain.member || \
                   graphs.member != plain.member),                                        \
                  #member);
    KERNEL_FEATURES(CHECK_USED, CHECK_USED)
#undef CHECK_USED
}

TEST_CASE("they use every node too") {
    const Scene scene = check_scenes().at("graphs");
    std::set<const NodeType*> used;
    for (const ShaderGraph* graph : graphs_of(scene)) {
        for (const GraphNode& node : graph->nodes) used.insert(node.type);
    }
    for (const NodeType* type : public_node_types()) CHECK_MESSAGE(used.contains(type), type->name);
}

TEST_CASE("exact builds for a CPU, for a GPU and for the host give the same bits") {
    for (const auto& [name, scene] : check_scenes()) {
        const std::vector<float> expected = render_check(native_cpu(), scene, true).image.values;
        REQUIRE(std::ranges::count(expected, 0.0F) < std::ssize(expected) * 2 / 3);
        for (Build build : all_builds()) {
            if (build.as_for_gpu) build.device.info.type = DeviceType::Gpu;
            const Picture picture = render_check(build.device, scene, true);
            const std::string where =
                name + " on " + build.name + ' ' + picture.report.status.workers[0].reason;
            CHECK_MESSAGE((picture.image.values == expected), where);
        }
    }
}

}  // namespace
}  // namespace equilux::test
