#include <doctest/doctest.h>

#include "engine/render/batch.hpp"
#include "tests/render/rig.hpp"

using namespace equilux;
using namespace equilux::test;

TEST_CASE("the work of a failed or unfit worker goes to the others, and it may be tried again") {
    Rig rig(3);
    rig.render.start(Rig::job());
    rig.until_it_adds_samples(1);
    rig.until_it_adds_samples(2);
    rig.knobs[1].fails = true;
    rig.knobs[2].unfit = true;
    rig.until(1, WorkerState::Failed);
    rig.until(2, WorkerState::Excluded);
    CHECK(rig.worker(1).reason == "it fell off the bus");
    CHECK(rig.worker(2).reason == "it computes wrongly");

    rig.knobs[1].fails = false;
    rig.render.set_enabled(1, true);
    rig.until_it_adds_samples(1);
    CHECK(rig.worker(1).reason.empty());
    rig.finish();
}

TEST_CASE("with no worker left, a batch ends and keeps what it has") {
    Rig rig(2);
    const auto fail_once_started = [&](const RenderStatus& status) {
        if (status.samples > 0) rig.knobs[0].fails = rig.knobs[1].fails = true;
        return true;
    };
    const RenderStatus status = run_batch(rig.render, Rig::job(), {.on_progress = fail_once_started});
    CHECK(status.state == RenderState::NoWorkers);
    CHECK(status.samples > 0);
    CHECK(rig.film_is_sound());
}

TEST_CASE("a hang delays neither the picture nor the shutdown") {
    Rig rig(2);
    rig.render.start(Rig::job());
    rig.knobs[1].stuck_in_collect = true;
    rig.until([&] { return rig.knobs[1].is_stuck.load(); });
    rig.finish();
    CHECK_FALSE(rig.render.shut_down(0.2));
    CHECK(rig.worker(1).state == WorkerState::Failed);
}

TEST_CASE("a worker that was given up as hung starts clean on its second try") {
    Rig rig(1, {.policy = {.reissue_seconds = 0.02, .hang_seconds = 0.7}});
    rig.render.start(Rig::job());
    rig.until_it_adds_samples(0);
    rig.knobs[0].stuck_in_collect = true;
    rig.until(RenderState::NoWorkers);
    CHECK(rig.worker(0).reason.starts_with("it hung"));

    rig.render.set_enabled(0, true);
    CHECK(rig.worker(0).state == WorkerState::Failed);  // it is still inside its driver
    rig.knobs[0].stuck_in_collect = false;
    rig.until([&] {
        rig.render.set_enabled(0, true);
        return rig.worker(0).state != WorkerState::Failed;
    });
    rig.until_it_adds_samples(0);
    rig.finish();
}

TEST_CASE("a worker that never gets ready is given up") {
    Rig rig(2, {.prepare_seconds = 0.7});
    rig.knobs[0].stuck_in_prepare = true;
    const RenderStatus status = run_batch(rig.render, Rig::job(50), {.wait_for_all = true});
    CHECK(status.state == RenderState::Complete);
    CHECK(status.workers[0].state == WorkerState::Failed);
    CHECK(status.workers[0].reason.starts_with("it hung: not ready"));
}

TEST_CASE("nobody waits for a worker that is compiling, even one with a manual share") {
    Rig rig(2);
    rig.render.set_shares({{{0}, 0.9}});
    rig.render.start(Rig::job());
    rig.until_it_adds_samples(0);
    rig.knobs[0].stuck_in_prepare = true;
    rig.render.set_settings(0, {8});
    rig.until(0, WorkerState::Preparing);
    rig.finish();
}

TEST_CASE("a slow worker that shows progress is never given up, and the time limit's overrun is reported") {
    Rig rig(1, {.policy = {.reissue_seconds = 0.02, .hang_seconds = 0.4}, .prepare_seconds = 0.4});
    Knobs& knobs = rig.knobs[0];
    knobs.reports_progress = knobs.stuck_in_prepare = knobs.stuck_in_collect = true;
    Job job = Rig::job();
    job.seconds = 0.01;
    rig.render.start(job);
    for (std::atomic<bool>* stuck : {&knobs.stuck_in_prepare, &knobs.stuck_in_collect}) {
        const double start = rig.render.now();
        rig.until([&] { return rig.render.now() > start + 1; });
        *stuck = false;
    }
    rig.until(RenderState::Complete);
    CHECK(rig.worker(0).state == WorkerState::Ok);
    CHECK(picture_warnings(rig.render.status()).at(0).starts_with("the time limit was passed"));
}

TEST_CASE("a merge that throws loses no samples, and does not hang stop()") {
    Rig rig(2);
    rig.knobs[1].returns_too_few = true;
    rig.render.start(Rig::job());
    rig.until(1, WorkerState::Failed);
    CHECK(rig.worker(1).reason == "it returned the wrong number of sums");
    rig.finish();
}
