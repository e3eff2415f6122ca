#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/schedule/lease.hpp"

namespace equilux {

/// Why a worker is parked, in samples per second.
struct ParkingVerdict {
    double adds = 0;
    double costs = 0;
};

/// Finds workers that slow the others by more than they add, as a CPU may do to the GPU that shares its
/// power or memory. Only an experiment can tell: one suspect at a time is switched off and on while the
/// others are timed. A healthy suspect is cleared by its first pause, and pauses are rationed to 0.5% of the
/// work.
class Parking {
public:
    explicit Parking(std::size_t worker_count = 0) : workers_(worker_count) {}

    void lease_done(WorkerId worker, double samples, double started, double now);
    /// `rates` is 0 for a worker that could not work even if it were let.
    void advance(std::span<const double> rates, double now);
    /// Ends the experiment without a verdict, because its conditions have changed.
    void interrupt() { trial_.reset(); }
    /// Lets every parked worker back.
    void pardon();

    bool holds_back(WorkerId worker) const;
    const std::optional<ParkingVerdict>& verdict(WorkerId worker) const { return workers_[worker].verdict; }

private:
    struct Record {
        double next_trial = 0;
        std::optional<ParkingVerdict> verdict;
        double samples = 0, seconds = 0;  // in the present window
    };
    struct Trial {
        WorkerId suspect = 0;
        bool paused = false;
        double window_start = 0;
        double adds = 0, others_beside_it = 0;
        std::vector<double> costs;
    };

    void start_trial(std::span<const double> rates, double now);
    void open_window(double start);
    void close_window(std::span<const double> rates, double now);

    std::vector<Record> workers_;
    std::optional<Trial> trial_;
    std::optional<double> last_advance_;
    double credit_ = 0.01;  // seconds of the whole machine that pauses may still cost
};

}  // namespace equilux
