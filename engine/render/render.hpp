#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "engine/film/film.hpp"
#include "engine/render/status.hpp"

namespace equilux {

struct RenderOptions {
    SchedulePolicy policy;
    std::size_t timeline_length = 4096;  ///< How many of the latest activities are kept.
    double prepare_seconds = 180;        ///< A worker that takes longer to get ready has hung.
};

/// An empty film that suits the job.
std::shared_ptr<Film> make_film(const Job& job, std::vector<std::uint64_t> zeros = {});

/// A running render: one thread for each worker, all pulling leases from one scheduler.
/// Any thread may call it, and no call but wait() and shut_down() ever waits for a device.
/// Only start() discards samples.
class Render {
public:
    /// A substitute comes after the worker that it replaces.
    explicit Render(std::vector<std::unique_ptr<Worker>> workers, const RenderOptions& options = {});
    Render(const Render&) = delete;
    Render& operator=(const Render&) = delete;
    ~Render();

    /// Begins a new picture, or continues the one in `film`, to which no render may still be adding.
    void start(const Job& job, std::shared_ptr<Film> film = nullptr);
    void set_target(std::uint32_t spp);
    /// Workers still get ready, and finish the leases that they have. The job's time limit stops running.
    void set_paused(bool paused);

    /// Empty for shares by speed.
    void set_shares(std::vector<Share> shares);
    /// Switching a failed worker on gives it another try.
    void set_enabled(WorkerId worker, bool enabled);
    /// If they are refused, the worker keeps its old settings and its status says why.
    void set_settings(WorkerId worker, const WorkerSettings& settings);
    /// The results appear in the worker's status.
    void sweep(WorkerId worker);
    /// Forgets the measured rates, and lets parked workers back.
    void measure_afresh();

    RenderStatus status() const;
    std::shared_ptr<const Film> film() const;
    std::vector<Activity> timeline() const;
    double now() const;

    /// Returns after `seconds`, or sooner if the picture completes or a worker changes state.
    void wait(double seconds) const;

    /// Ends the render for good: once this returns, the film no longer changes.
    void stop();
    /// Stops, and ends the threads. Workers that hold leases get `seconds` to return, or are marked as
    /// failed; a hung driver cannot be joined. Returns false if any thread is left inside a driver, compiling
    /// perhaps: the program must then leave by std::_Exit.
    bool shut_down(double seconds);

    struct State;

private:
    std::shared_ptr<State> state_;  // shared with the threads, which may outlive this object
    std::vector<std::thread> threads_;
    std::thread supervisor_;
    std::thread table_builder_;
};

}  // namespace equilux
