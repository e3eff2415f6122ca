#include <chrono>
#include <thread>

#include <doctest/doctest.h>

#include "engine/render/batch.hpp"
#include "tests/render/rig.hpp"

using namespace equilux;
using namespace equilux::test;
using namespace std::chrono_literals;

TEST_CASE("a batch ends with exactly its samples") {
    for (const std::size_t workers : {1, 3, 16}) {
        Rig rig(workers);
        const RenderStatus status = run_batch(rig.render, Rig::job(777));
        CHECK(status.state == RenderState::Complete);
        CHECK(status.spp == 777);
        CHECK(status.samples == 777 * status.size.pixels());
        CHECK(status.samples_left == 0);
        CHECK(rig.film_is_sound());
    }
}

TEST_CASE("a finished picture's noise is known, though one lease could hold all its samples") {
    for (const std::size_t workers : {1, 3}) {
        for (const std::uint32_t earlier_spp : {1, 7, 11}) {
            for (const std::uint32_t spp : {16, 23, 64, 100}) {
                for (const bool by_need : {false, true}) {
                    INFO(workers, " workers, from ", earlier_spp, " to ", spp, " spp, by need: ", by_need);
                    Rig rig(workers);
                    Job job = Rig::job(earlier_spp);
                    job.size = {32, 24};
                    job.adaptation = {.measures = true, .by_need = by_need};
                    rig.render.start(job);
                    rig.until(RenderState::Complete);
                    CHECK_FALSE(rig.render.status().noise);
                    rig.render.set_target(spp);
                    rig.until(RenderState::Complete);
                    CHECK(rig.render.status().noise);
                    job.spp = spp;
                    CHECK(run_batch(rig.render, job).noise);
                }
            }
        }
    }
}

TEST_CASE("nothing of an earlier picture reaches a new one") {
    Rig rig(3);
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        Job job = Rig::job(spp_limit, seed);
        job.size.width += static_cast<int>(seed % 3) * tile_side;
        rig.render.start(job);
        if (seed % 2 == 1) rig.until_it_adds_samples(seed % 3);
    }
    rig.finish(19);
}

TEST_CASE("a film with holes is continued") {
    Rig first(2), second(2);
    const std::shared_ptr<Film> film = make_film(Rig::job());
    first.render.start(Rig::job(), film);
    first.until_it_adds_samples(0);
    first.render.stop();
    const std::uint32_t spp = film->spp() + 2000;
    const RenderStatus status = run_batch(second.render, Rig::job(spp), {.film = film});
    CHECK(status.spp == spp);
    CHECK(status.samples + first.render.status().samples == spp * status.size.pixels());
    CHECK(second.film_is_sound());
}

TEST_CASE("a pause takes no samples, and loses none") {
    Rig rig(2);
    rig.render.start(Rig::job());
    rig.until_it_adds_samples(0);
    rig.drain();
    const RenderStatus paused = rig.render.status();
    std::this_thread::sleep_for(50ms);
    CHECK(paused.state == RenderState::Paused);
    CHECK(rig.render.status().samples == paused.samples);
    rig.finish();
}

TEST_CASE("a time limit stands still in a pause") {
    Rig rig(1);
    Job job = Rig::job();
    job.seconds = 1;
    rig.render.start(job);
    rig.until_it_adds_samples(0);
    rig.drain();
    std::this_thread::sleep_for(1.1s);
    CHECK(rig.render.status().state == RenderState::Paused);
    const std::uint64_t before = rig.render.status().samples;
    rig.render.set_paused(false);
    rig.until(RenderState::Complete);
    CHECK(rig.render.status().samples > before);
}

TEST_CASE("a complete picture goes on when its target is raised") {
    Rig rig(2);
    rig.render.start(Rig::job(10));
    rig.until(RenderState::Complete);
    rig.render.set_target(5);
    CHECK(rig.render.status().state == RenderState::Complete);
    CHECK(rig.render.status().spp == 10);
    rig.finish();
}

TEST_CASE("no override discards a sample") {
    Rig rig(3);
    rig.render.start(Rig::job());
    const std::shared_ptr<const Film> film = rig.render.film();
    for (int turn = 0; turn < 12; ++turn) {
        const WorkerId id = turn % 3;
        const std::uint64_t before = rig.render.status().samples;
        rig.render.set_shares(turn % 2 == 0 ? std::vector<Share>{{{id}, 0.5}} : std::vector<Share>{});
        rig.render.set_enabled((id + 1) % 3, false);
        rig.render.set_enabled(id, true);
        rig.render.set_settings(id, {turn + 1, 2});
        rig.render.sweep(id);
        rig.render.measure_afresh();
        rig.until([&] { return rig.worker(id).settled && !rig.worker(id).sweeping; });
        CHECK(rig.worker(id).setup.work_group == turn + 1);
        CHECK(rig.worker(id).sweep.size() == 1);
        CHECK(rig.render.status().samples >= before);
        rig.until_it_adds_samples(id);
    }
    CHECK(rig.render.film() == film);
    rig.finish();
}

TEST_CASE("a worker that is off takes nothing, and with all off the render waits") {
    Rig rig(2);
    rig.render.set_enabled(1, false);
    CHECK(run_batch(rig.render, Rig::job(200), {.wait_for_all = true}).state == RenderState::Complete);
    CHECK(rig.worker(1).state == WorkerState::Off);
    CHECK(rig.worker(1).samples == 0);

    rig.render.set_enabled(0, false);
    rig.render.set_target(spp_limit);
    rig.render.set_paused(false);
    CHECK(rig.render.status().state == RenderState::NoWorkers);
    rig.render.set_enabled(1, true);
    rig.until_it_adds_samples(1);
    rig.finish();
}

TEST_CASE("refused settings leave the old ones at work") {
    Rig rig(1);
    rig.render.set_settings(0, {96});
    rig.render.start(Rig::job());
    rig.until_it_adds_samples(0);
    rig.render.set_settings(0, {512});
    rig.until([&] { return rig.worker(0).settled; });
    CHECK(rig.worker(0).refusal == "too large");
    CHECK(rig.worker(0).setup.work_group == 96);

    rig.knobs[0].work_group_limit = 64;  // as for a scene that needs more registers
    rig.render.start(Rig::job());
    rig.until_it_adds_samples(0);
    CHECK(rig.worker(0).settings == WorkerSettings{});
    rig.finish();
}

TEST_CASE("a batch with refused settings takes no sample") {
    Rig rig(2);
    rig.render.set_settings(1, {512});
    CHECK_THROWS_WITH_AS(run_batch(rig.render, Rig::job(), {.wait_for_all = true}), "fake1: too large",
                         SettingRefused);
    CHECK(rig.render.status().samples == 0);
}

TEST_CASE("the timeline accounts for every sample, and keeps to its length") {
    Rig whole(2), cut(2, {.timeline_length = 3});
    const RenderStatus status = run_batch(whole.render, Rig::job(300));
    std::uint64_t leased = 0, merged = 0;
    for (const Activity& activity : whole.render.timeline()) {
        CHECK(activity.start <= activity.end);
        (activity.kind == Activity::Kind::Merge ? merged : leased) += activity.counted_samples;
    }
    CHECK(leased == status.samples);
    CHECK(merged == status.samples);
    run_batch(cut.render, Rig::job(300));
    CHECK(cut.render.timeline().size() == 3);
}
