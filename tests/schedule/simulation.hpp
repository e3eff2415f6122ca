#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "engine/schedule/scheduler.hpp"

namespace equilux::test {

inline constexpr double never = std::numeric_limits<double>::infinity();

/// A device on the virtual clock. Like a real one, it holds up to two leases and runs them in turn.
struct SimulatedWorker {
    double speed = 1e8;       ///< Samples per second, on tiles of cost 1.
    double latency = 0;       ///< A lease's way there and back, which can overlap another's work.
    double launch_cost = 0;   ///< Seconds for each lease in which the device does nothing else.
    double noise = 0;         ///< Each lease takes longer or shorter, by up to this fraction.
    double guess = 1;         ///< The speed that it claims on joining, over its real one.
    double interference = 0;  ///< The fraction of their speed that the others lose while it works.
    std::size_t span_limit = 256;
    bool remote = false;
    std::uint64_t photon_capacity = 12'000'000;

    double joins_at = 0;
    double lost_at = never;
    /// Between these times its speed is multiplied by `throttle`; 0 is a hang.
    double throttled_from = never, throttled_until = never;
    double throttle = 1;

    double speed_at(double time) const;
};

struct Scenario {
    std::vector<SimulatedWorker> workers;
    TileGrid size{1024, 768};
    std::uint32_t spp = spp_limit;
    double deadline = never;
    std::vector<Share> shares;
    std::function<double(TileRect)> cost = [](TileRect) { return 1.0; };  ///< Of a sample in that tile.
    /// How long a result occupies the host, which takes them in one at a time.
    std::function<double(const Lease&)> host_seconds;
    SchedulePolicy policy;
    std::uint64_t seed = 0;

    std::vector<LearningStage> stages;
    double build_seconds = 0;     ///< For each table.
    double counters_seconds = 0;  ///< What a training lease's result takes longer to come in.

    std::uint32_t photons = 0;  ///< For each sample index. One costs as much as a sample of cost 1.

    bool by_need = false;
    double noise_level = 0;
    std::function<double(TileRect)> variance;  ///< Of one displayed sample in that tile.

    /// Called at every tick, to look at the scheduler or to steer it.
    std::function<void(Scheduler&, double now)> on_tick;

    /// Sets `spp` so that the workers, at full speed, need at least that long.
    void size_for(double seconds);
    /// The time that the render would take if no worker ever waited, idled or repeated anything.
    /// `bad_luck` is a History's.
    double ideal_seconds(double bad_luck = 0) const;
};

struct FinishedLease {
    WorkerId worker = 0;
    double start = 0, end = 0;
    std::uint64_t samples = 0, counted_samples = 0;
    bool trains = false;
};

struct History {
    bool finished = false;  ///< False if it got stuck, or every worker was lost.
    double seconds = 0;
    double bad_luck = 0;            ///< The work that noise happened to add, in samples of cost 1.
    std::uint64_t photon_maps = 0;  ///< That were traced, by all the workers.
    std::vector<FinishedLease> leases;
    std::vector<WorkerId> hung;
    /// For each tile, what a film would have been told to merge, in order.
    std::vector<std::vector<SampleRange>> merged;

    std::uint32_t spp(std::uint32_t tile) const;
    /// Whether every tile got the samples 0 to spp - 1, each once, and no others.
    bool counted_once(std::uint32_t spp) const;
    /// The worker's counted samples, each lease's being spread evenly over its time.
    double samples(WorkerId worker, double from = 0, double until = never) const;
    double total_samples(double from = 0, double until = never) const;
    double share(WorkerId worker, double from = 0, double until = never) const;
};

/// Drives a Scheduler as Render's threads do, on a virtual clock. Equal scenarios give equal histories.
History simulate(const Scenario& scenario);

}  // namespace equilux::test
