#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "tests/schedule/property.hpp"

using namespace equilux;
using namespace equilux::test;

namespace {

SimulatedWorker& any_of(Scenario& scenario) {
    return scenario.workers[any_whole(0, static_cast<int>(scenario.workers.size()) - 1)];
}

/// The greatest difference, in that second, between a worker's share of the samples and of the speed.
double share_error(const Scenario& scenario, const History& history, double from) {
    double total = 0, error = 0;
    for (const SimulatedWorker& worker : scenario.workers) total += worker.speed_at(from);
    for (WorkerId id = 0; id < scenario.workers.size(); ++id) {
        const double due = scenario.workers[id].speed_at(from) / total;
        error = std::max(error, std::abs(history.share(id, from, from + 1) - due));
    }
    return error;
}

/// So that chance cannot hide a wrong share, or fake one.
void quieten(Scenario& scenario) {
    for (SimulatedWorker& worker : scenario.workers) worker.noise /= 4;
}

Scenario any_short_gpu_render() {
    Scenario scenario{.workers = {{.speed = any_scale(5e9, 6e10),
                                   .latency = any_scale(1e-4, 4e-4),
                                   .launch_cost = any_scale(2e-5, 1e-4),
                                   .guess = any_scale(0.5, 1.2)}},
                      .spp = static_cast<std::uint32_t>(any_scale(64, 2048))};
    if (one_in(2)) make_half_sky(scenario);
    return scenario;
}

}  // namespace

TEST_CASE("every sample is counted once through throttling, late joining, hangs and losses") {
    int with_hangs = 0, with_repeats = 0;
    for_all(150, [&] {
        Scenario scenario = any_machine(1, 64);
        scenario.policy.reissue_seconds = 0.1;
        scenario.policy.hang_seconds = 0.2;
        scenario.policy.lease_seconds = any_scale(0.01, 0.05);
        const SimulatedWorker& survivor = any_of(scenario);
        for (SimulatedWorker& worker : scenario.workers) {
            if (one_in(4)) worker.joins_at = any_between(0, 0.5);
            if (&worker == &survivor) continue;
            if (one_in(4)) worker.lost_at = any_between(0, 1);
            if (one_in(2)) {
                worker.throttled_from = any_between(0, 1);
                worker.throttled_until = one_in(2) ? never : worker.throttled_from + any_between(0, 1);
                worker.throttle = one_in(2) ? 0 : any_scale(0.02, 4);
            }
        }
        const double samples = any_scale(0.02, 3) * survivor.speed;
        scenario.spp = 1 + static_cast<std::uint32_t>(samples / static_cast<double>(scenario.size.pixels()));
        if (one_in(3))
            scenario.shares = {{{static_cast<WorkerId>(&survivor - scenario.workers.data())}, 0.9}};
        const History history = simulate(scenario);
        expect(history.finished);
        expect(history.counted_once(scenario.spp));
        with_hangs += history.hung.empty() ? 0 : 1;
        with_repeats += std::ranges::any_of(
            history.leases, [](const FinishedLease& lease) { return lease.counted_samples < lease.samples; });
    });
    CHECK(with_hangs > 0);
    CHECK(with_repeats > 0);
}

TEST_CASE("a render of 2 s or more ends within 3% of the ideal time") {
    for_all(150, [] {
        Scenario scenario = any_machine(1, 64);
        scenario.size_for(any_between(2, 3));
        const History history = simulate(scenario);
        expect(history.counted_once(scenario.spp));
        expect_at_most(history.seconds / scenario.ideal_seconds(history.bad_luck), 1.03);
    });
}

TEST_CASE("so does one on 64 devices at 1:1, and at 1000:1") {
    for (const double slow : {5e9, 5e6}) {
        Scenario scenario{.workers = std::vector(64, SimulatedWorker{slow, 3e-4, 5e-5, 0.1})};
        scenario.workers[17].speed = 5e9;
        make_half_sky(scenario);
        scenario.size_for(2);
        const History history = simulate(scenario);
        CHECK(history.counted_once(scenario.spp));
        CHECK(history.seconds < 1.03 * scenario.ideal_seconds(history.bad_luck));
    }
}

TEST_CASE("after a fourfold slowdown, rates and shares are right again within a second") {
    for_all(60, [] {
        Scenario scenario = any_machine(2, 16);
        quieten(scenario);
        scenario.cost = Scenario{}.cost;
        scenario.size_for(4);
        SimulatedWorker& victim = any_of(scenario);
        victim.throttled_from = any_between(0.2, 1);
        victim.throttle = 0.25;
        const double settled = victim.throttled_from + 1;
        scenario.deadline = settled + 1.2;
        double believed = 0;
        scenario.on_tick = [&](const Scheduler& scheduler, double now) {
            if (now <= settled) believed = scheduler.rate(&victim - scenario.workers.data());
        };
        const History history = simulate(scenario);
        expect_at_most(std::abs(believed / (victim.speed / 4) - 1), 0.1);
        expect_at_most(share_error(scenario, history, settled), 0.03);
    });
}

TEST_CASE("a device that joins late gets its share at once, even if half of the scene is sky") {
    for_all(60, [] {
        Scenario scenario = any_machine(2, 16);
        quieten(scenario);
        scenario.size_for(4);
        const double arrival = any_of(scenario).joins_at = any_between(0.2, 1);
        const History history = simulate(scenario);
        expect_at_most(share_error(scenario, history, arrival + 0.2), 0.05);
        expect_at_most(history.seconds / scenario.ideal_seconds(history.bad_luck), 1.03);
    });
}

TEST_CASE("CPUs cost a short GPU render at most 2% and two round trips, even if they stall") {
    for_all(500, [] {
        Scenario scenario = any_short_gpu_render();
        const SimulatedWorker gpu = scenario.workers.front();
        const double alone = simulate(scenario).seconds;
        for (int parts = any_whole(1, 2); parts > 0; --parts) {
            scenario.workers.push_back({.speed = any_scale(2e8, 1e9),
                                        .latency = any_scale(5e-5, 5e-4),
                                        .launch_cost = any_scale(2e-5, 2e-4),
                                        .noise = 0.3,
                                        .guess = any_scale(0.5, 1.2),
                                        .throttled_from = one_in(2) ? any_between(0, alone) : never,
                                        .throttle = 0});
        }
        if (one_in(2)) std::ranges::reverse(scenario.workers);
        const History history = simulate(scenario);
        expect(history.counted_once(scenario.spp));
        expect_at_most(history.seconds, 1.02 * alone + 2 * (gpu.latency + gpu.launch_cost));
    });
}

TEST_CASE("far slower devices stay out of a picture only if together they would save just a moment") {
    const auto samples_of_cpus = [](double seconds, int cpus, double gpu_stalls_at = never) {
        Scenario scenario{.workers = {{.speed = 1e9, .throttled_from = gpu_stalls_at, .throttle = 0}}};
        scenario.size_for(seconds);
        scenario.workers.insert(scenario.workers.end(), cpus, {.speed = 1e7});
        const History history = simulate(scenario);
        CHECK(history.counted_once(scenario.spp));
        return history.total_samples() - history.samples(0);
    };
    CHECK(samples_of_cpus(0.1, 1) < 1);
    CHECK(samples_of_cpus(0.1, 20) > 0.7 * 20 * 1e7 * 0.1 / 1.2);
    CHECK(samples_of_cpus(2, 1) > 1e7 * 1.5);  // a trial for parking pauses it for a third of a second
    CHECK(samples_of_cpus(0.1, 1, 0) > 0.99 * 1e9 * 0.1);
}

TEST_CASE("a hang of either of two equal devices costs a lease or two, not a time-out") {
    for_all(100, [] {
        Scenario scenario{.workers = {{1e9, 2e-4}, {0.99e9, 2e-4}}};
        scenario.size_for(0.3);
        SimulatedWorker& victim = any_of(scenario);
        victim.throttled_from = any_between(0.1, 0.31);
        victim.throttle = 0;
        expect_at_most(simulate(scenario).seconds - scenario.ideal_seconds(), 0.15);
    });
}

TEST_CASE("a device that stays silent is given up, and one that wakes in time works on") {
    Scenario scenario{.workers = {{1e8}, {1e8}, {1e8}}};
    scenario.workers[1] = {.throttled_from = 1, .throttle = 0};
    scenario.workers[2] = {.throttled_from = 1, .throttled_until = 10, .throttle = 0};
    scenario.size_for(20);
    const History history = simulate(scenario);
    CHECK(history.hung == std::vector<WorkerId>{1});
    CHECK(history.share(2, 12, 20) == doctest::Approx(0.5).epsilon(0.02));
    CHECK(history.counted_once(scenario.spp));
}

TEST_CASE("with every device lost, the render is not called finished") {
    const History history = simulate({.workers = {{.lost_at = 0.5}, {.lost_at = 1}}});
    CHECK_FALSE(history.finished);
    CHECK(history.total_samples() > 0);
}

TEST_CASE("a deadline is met to within two leases, with no device idle and no tile far behind") {
    for_all(60, [] {
        Scenario scenario = any_machine(1, 16);
        quieten(scenario);
        scenario.cost = Scenario{}.cost;
        scenario.deadline = any_between(2, 4);
        const History history = simulate(scenario);
        expect(history.finished);
        expect_at_most(history.seconds - scenario.deadline, 0.11);
        std::vector<double> depths;
        for (const std::vector<SampleRange>& ranges : history.merged) {
            depths.push_back(0);
            for (const SampleRange range : ranges) depths.back() += range.count();
        }
        expect_at_most(std::ranges::max(depths), 2 * std::ranges::min(depths) + 1);
        scenario.spp = 1;
        const double ideal_spp = scenario.deadline / scenario.ideal_seconds();
        expect_at_most(0.95 * ideal_spp * static_cast<double>(scenario.size.pixels()),
                       history.total_samples());
    });
}

TEST_CASE("a deadline waits until every pixel has a sample") {
    const History history = simulate({.workers = {{1e6}}, .deadline = 0.001});
    CHECK(history.finished);
    CHECK(std::ranges::none_of(history.merged, &std::vector<SampleRange>::empty));
    CHECK(history.seconds < 1);
}

TEST_CASE("remote GPUs need few spans, and a link too slow even for those is still well used") {
    const auto efficiency = [](double seconds_per_span) {
        Scenario scenario{
            .workers = std::vector(8, SimulatedWorker{.speed = 5e9, .latency = 0.003, .remote = true}),
            .size = {1920, 1080},
            .deadline = 14,
            .host_seconds = [=](const Lease& lease) { return seconds_per_span * lease.spans.size(); }};
        const History history = simulate(scenario);
        return history.total_samples(8, 12) / (4 * 8 * 5e9);  // once the rounds have levelled off
    };
    // Rounds of 16384 samples make about 2400 spans a second.
    CHECK(efficiency(1.0 / 4000) > 0.97);
    CHECK(efficiency(1.0 / 1200) > 0.4);
}

TEST_CASE("remote leases lengthen when the link fills, so that 512 GPUs on 10 Gb/s reach 95%") {
    constexpr double tile_bytes = 15'400;  // three planes of five-byte sums
    const SimulatedWorker gpu{
        .speed = 5e9, .latency = 0.003, .launch_cost = 1e-4, .noise = 0.05, .remote = true};
    Scenario scenario{.workers = std::vector(512, gpu), .size = {3840, 2160}};
    scenario.host_seconds = [](const Lease& lease) { return 8 * tile_bytes * lease.spans.size() / 1e10; };
    scenario.size_for(10);
    const History history = simulate(scenario);
    CHECK(history.counted_once(scenario.spp));
    CHECK(scenario.ideal_seconds() / history.seconds > 0.95);
}
