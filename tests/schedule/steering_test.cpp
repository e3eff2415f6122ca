#include <cmath>

#include <doctest/doctest.h>

#include "tests/schedule/property.hpp"

using namespace equilux;
using namespace equilux::test;
using doctest::Approx;

namespace {

/// A GPU, and a CPU with 2% of its speed that takes `interference` of the GPU's away.
Scenario gpu_and_cpu(double interference) {
    return {.workers = {{1e10, 2e-4, 5e-5, 0.02}, {2e8, 1e-4, 5e-5, 0.1, 1, interference}}};
}

}  // namespace

TEST_CASE("a manual ratio is met within 2 points, whatever the speeds") {
    for_all(100, [] {
        Scenario scenario = any_machine(2, 8);
        const double fraction = any_between(0.05, 0.95);
        scenario.shares = {{{0}, fraction}};
        double others = 0;
        for (WorkerId id = 1; id < scenario.workers.size(); ++id) others += scenario.workers[id].speed;
        const double pace = std::min(scenario.workers[0].speed / fraction, others / (1 - fraction));
        scenario.size_for(any_scale(0.05, 2) * pace / (scenario.workers[0].speed + others));
        const History history = simulate(scenario);
        expect(history.counted_once(scenario.spp));
        expect_at_most(std::abs(history.share(0) - fraction), 0.02);
    });
}

TEST_CASE("a manual ratio costs what it must, and says so") {
    Scenario scenario{.workers = {{1e8}, {1e8}}, .shares = {{{0}, 0.8}, {{1}, 0.2}}};
    scenario.size_for(2);
    double efficiency = 0;
    scenario.on_tick = [&](const Scheduler& scheduler, double) { efficiency = scheduler.share_efficiency(); };
    CHECK(simulate(scenario).seconds == Approx(1.6 * scenario.ideal_seconds()).epsilon(0.02));
    CHECK(efficiency == Approx(1 / 1.6).epsilon(0.02));
}

TEST_CASE("devices without a share split the rest by speed") {
    Scenario scenario{.workers = {{1e8}, {3e8}, {1e8}}, .shares = {{{0}, 0.6}}};
    scenario.size_for(2);
    const History history = simulate(scenario);
    CHECK(std::abs(history.share(1) - 0.3) < 0.02);
    CHECK(std::abs(history.share(2) - 0.1) < 0.02);
}

TEST_CASE("the devices of the share that sets the pace are kept busy") {
    for_all(40, [] {
        Scenario scenario = any_machine(2, 8);
        scenario.size_for(3);
        const double alone = simulate(scenario).seconds;
        scenario.shares = {{{scenario.workers.size()}, 0.5}};
        scenario.workers.push_back({.speed = 1e12, .span_limit = 4096});
        scenario.spp *= 2;
        expect_at_most(simulate(scenario).seconds / alone, 1.08);
    });
}

TEST_CASE("a very slow device does not hold back the others of its share") {
    Scenario scenario{
        .workers = {{1e7}, {.speed = 1e4, .guess = 2}, {1e12}}, .spp = 150, .shares = {{{2}, 0.5}}};
    make_half_sky(scenario);
    const History history = simulate(scenario);
    scenario.workers.pop_back();
    CHECK(history.seconds < 1.05 * scenario.ideal_seconds() / 2);
}

TEST_CASE("a share of 0 gets nothing until the others are gone") {
    Scenario scenario{.workers = {{.lost_at = 1}, {}}, .shares = {{{0}, 1}, {{1}, 0}}};
    scenario.size_for(1);
    const History history = simulate(scenario);
    CHECK(history.samples(1, 0, 1) == 0);
    CHECK(history.counted_once(scenario.spp));
}

TEST_CASE("shares change in mid-render, and change back") {
    Scenario scenario{.workers = {{1e8}, {1e8}}};
    scenario.size_for(6);
    int changes = 0;
    scenario.on_tick = [&](Scheduler& scheduler, double now) {
        if (changes == 2 || now < 1 + 3 * changes) return;
        scheduler.set_shares(changes++ == 0 ? std::vector<Share>{{{0}, 0.2}} : std::vector<Share>{});
    };
    const History history = simulate(scenario);
    CHECK(std::abs(history.share(0, 1.5, 4) - 0.2) < 0.02);
    CHECK(std::abs(history.share(0, 4.5, 6) - 0.5) < 0.02);
    CHECK(history.counted_once(scenario.spp));
}

TEST_CASE("a device that costs more than it adds is parked, with the figures") {
    for_all(10, [] {
        Scenario scenario = gpu_and_cpu(any_between(0.08, 0.3));
        scenario.seed = any_whole(0, 1000);
        scenario.size_for(60);
        std::optional<ParkingVerdict> verdict;
        scenario.on_tick = [&](const Scheduler& scheduler, double now) {
            if (now < 10) verdict = scheduler.parked(1);
            expect(!scheduler.parked(0));
        };
        const History history = simulate(scenario);
        expect(verdict.has_value());
        expect_at_most(std::abs(verdict->adds / 2e8 - 1), 0.2);
        expect_at_most(std::abs(verdict->costs / (1e10 * scenario.workers[1].interference) - 1), 0.2);
        expect(history.counted_once(scenario.spp));
        scenario.workers.pop_back();
        scenario.on_tick = {};
        expect_at_most(history.seconds / simulate(scenario).seconds, 1.02);
    });
}

TEST_CASE("a parked device comes back when the other is lost") {
    Scenario scenario = gpu_and_cpu(0.2);
    scenario.workers[0].lost_at = 10;
    scenario.deadline = 12;
    const History history = simulate(scenario);
    CHECK(history.samples(1, 8, 9.9) == 0);
    CHECK(history.samples(1, 10.1, 11.1) == Approx(2e8).epsilon(0.1));
}

TEST_CASE("a device that adds more than it costs is never parked, and trying it costs little") {
    for_all(15, [] {
        Scenario scenario = any_machine(2, 6);
        scenario.size_for(40);
        scenario.on_tick = [&](const Scheduler& scheduler, double) {
            for (WorkerId id = 0; id < scenario.workers.size(); ++id) expect(!scheduler.parked(id));
        };
        const History history = simulate(scenario);
        expect_at_most(history.seconds / scenario.ideal_seconds(history.bad_luck), 1.015);
    });
}

TEST_CASE("a lease of an earlier picture counts for nothing") {
    Scheduler scheduler(1);
    scheduler.join(0, {1e6, 0, 4});
    scheduler.restart(Ledger({64, 64}, 8));
    REQUIRE(scheduler.request(0, 0));
    scheduler.restart(Ledger({32, 32}, 2));
    CHECK(scheduler.complete(0, 0.01).samples == 0);
    CHECK(scheduler.ledger().unclaimed() == 2048);
}
