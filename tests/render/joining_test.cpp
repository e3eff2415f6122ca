#include <doctest/doctest.h>

#include <algorithm>

#include "engine/render/batch.hpp"
#include "tests/render/rig.hpp"

namespace equilux::test {

namespace {

const WorkerInfo first_gpu{.id = "gpu0", .type = DeviceType::Gpu},
    second_gpu{.id = "gpu1", .type = DeviceType::Gpu};
const WorkerInfo whole_cpu{.id = "cpu0"},
    spare_cpu{.id = "cpu0.native", .name = "the spare", .replaces = "cpu0"};

/// Whether a batch begins by itself, when its patience with GPUs has no end.
bool begins(Rig& rig, const Job& job) {
    int looks = 0;
    const auto on_progress = [&](const RenderStatus& status) {
        const bool is_decided = std::ranges::any_of(status.workers, &WorkerStatus::settled);
        return status.state == RenderState::Running || !is_decided || ++looks < 10;
    };
    return run_batch(rig.render, job, {.gpu_grace_seconds = 1e9, .on_progress = on_progress}).samples > 0;
}

}  // namespace

TEST_CASE(
    "a CPU waits for a GPU that is nearly ready, but for one that is compiling only under a time limit") {
    Rig rig({first_gpu, whole_cpu});
    rig.knobs[0].stuck_in_prepare = true;
    CHECK_FALSE(begins(rig, Rig::job(4)));
    rig.knobs[0].compiles = true;
    rig.until([&] { return rig.worker(0).compiling; });
    CHECK(begins(rig, Rig::job(4)));
    Job timed = Rig::job(4);
    timed.seconds = 5;
    CHECK_FALSE(begins(rig, timed));
}

TEST_CASE("nobody waits for one GPU when another is ready") {
    Rig rig({first_gpu, second_gpu});
    rig.knobs[0].stuck_in_prepare = true;
    CHECK(begins(rig, Rig::job(4)));
}

TEST_CASE("a worker that is waiting for a compiler leaves when the render ends, and has not failed") {
    Rig rig(1);
    rig.knobs[0].stuck_in_prepare = rig.knobs[0].compiles = true;
    rig.render.start(Rig::job());
    rig.until([&] { return rig.worker(0).compiling; });
    rig.render.stop();
    rig.until([&] { return rig.render.shut_down(0); });
    CHECK(rig.worker(0).state == WorkerState::Preparing);
}

TEST_CASE("a substitute takes over the share and the units of a CPU that hangs") {
    Rig rig({first_gpu, whole_cpu, spare_cpu}, {.policy = {.reissue_seconds = 0.05, .hang_seconds = 1}});
    rig.render.set_shares({{{0}, 0.75}, {{1}, 0.25}});
    rig.render.set_settings(1, {.work_group = 8, .compute_units = 3});
    rig.render.start(Rig::job());
    rig.until_it_adds_samples(1);
    CHECK(rig.render.status().workers.size() == 2);

    rig.knobs[1].stuck_in_collect = true;
    rig.until(1, WorkerState::Failed);
    rig.until_it_adds_samples(2);
    CHECK(rig.worker(1).reason.ends_with("the spare takes its place"));
    CHECK(rig.worker(2).settings == WorkerSettings{.compute_units = 3});
    rig.until([&] { return rig.worker(2).asked_share == 0.25; });
    rig.finish();
}

TEST_CASE("a substitute waits until all of its CPU is lost, and stands down if the CPU comes back") {
    Rig rig({{.id = "a"}, {.id = "b"}, {.id = "a2", .replaces = "a"}, {.id = "b2", .replaces = "b"}});
    rig.render.start(Rig::job());
    rig.knobs[0].fails = true;
    rig.until(0, WorkerState::Failed);
    CHECK(rig.render.status().workers.size() == 2);

    rig.knobs[1].unfit = true;
    rig.until(1, WorkerState::Excluded);
    rig.until_it_adds_samples(2);
    rig.until_it_adds_samples(3);

    rig.knobs[0].fails = false;
    rig.render.set_enabled(0, true);
    CHECK(rig.worker(2).state == WorkerState::Off);
    CHECK(rig.worker(3).state == WorkerState::Off);
    rig.finish();
}

}  // namespace equilux::test
