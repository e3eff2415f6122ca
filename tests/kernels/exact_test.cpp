#include <doctest/doctest.h>

#include <algorithm>

#include "engine/native/host_tracer.hpp"
#include "engine/opencl/runtime/blocks.hpp"
#include "engine/opencl/runtime/device_context.hpp"
#include "engine/opencl/verify/tally.hpp"
#include "engine/session/check_scenes.hpp"
#include "tests/kernels/builds.hpp"

namespace equilux::test {
namespace {

constexpr std::uint32_t spp = 8;

using Sums = std::vector<std::uint64_t>;

kernel::Block tile_of(SampleRange samples) {
    return make_block({tile_side, tile_side}, {0, 0, tile_side, tile_side}, samples, 7);
}

Sums on_host(const PackedScene& scene) {
    Sums sums(scene.features.channels * std::size_t{tile_pixels});
    for (std::uint32_t sample = 0; sample < spp; ++sample) {
        for (int place = 0; place < tile_pixels; ++place) {
            const HostSample found = trace_on_host(scene, scene.data, tile_of({sample, sample + 1}),
                                                   place % tile_side, place / tile_side);
            for (int channel = 0; channel < scene.features.channels; ++channel)
                sums[channel * tile_pixels + place] += found.values[channel];
        }
    }
    return sums;
}

Sums on_device(const Build& build, const PackedScene& scene) {
    DeviceContext context(build.device, build.device.handle);
    context.load_program(build.recipe(scene.features));
    context.load_tables(*scene.tables);
    const int work_group = build.device.info.type == DeviceType::Gpu ? 64 : 1;
    context.launch(scene.data, std::array{tile_of({0, spp})}, {work_group, 2});
    const LaunchResult result = context.wait();
    check_tally(result);
    return {result.sums.begin(), result.sums.end()};
}

std::size_t differences(const Sums& a, const Sums& b) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < a.size(); ++i) count += a[i] == b.at(i) ? 0 : 1;
    return count;
}

void check_same_everywhere(const PackedScene& scene) {
    const Sums expected = on_host(scene);
    CHECK(std::count(expected.begin(), expected.begin() + tile_pixels, 0) < tile_pixels / 2);
    for (Build build : all_builds()) {
        CAPTURE(build.name);
        build.exact = true;
        CHECK(differences(on_device(build, scene), expected) == 0);
    }
}

PackedScene packed(const char* name) {
    const Scene scene = check_scenes().at(name);
    return pack_scene(scene, {.layers = true});
}

TEST_CASE("the scenes that exactness is checked on use every feature of the kernels") {
    const Features everything = packed("everything").features, spheres = packed("spheres").features;
    const Features plain;
    // A new feature fails here until one of the scenes uses it.
#define CHECK_USED(member, ...) \
    CHECK_MESSAGE((everything.member != plain.member || spheres.member != plain.member), #member);
    KERNEL_FEATURES(CHECK_USED, CHECK_USED)
#undef CHECK_USED
}

TEST_CASE("exact builds for a CPU, for a GPU and for the host give the same bits") {
    check_same_everywhere(packed("everything"));
    check_same_everywhere(packed("spheres"));
}

TEST_CASE("the comparison sees an error in the last bit") {
    Build build = all_builds().back();
    build.exact = true;
    build.faults = {{"cone_depth(square)", "as_real(as_bits(cone_depth(square)) ^ 1u)"}};
    const PackedScene scene = packed("spheres");
    CHECK(differences(on_device(build, scene), on_host(scene)) > 0);
}

}  // namespace
}  // namespace equilux::test
