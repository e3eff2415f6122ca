// Measures what a lease's result costs rank 0, then simulates clusters of GPUs with those costs. It asserts
// nothing. Run it as: mpirun -n 2 --bind-to none cluster_benchmark

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <ctime>

#include <fmt/core.h>

#include "engine/backends/devices.hpp"
#include "engine/cluster/protocol.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/io/load.hpp"
#include "engine/render/render.hpp"
#include "tests/schedule/simulation.hpp"

namespace equilux::test {

namespace {

constexpr TileGrid size{3840, 2160};
constexpr std::uint32_t tiles = 12, depth = 1024;
constexpr int repeats = 2000, batch = 20;  // of messages in flight together
constexpr double merging_cores = 8;
constexpr SimulatedWorker gpu{
    .speed = 5e9, .latency = 0.003, .launch_cost = 1e-4, .noise = 0.05, .remote = true};

/// The CPU time of one step, on all threads.
double seconds_each(const std::function<void()>& step) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < repeats; ++i) step();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / repeats;
}

struct Costs {
    std::array<double, 25> tile_bytes{};  ///< By the power of two of the span's depth.
    double receive_byte = 0, merge_tile = 0;
};

std::vector<std::uint64_t> real_sums(const Job& job) {
    const auto workers = make_workers(find_devices());
    workers.at(0)->prepare(job, {});
    Lease lease;
    for (std::uint32_t i = 0; i < tiles; ++i) lease.spans.push_back({size.scattered_order()[i], {0, depth}});
    workers[0]->submit(lease);
    const std::span<const std::uint64_t> sums = workers[0]->collect().sums;
    return {sums.begin(), sums.end()};
}

Costs measure(Network& network) {
    const Job job{pack_scene(builtin_scene()), size};
    const std::vector<std::uint64_t> sums = real_sums(job);
    Costs costs;
    for (std::size_t power = 0; power < costs.tile_bytes.size(); ++power) {
        std::vector<std::uint64_t> scaled = sums;
        for (std::uint64_t& sum : scaled) sum = (sum << power) / depth;
        costs.tile_bytes[power] = static_cast<double>(encode_result({scaled}).size()) / tiles;
    }
    const std::string message = encode_result({sums});
    int received = 0;
    const auto receive = [&] {
        if (received++ % batch == 0) network.send(1, Orders, message);
        network.receive(1, Orders);
    };
    costs.receive_byte = seconds_each(receive) / static_cast<double>(message.size());

    const std::shared_ptr<Film> film = make_film(job);
    ResultStorage decoded;
    std::uint32_t next = 0;
    const auto merge = [&] {
        const LeaseResult result = decode_result(message, decoded);
        for (std::uint32_t i = 0; i < tiles; ++i, ++next) {
            const std::uint32_t round = next / size.count();
            film->merge({next % size.count(), {round, round + 1}},
                        result.sums.subspan(i * film->values_per_tile(), film->values_per_tile()), 0);
        }
    };
    costs.merge_tile = seconds_each(merge) / tiles;
    return costs;
}

double scheduling_seconds(std::size_t gpus) {
    Scheduler scheduler(gpus);
    scheduler.restart(Ledger(size, spp_limit));
    for (WorkerId id = 0; id < gpus; ++id) {
        scheduler.join(id, {gpu.speed, gpu.latency, gpu.span_limit, gpu.remote});
        scheduler.request(id, 0);
    }
    std::size_t turn = 0;
    return seconds_each([&] {
        const double now = SchedulePolicy().lease_seconds *
                           static_cast<double>(1 + turn / gpus);  // NOLINT(bugprone-integer-division)
        scheduler.complete(turn % gpus, now);
        scheduler.request(turn++ % gpus, now);
    });
}

/// Rank 0 is a pipeline, so a result holds it up for as long as its slowest stage takes.
void simulate_cluster(const Costs& costs, std::size_t gpus, double gigabits) {
    constexpr std::array names{"link", "receiving thread", "merging cores", "scheduler"};
    const double scheduling = scheduling_seconds(gpus);
    std::array<double, names.size()> busy{};
    Scenario scenario{.workers = std::vector(gpus, gpu), .size = size};
    scenario.size_for(10);
    scenario.deadline = 15;
    scenario.host_seconds = [&](const Lease& lease) {
        double bytes = 0;
        for (const Span& span : lease.spans)
            bytes += costs.tile_bytes[std::bit_width(span.samples.count() - 1)];
        const std::array stages{8e-9 * bytes / gigabits, bytes * costs.receive_byte,
                                static_cast<double>(lease.spans.size()) * costs.merge_tile / merging_cores,
                                scheduling};
        std::ranges::transform(busy, stages, busy.begin(), std::plus{});
        return std::ranges::max(stages);
    };
    const History history = simulate(scenario);
    const auto busiest = std::ranges::max_element(busy);
    fmt::print(
        "{:5} GPUs {:4} Gb/s: efficiency {:5.1f}%, {:5.0f} MB/s, {} {:.0f}% busy, {:.0f} "
        "us to schedule\n",
        gpus, gigabits,
        100 * history.total_samples() / (history.seconds * gpu.speed * static_cast<double>(gpus)),
        busy[0] * gigabits * 125 / history.seconds, names[busiest - busy.begin()],
        100 * *busiest / history.seconds, 1e6 * scheduling);
    std::fflush(stdout);
}

}  // namespace

}  // namespace equilux::test

int main() {  // NOLINT(bugprone-exception-escape)
    using namespace equilux;
    using namespace equilux::test;
    Network& network = *new Network;
    if (network.size() != 2) network.abort(2);
    if (network.rank() == 1) {
        for (int sent = 0; sent < repeats; sent += batch) {
            const Network::Parcel message = Network::wrap(network.receive(0, Orders));
            for (int i = 0; i < batch; ++i) network.send(0, Orders, message);
        }
        network.close();
        return 0;
    }
    const Costs costs = measure(network);
    network.close();
    fmt::print(
        "Measured: a tile is {:.0f} bytes at {} samples and {:.0f} at 16384; receiving {:.2f} GB/s; {:.1f} "
        "us to "
        "unpack and merge a tile\nSimulated:\n",
        costs.tile_bytes[10], depth, costs.tile_bytes[14], 1e-9 / costs.receive_byte, 1e6 * costs.merge_tile);
    for (const double gigabits : {1, 10, 100}) {
        for (const std::size_t gpus : {8, 64, 512}) simulate_cluster(costs, gpus, gigabits);
    }
}
