// Learning and adapting, on the virtual clock.

#include <algorithm>
#include <bit>
#include <cmath>

#include <doctest/doctest.h>

#include "tests/schedule/property.hpp"

using namespace equilux;
using namespace equilux::test;

namespace {

/// A large GPU beside a CPU of a fiftieth of its speed, on a scene of meshes.
Scenario learning_gpu_and_cpu() {
    return {.workers = {{2e8, 2e-4, 1e-4, 0.05}, {.speed = 4e6, .launch_cost = 1e-4, .noise = 0.3}},
            .size = {1280, 720},
            .stages = {{{0, 4}, 8}, {{8, 24}, 32}, {{32, 64}, 80}},
            .build_seconds = 0.01,
            .counters_seconds = 0.003};
}

/// The left third is empty and cheap, and the noise grows towards the right.
void make_uneven(Scenario& scenario) {
    const double width = scenario.size.width;
    scenario.cost = [=](TileRect tile) { return tile.x < width / 3 ? 0.15 : 1; };
    scenario.variance = [=](TileRect tile) { return tile.x < width / 3 ? 0 : std::pow(tile.x / width, 6); };
}

/// In samples of cost 1.
double work_done(const Scenario& scenario, const History& history) {
    double work = history.bad_luck;
    for (std::uint32_t tile = 0; tile < scenario.size.count(); ++tile) {
        work += scenario.cost(scenario.size.rect(tile)) * history.spp(tile) *
                static_cast<double>(scenario.size.pixels(tile));
    }
    return work;
}

double mean_square_error(const Scenario& scenario, const History& history) {
    double total = 0;
    for (std::uint32_t tile = 0; tile < scenario.size.count(); ++tile)
        total += scenario.variance(scenario.size.rect(tile)) / history.spp(tile);
    return total / scenario.size.count();
}

}  // namespace

TEST_CASE("with learning, every sample is counted once through hangs, losses and manual shares") {
    for_all(100, [] {
        Scenario scenario = any_machine(1, 16);
        scenario.policy.reissue_seconds = 0.1;
        scenario.policy.hang_seconds = 0.2;
        for (SimulatedWorker& worker : std::span(scenario.workers).subspan(1)) {
            if (one_in(4)) worker.lost_at = any_between(0, 0.3);
            worker.throttle = 0;
            if (one_in(3)) worker.throttled_from = any_between(0, 0.3);
        }
        for (std::uint32_t first = 0; scenario.stages.size() < 3; first = scenario.stages.back().first_use) {
            const std::uint32_t end = first + any_whole(1, 12);
            scenario.stages.push_back({{first, end}, end + any_whole(0, 8)});
        }
        scenario.build_seconds = any_scale(0.001, 0.1);
        scenario.spp = any_whole(1, 70);
        if (one_in(3)) scenario.shares = {{{0}, 0.5}};
        const History history = simulate(scenario);
        expect(history.finished);
        expect(history.counted_once(scenario.spp));
    });
}

TEST_CASE("learning keeps 99% of the summed rates, with few training leases") {
    for (const double cpu_speed : {4e6, 2e8}) {
        Scenario scenario = learning_gpu_and_cpu();
        scenario.workers[1].speed = cpu_speed;
        scenario.size_for(5);
        const History history = simulate(scenario);
        CAPTURE(cpu_speed);
        CHECK(history.counted_once(scenario.spp));
        CHECK(scenario.ideal_seconds(history.bad_luck) / history.seconds > 0.99);
        CHECK(std::ranges::count_if(history.leases, &FinishedLease::trains) <= 20);
    }
}

TEST_CASE("a CPU, even one that stalls, does not delay a GPU's learning") {
    for_all(60, [] {
        Scenario scenario = learning_gpu_and_cpu();
        scenario.size_for(0.5);
        scenario.seed = any_whole(0, 1000);
        scenario.workers[0].noise = 0;
        scenario.workers[1].throttle = 0;
        if (one_in(2)) scenario.workers[1].throttled_from = any_between(0, 0.5);
        const double together = simulate(scenario).seconds;
        scenario.workers.pop_back();
        const double alone = simulate(scenario).seconds;
        expect_at_most(together / alone, 1.02);
        expect_at_most(alone / scenario.ideal_seconds(), 1.03);
    });
}

TEST_CASE("a deadline's samples go where they help, in whole lattices, with no device idle") {
    for_all(30, [] {
        Scenario scenario = learning_gpu_and_cpu();
        scenario.workers[0].speed = any_scale(2e8, 1e10);
        scenario.workers[1].speed = scenario.workers[0].speed / any_scale(1, 50);
        scenario.seed = any_whole(0, 1000);
        if (one_in(2) || scenario.workers[0].speed > 1e9) scenario.stages.clear();
        scenario.deadline = 5;
        scenario.by_need = true;
        make_uneven(scenario);
        const History history = simulate(scenario);
        expect_at_most(history.seconds, 5.11);

        const double work = work_done(scenario, history);
        double roots = 0, lattices = 0;
        for (std::uint32_t tile = 0; tile < scenario.size.count(); ++tile) {
            const TileRect rect = scenario.size.rect(tile);
            roots += std::sqrt(scenario.variance(rect) * scenario.cost(rect) * rect.width * rect.height);
            lattices += std::has_single_bit(history.spp(tile)) || scenario.variance(rect) == 0 ? 1 : 0;
        }
        const double capacity = history.seconds * (scenario.workers[0].speed + scenario.workers[1].speed);
        expect_at_most(0.98, work / capacity);
        expect_at_most(mean_square_error(scenario, history),
                       1.15 * roots * roots / work / scenario.size.count());
        expect_at_most(0.85 * scenario.size.count(), lattices);
    });
}

TEST_CASE("a deadline that comes during learning spends little on empty tiles, and learning goes on") {
    for_all(30, [] {
        Scenario scenario = learning_gpu_and_cpu();
        scenario.stages = {{{0, 4}, 8}, {{8, 24}, 32}, {{32, 96}, 128}, {{128, 384}, 512}};
        scenario.workers[1].speed = any_scale(4e6, 2e8);
        scenario.deadline = any_between(0.5, 3);
        scenario.by_need = true;
        make_uneven(scenario);
        const History history = simulate(scenario);
        const std::uint32_t noisiest = history.spp(scenario.size.columns() - 1);
        expect_at_most(history.spp(0), std::max(128.0, noisiest / 8.0));
        expect_at_most(16, history.spp(0));
        expect_at_most(0.96 * history.seconds * (2e8 + scenario.workers[1].speed),
                       work_done(scenario, history));
    });
}

TEST_CASE("a noise level is reached everywhere, with the same counts on any machine") {
    Scenario first = learning_gpu_and_cpu();
    first.size = {640, 360};
    first.noise_level = 0.02;
    make_uneven(first);
    const History expected = simulate(first);
    for (std::uint32_t tile = 0; tile < first.size.count(); ++tile) {
        const double needed = first.variance(first.size.rect(tile)) / (0.02 * 0.02);
        CHECK(expected.spp(tile) >= needed);
        CHECK(expected.spp(tile) <= std::max(2 * needed, 64.0));
    }
    for_all(30, [&] {
        Scenario scenario = first;
        scenario.workers = any_machine(1, 16).workers;
        const History history = simulate(scenario);
        expect(history.finished);
        for (std::uint32_t tile = 0; tile < first.size.count(); ++tile)
            expect(history.spp(tile) == expected.spp(tile));
    });
}

TEST_CASE("rendering to a noise level keeps 99% of the summed rates") {
    for (const double cpu_speed : {4e6, 2e8}) {
        Scenario scenario = learning_gpu_and_cpu();
        scenario.workers[1].speed = cpu_speed;
        scenario.noise_level = 0.01;
        make_uneven(scenario);
        const History history = simulate(scenario);
        CAPTURE(cpu_speed);
        CHECK(work_done(scenario, history) / (history.seconds * (2e8 + cpu_speed)) > 0.99);
    }
}
