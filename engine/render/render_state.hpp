#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "engine/render/learning.hpp"
#include "engine/render/render.hpp"

namespace equilux {

/// What a render's threads share. `mutex` guards all of it, and is never held across a call to a worker
/// or a merge.
struct Render::State {
    using Lock = std::unique_lock<std::mutex>;

    /// Releases a lock for as long as it lives.
    struct Unlocked {
        explicit Unlocked(Lock& held) : lock(held) { lock.unlock(); }
        Unlocked(const Unlocked&) = delete;
        Unlocked& operator=(const Unlocked&) = delete;
        ~Unlocked() { lock.lock(); }  // NOLINT(bugprone-exception-escape): the lock is known to be free

        Lock& lock;
    };

    struct WorkerSlot {
        std::unique_ptr<Worker> worker;  ///< Until the slot's thread takes it.
        WorkerStatus status{.enabled = false};
        WorkerSettings wanted;
        std::uint64_t orders = 0;  ///< Counts the changes that call for another prepare().
        std::uint64_t orders_seen = 0;
        std::optional<double> preparing_since;
        double last_progress = -std::numeric_limits<double>::infinity();
        std::size_t leases = 0;
        bool abandoned = false;  ///< Its leases went to others while it was inside the driver.
        bool exited = false;

        /// Moving the camera takes a worker an instant, which is not worth noticing.
        bool long_in_preparing(double now) const { return now - preparing_since.value_or(now) > 0.25; }
        bool out_of_service() const {
            return status.state == WorkerState::Failed || status.state == WorkerState::Excluded;
        }
        bool usable() const { return status.enabled && !out_of_service(); }
    };

    struct Substitute {
        WorkerId principal = 0;
        std::unique_ptr<Worker> worker;  ///< While it is in reserve.
        std::optional<WorkerId> id;      ///< Afterwards.
    };

    State(std::vector<std::unique_ptr<Worker>> workers, const RenderOptions& render_options);

    double now() const;
    void record(const Activity& activity);
    void retire(WorkerId worker, WorkerState state, std::string reason);
    /// Gives the worker the next free slot.
    WorkerId enlist(std::unique_ptr<Worker> worker);
    void set_enabled(WorkerId worker, bool enabled);
    /// Calls up the substitutes that are needed, switches the others off, and gives each its principal's
    /// units.
    void update_substitutes();
    /// A substitute shares in its principal's share.
    void apply_shares();
    bool complete() const;
    RenderState render_state() const;
    void announce();
    /// Watches for late and hung workers until the render stops.
    void supervise();
    bool table_due() const { return training_merges == 0 && scheduler.ledger().table_due(); }
    /// Whether a time limit would come too soon for that stage's table to repay its training.
    bool is_too_late_for(std::size_t stage) const;
    /// Builds each learned table when it is due, until the render stops.
    void build_tables();

    const RenderOptions options;
    std::mutex mutex;
    std::condition_variable work_changed;  ///< For the workers' threads.
    std::condition_variable news;          ///< For wait() and shut_down().
    std::condition_variable table_wanted;  ///< For build_tables().
    std::condition_variable called_up;     ///< For the threads of slots that have no worker yet.
    std::uint64_t news_count = 0;
    std::uint64_t news_seen = 0;

    Scheduler scheduler;
    std::vector<WorkerSlot> slots;  ///< One for each worker, even those in reserve.
    std::size_t enlisted = 0;       ///< How many of them have been given one.
    std::vector<Substitute> substitutes;
    std::vector<Share> shares;
    std::shared_ptr<const Job> job;
    std::shared_ptr<Film> film;
    LearnedTables tables;
    std::string learning_failure;
    std::deque<Activity> timeline;
    bool paused = false;
    bool stopping = false;
    int merges = 0, training_merges = 0;

    bool overtime = false;
    std::optional<double> first_lease;
    std::optional<double> time_left;  ///< Of the job's limit, while that clock is stopped.
    double last_merge = 0;
    double idle_seconds = 0;
    std::optional<double> idle_since;  ///< No lease has been out since then.

private:
    mutable std::chrono::steady_clock::time_point last_reading_ = std::chrono::steady_clock::now();
    mutable double seconds_ = 0;
};

/// The life of one slot's thread.
void run_worker(Render::State& state, WorkerId id);

}  // namespace equilux
