#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <set>
#include <sstream>

#include "engine/backends/opencl/device_context.hpp"
#include "engine/device/blocks.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/diagnostics/device_check.hpp"
#include "engine/graph/compiler.hpp"
#include "engine/host_kernels/host_launch.hpp"
#include "engine/session/job.hpp"
#include "tests/kernels/builds.hpp"
#include "tests/support/program.hpp"

namespace equilux::test {
namespace {

Features checked_features(const Scene& scene) {
    return checked_job(scene).scene.features;
}

Device some_gpu() {
    Device gpu = all_builds().back().device;
    gpu.info.type = DeviceType::Gpu;
    return gpu;
}

TEST_CASE("a thread that has run the built-in fast kernel keeps its denormals for the exact one") {
    std::array<kernel::uint, kernel::TALLY_BYTES / sizeof(kernel::uint)> tally{};
    std::array<kernel::uint, 5> paused_jobs{};
    run_fast_kernel({.results = tally.data(), .paused_jobs = paused_jobs.data()}, 0);
    const volatile float least_normal = std::numeric_limits<float>::min();
    const volatile float denormal = least_normal / 2;
    CHECK(denormal * 2 == std::numeric_limits<float>::min());
}

TEST_CASE("the scenes that exactness is checked on use every feature of the kernels") {
    const std::map<std::string, Scene> scenes = check_scenes();
    const Features everything = checked_features(scenes.at("everything"));
    const Features spheres = checked_features(scenes.at("spheres")),
                   graphs = checked_features(scenes.at("graphs")),
                   rules = checked_features(scenes.at("rules")), plain;
    // A new feature fails here until one of scenes/check uses it.
#define CHECK_USED(member, ...)                                                           \
    CHECK_MESSAGE((everything.member != plain.member || spheres.member != plain.member || \
                   graphs.member != plain.member || rules.member != plain.member),        \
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

TEST_CASE("the built-in device's fast kernels give the bits of an OpenCL CPU's") {
    const Device cpu = native_builds().back().device;
    if (cpu.info.type != DeviceType::Cpu) return;
    for (const auto& [name, scene] : check_scenes()) {
        const std::vector<float> found = render_check(native_cpu(), scene, false).image.values;
        CHECK_MESSAGE((found == render_check(cpu, scene, false).image.values), name);
        CHECK_MESSAGE((found != render_check(native_cpu(), scene, true).image.values), name, " is in doubt");
    }
}

TEST_CASE("a wide sun that shines along a plane of the axes puts no device in doubt") {
    for (const Vec3 direction : {Vec3{1, -1, 0}, Vec3{1, -1, -0.0}, Vec3{0, -1, 1}, Vec3{0, -1, 0}}) {
        Scene scene{.camera = {{0, 3, 6}, {0, 0, 0}}};
        scene.spheres = {{.centre = {0, -20, 0}, .radius = 20, .material = {.colour = {0.5, 0.5, 0.5}}}};
        scene.lamps = {
            {.kind = LampKind::Sun, .intensity = {1, 1, 1}, .direction = direction, .sun_angle = 1.5}};
        CHECK((render_check(native_cpu(), scene, false).image.values !=
               render_check(native_cpu(), scene, true).image.values));
    }
}

TEST_CASE("so does its build for older processors, and it passes its checks with every feature") {
    Device cpu = native_builds().back().device, built_in = native_cpu();
    built_in.lanes = 4;
    cpu.fuses = EQUILUX_ALWAYS_FUSES != 0;
    for (const auto& [name, scene] : check_scenes()) {
        const Picture picture = render_check(built_in, scene, false);
        REQUIRE(picture.complete());
        CHECK_MESSAGE((picture.image.values != render_check(built_in, scene, true).image.values), name,
                      " is in doubt");
        if (name == "spheres") CHECK((picture.image.values == render_check(cpu, scene, false).image.values));
    }
}

TEST_CASE("its build for AVX2 has the bytes of that for AVX-512" * doctest::skip(host_lanes() < 16)) {
    Device narrower = native_cpu();
    narrower.lanes = 8;
    for (const auto& [name, scene] : check_scenes())
        CHECK_MESSAGE((render_check(narrower, scene, false).image.values ==
                       render_check(native_cpu(), scene, false).image.values),
                      name);
}

TEST_CASE("a general program covers every scene, has room for its features, and has no warning") {
    for (const auto& [name, scene] : check_scenes()) {
        const Features features = checked_features(scene);
        CHECK_MESSAGE(
            std::ranges::any_of(general_programs(),
                                [&](const GeneralProgram& general) { return general.covers(features); }),
            name);
    }
    for (const GeneralProgram& general : general_programs()) {
        INFO(general.name);
        CHECK(general.offsets_for(general.most) != general.offsets_for(general.least));
        std::vector<std::string> words{"clang-19",
                                       "-fsyntax-only",
                                       "-target",
                                       "spir64",
                                       "-Wall",
                                       "-Werror",
                                       "-D__OPENCL_VERSION__=120",
                                       "-I",
                                       source_folder(),
                                       source_folder() / "kernels/kernels.cl"};
        std::istringstream options(program_recipe(some_gpu(), {.general = &general}).options);
        for (std::string word; options >> word;) {
            if (word.starts_with("-D") || word.starts_with("-cl-std")) words.push_back(word);
        }
        const Outcome outcome = run({words});
        CHECK_MESSAGE(outcome.code == 0, outcome.err);
    }
}

TEST_CASE("classic spheres start on a general program with no triangles, however many they are") {
    for (const int count : {3, 1000}) {
        Scene scene = check_scenes().at("spheres");
        for (Sphere sphere = scene.spheres.at(1); std::ssize(scene.spheres) < count; sphere.centre.z -= 30)
            scene.spheres.push_back(sphere);
        const Features features = job_for(pack_for(scene, {}, nullptr), {}).scene.features;
        REQUIRE(features.leaf_spheres == (count == 1000));
        const auto first = std::ranges::find_if(
            general_programs(), [&](const GeneralProgram& general) { return general.covers(features); });
        REQUIRE(first != general_programs().end());
        CHECK_FALSE(first->most.sphere_records);
        CHECK_FALSE(first->most.triangles);
    }
}

TEST_CASE("a GPU's pools of paths give the host's bits with every other feature") {
    const std::map<std::string, Scene> scenes = check_scenes();
    Scene scene = scenes.at("everything");
    const std::vector<PlacedModel>& graphs = scenes.at("graphs").models;
    scene.models.insert(scene.models.end(), graphs.begin() + 4, graphs.end());
    MeshMaterial wax;
    wax.subsurface = 0.8F;
    scene.models.push_back({graphs[1].model, graphs[1].placement, wax});
    const Scene& rules = scenes.at("rules");
    scene.lamps.insert(scene.lamps.end(), rules.lamps.begin(), rules.lamps.end());
    scene.models.push_back(rules.models.at(2));
    scene.limits = {.diffuse = 3, .transparent = 1, .refractive_caustics = false, .filter_glossy = 1};
    const Device gpu = some_gpu();
    REQUIRE(gpu.pools_paths(checked_features(scene)));
    CHECK((render_check(gpu, scene, true).image.values ==
           render_check(native_cpu(), scene, true).image.values));
}

TEST_CASE("with no passes to write, a pool ends a path whose walk is lost, and still gives the host's bits") {
    Scene scene = check_scenes().at("graphs");
    scene.spheres.clear();
    scene.models = {scene.models.at(0), scene.models.at(1)};
    scene.models[1].material.emplace().subsurface = 1;
    const RenderSettings settings{.size = {24, 16}, .spp = 8, .exact = true, .no_learning = true};
    const auto render_on = [&](const Device& device) {
        Session session([&](const DeviceChoice&, const Warn&) { return make_workers({device}); });
        return session.render(scene, settings);
    };
    const Features features = checked_features(scene);
    REQUIRE((features.subsurface && some_gpu().pools_paths(features)));
    const Picture picture = render_on(some_gpu());
    REQUIRE(picture.complete());
    CHECK((picture.image.values == render_on(native_cpu()).image.values));
}

TEST_CASE("a pool pauses in a long launch, and its sums are those of short ones at any work-group size") {
    Device gpu = some_gpu();
    gpu.low_priority = true;  // so that it pauses soon
    const Job job = checked_job(check_scenes().at("graphs"));
    const auto table = std::make_shared<const LearnedTable>(job.learner->first_table());
    DeviceContext context(gpu, gpu.handle);
    context.load_program({job.scene.features, true}, [] {});
    context.load_tables(*job.scene.tables);
    int pauses = 0;
    const auto add = [&](std::vector<std::uint64_t>& totals, SampleRange samples, LaunchShape shape) {
        context.launch(job.kernel_data(), std::array{make_block({9, 7}, {0, 0, 9, 7}, samples, 0)}, shape,
                       {table});
        const LaunchResult result = context.wait([&] { ++pauses; });
        check_tally(result);
        totals.resize(result.sums.size());
        std::ranges::transform(result.sums, totals, totals.begin(), std::plus{});
    };
    std::vector<std::uint64_t> in_pieces, at_once;
    // The device is really a CPU, on which a pool's work-group takes over 8 kB of one thread's stack for each
    // item.
    for (std::uint32_t first = 0; first < 64; first += 2)
        add(in_pieces, {first, first + 2}, {cpu_work_group_limit, 4});
    CHECK(pauses == 0);
    add(at_once, {0, 64}, {3, 1});
    CHECK(pauses > 0);
    CHECK((at_once == in_pieces));
}

}  // namespace
}  // namespace equilux::test
