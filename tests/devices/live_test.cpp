#include <algorithm>
#include <cstdlib>

#include <doctest/doctest.h>

#include "engine/backends/devices.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/io/load.hpp"
#include "engine/render/batch.hpp"

using namespace equilux;

TEST_CASE("overrides changed in mid-render, on the real kernels, leave the same picture") {
    ::setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    ::setenv("POCL_MAX_PTHREAD_COUNT", "6", 1);
    Render render(make_workers(find_devices({.cpu_parts = 3})));
    Job job{pack_scene(builtin_scene()), {100, 70}, 0, 0};
    render.start(job);

    // Each step gives one part the next samples to itself, so that its new settings are surely used.
    const auto step = [&](WorkerId id, WorkerSettings settings) {
        const std::uint64_t before = render.status().workers[id].samples;
        render.set_target(job.spp += 16);
        render.set_settings(id, settings);
        render.set_enabled(id, true);
        render.set_enabled((id + 1) % 3, false);
        render.set_shares({{{id}, 1}});
        while (!render.status().workers[id].settled) render.wait(0.01);
        render.set_target(job.spp += 16);
        while (render.status().state == RenderState::Running) render.wait(0.01);
        const WorkerStatus status = render.status().workers[id];
        REQUIRE(status.state == WorkerState::Ok);
        CHECK(status.samples > before);
        return status;
    };
    CHECK(step(0, {3, 0}).setup.work_group == 3);
    CHECK(step(1, {0, 1}).setup.compute_units == 1);
    CHECK(step(2, {96, 1}).setup.work_group == 96);
    const WorkerStatus refused = step(0, {4096, 1});
    CHECK(refused.refusal.find("the largest that can") != std::string::npos);
    CHECK(refused.setup.work_group == 3);
    CHECK(refused.setup.compute_units == 2);
    CHECK(step(1, {}).setup.compute_units == 2);
    REQUIRE(render.status().state == RenderState::Complete);

    const Image steered = render.film()->snapshot();
    render.set_shares({});
    render.set_settings(0, {});
    REQUIRE(run_batch(render, job).state == RenderState::Complete);
    CHECK(std::ranges::equal(steered.values, render.film()->snapshot().values));
}
