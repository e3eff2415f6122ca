// Dealing samples that need photon maps, on the virtual clock.

#include <doctest/doctest.h>

#include "tests/schedule/property.hpp"

using namespace equilux;
using namespace equilux::test;

namespace {

const SimulatedWorker large_gpu{2e8, 2e-4, 1e-4, 0.05}, small_gpu{5e7, 2e-4, 1e-4, 0.05},
    many_cores{.speed = 4e6, .launch_cost = 1e-4, .noise = 0.2};

Scenario with_photons(std::vector<SimulatedWorker> workers, std::uint32_t photons, std::uint32_t spp) {
    return {.workers = std::move(workers),
            .size = {1280, 720},
            .spp = spp,
            .stages = {{{0, 1}, 2}, {{2, 6}, 8}, {{8, 24}, 32}, {{32, 64}, 128}},
            .build_seconds = 0.01,
            .counters_seconds = 0.003,
            .photons = photons};
}

/// The machine's rate, over the sum of those that its workers have alone.
double share_of_summed_rates(const Scenario& scenario) {
    double summed = 0;
    for (const SimulatedWorker& worker : scenario.workers) {
        Scenario alone = scenario;
        alone.workers = {worker};
        summed += 1 / simulate(alone).seconds;
    }
    const History together = simulate(scenario);
    REQUIRE(together.counted_once(scenario.spp));
    return 1 / together.seconds / summed;
}

}  // namespace

TEST_CASE("one worker traces each photon map once") {
    for (const SimulatedWorker& worker : {large_gpu, many_cores})
        CHECK(simulate(with_photons({worker}, 230'400, 300)).photon_maps == 300);
}

TEST_CASE("with photons, workers reach 99% of their summed rates") {
    for (const std::uint32_t photons : {230'400, 1 << 20}) {
        CAPTURE(photons);
        CHECK(share_of_summed_rates(with_photons({large_gpu, many_cores}, photons, 2048)) > 0.99);
        CHECK(share_of_summed_rates(with_photons({large_gpu, large_gpu}, photons, 4096)) > 0.99);
        CHECK(share_of_summed_rates(with_photons({small_gpu, large_gpu, many_cores}, photons, 4096)) > 0.99);
        CHECK(share_of_summed_rates(with_photons({many_cores, many_cores}, photons, 256)) > 0.99);
    }
}

TEST_CASE("with photons, a slow worker costs a short render at most 2%") {
    for (const std::uint32_t spp : {16, 64, 256}) {
        CAPTURE(spp);
        CHECK(simulate(with_photons({large_gpu, many_cores}, 230'400, spp)).seconds <
              1.02 * simulate(with_photons({large_gpu}, 230'400, spp)).seconds);
    }
}

TEST_CASE("with photons, every sample is counted once whatever befalls the workers") {
    for_all(60, [] {
        Scenario scenario = any_machine(2, 5);
        scenario.photons = static_cast<std::uint32_t>(any_scale(64, 1 << 20));
        scenario.spp = any_whole(1, 200);
        if (one_in(2)) scenario.stages = {{{0, 4}, 8}, {{8, 24}, 32}};
        if (one_in(3)) scenario.shares = {{{0}, any_between(0.1, 0.9)}};
        for (SimulatedWorker& worker : scenario.workers) worker.photon_capacity = any_whole(0, 4'000'000);
        SimulatedWorker& victim = scenario.workers.back();
        (one_in(2) ? victim.lost_at : victim.throttled_from) = any_between(0, scenario.ideal_seconds());
        victim.throttle = 0;
        const History history = simulate(scenario);
        expect(history.finished && history.counted_once(scenario.spp));
    });
}

TEST_CASE("under a deadline, clean tiles stop early and no map is traced again for the others") {
    Scenario scenario = with_photons({large_gpu}, 230'400, spp_limit);
    scenario.deadline = 5;
    scenario.by_need = true;
    scenario.variance = [](TileRect tile) { return tile.x < 960 ? 1e-4 : 1.0; };
    const History history = simulate(scenario);
    const std::uint32_t clean = history.spp(0), noisy = history.spp(39);
    CHECK(noisy > 8 * clean);
    CHECK(noisy > 1500);  // an even picture would have 870
    CHECK(history.photon_maps < 1.02 * noisy);

    scenario.deadline = 60;
    scenario.noise_level = 0.04;
    const History goal = simulate(scenario);
    CHECK(goal.spp(39) == 1024);
    // The noisy tiles' neighbours catch up later, to a quarter of their samples.
    CHECK(goal.photon_maps <= 1024 + 256);
}
