#include <utility>

#include "engine/render/render_state.hpp"

namespace equilux {

namespace {

class WorkerLoop {
public:
    WorkerLoop(Render::State& state, WorkerId id, Worker& worker)
        : state_(state), id_(id), worker_(worker), slot_(state.slots[id]), lock_(state.mutex) {}

    void run() {
        while (!state_.stopping || !in_flight_.empty()) {
            try {
                step();
            } catch (const WorkerUnfit& error) {
                give_up(WorkerState::Excluded, error.what());
            } catch (const std::exception& error) {
                give_up(WorkerState::Failed, error.what());
            }
        }
    }

private:
    /// Makes a call to the worker with the lock released.
    template <typename Call>
    auto unlocked(Call&& call) {
        struct Relock {
            Render::State::Lock& lock;
            ~Relock() { lock.lock(); }  // NOLINT(bugprone-exception-escape): the lock is known to be free
        } const relock{lock_};
        lock_.unlock();
        return call();
    }

    void step() {
        if (slot_.abandoned) {
            recover();
            return;
        }
        const bool wanted = state_.job && slot_.status.enabled && !slot_.out_of_service() && !state_.stopping;
        const bool ready = slot_.orders_seen == slot_.orders;
        if (wanted && ready && !slot_.status.sweeping && take_lease()) return;
        if (!in_flight_.empty()) {
            finish_lease();
        } else if (wanted && !ready) {
            prepare();
        } else if (wanted && slot_.status.sweeping) {
            sweep();
        } else if (!state_.stopping) {
            state_.work_changed.wait(lock_);
        }
    }

    /// The worker has come back after it was given up. What it still holds must be drained, or a second
    /// try would take those sums for the results of new leases.
    void recover() {
        for (; !in_flight_.empty(); in_flight_.pop_front()) unlocked([&] { worker_.collect(); });
        slot_.abandoned = false;
    }

    void prepare() {
        const std::shared_ptr<const Job> job = state_.job;
        const WorkerSettings settings = slot_.wanted;
        const std::uint64_t orders = slot_.orders;
        const double start = state_.now();
        slot_.preparing_since = start;
        WorkerSetup setup;
        try {
            setup = unlocked([&] { return worker_.prepare(*job, settings); });
        } catch (const SettingRefused& refusal) {
            if (settings == WorkerSettings{}) throw;
            slot_.preparing_since.reset();
            slot_.status.refusal = refusal.what();
            // Settings that worked for another scene may be the ones refused now.
            if (slot_.status.settings == settings) slot_.status.settings = {};
            if (slot_.wanted == settings) slot_.wanted = slot_.status.settings;
            state_.announce();
            return;
        }
        slot_.preparing_since.reset();
        state_.record({Activity::Kind::Prepare, id_, start, state_.now()});
        if (slot_.abandoned) return;
        slot_.orders_seen = orders;
        slot_.status.settings = settings;
        slot_.status.setup = setup;
        slot_.status.state = WorkerState::Ok;
        rejoin(setup.traits);
    }

    void sweep() {
        state_.scheduler.leave(id_);
        slot_.preparing_since = state_.now();  // it compiles too, and may hang
        slot_.status.sweep = unlocked([&] { return worker_.sweep(); });
        slot_.preparing_since.reset();
        slot_.status.sweeping = false;
        rejoin(slot_.status.setup.traits);
    }

    void rejoin(const WorkerTraits& traits) {
        if (slot_.out_of_service()) return;
        state_.scheduler.join(id_, traits);
        if (!slot_.status.enabled) state_.scheduler.leave(id_);
        state_.announce();
    }

    bool take_lease() {
        if (state_.paused || in_flight_.size() == Worker::leases_in_flight) return false;
        const double now = state_.now();
        if (state_.time_left) state_.scheduler.set_deadline(now + *state_.time_left);
        std::optional<Lease> lease = state_.scheduler.request(id_, now);
        if (!lease) return false;
        state_.time_left.reset();
        if (!state_.first_lease) state_.first_lease = state_.last_merge = now;
        if (state_.idle_since) state_.idle_seconds += now - *std::exchange(state_.idle_since, std::nullopt);
        in_flight_.push_back(std::move(*lease));
        slot_.leases = in_flight_.size();
        unlocked([&] { worker_.submit(in_flight_.back()); });
        return true;
    }

    void finish_lease() {
        const LeaseResult result = unlocked([&] { return worker_.collect(); });
        const Lease lease = std::move(in_flight_.front());
        in_flight_.pop_front();
        if (slot_.abandoned) return;
        slot_.leases = in_flight_.size();
        // Once the picture may have been read and reported, nothing more is added to it.
        if (state_.stopping) {
            state_.announce();
            return;
        }
        const double now = state_.now();
        const Scheduler::Completion completion = state_.scheduler.complete(id_, now);
        state_.record(
            {Activity::Kind::Lease, id_, completion.started, now, lease.samples, completion.samples});
        if (completion.samples == 0) return;

        slot_.status.samples += completion.samples;
        slot_.status.busy_seconds += now - completion.started;
        for (std::size_t i = 0; i < result.counts.size(); ++i)
            state_.capped_samples += completion.counted[i] ? result.counts[i].capped : 0;
        ++state_.merges;
        unlocked([&, film = state_.film] {
            const std::size_t size = film->values_per_tile();
            for (std::size_t i = 0; i < lease.spans.size(); ++i) {
                if (completion.counted[i])
                    film->merge(lease.spans[i], result.sums.subspan(i * size, size), id_);
            }
        });
        --state_.merges;
        state_.last_merge = state_.now();
        state_.record(
            {Activity::Kind::Merge, id_, now, state_.last_merge, lease.samples, completion.samples});
        if (state_.complete() || state_.stopping) state_.announce();
    }

    void give_up(WorkerState state, const char* reason) {
        in_flight_.clear();
        state_.retire(id_, state, reason);
    }

    Render::State& state_;
    WorkerId id_;
    Worker& worker_;
    Render::State::WorkerSlot& slot_;
    Render::State::Lock lock_;
    std::deque<Lease> in_flight_;
};

}  // namespace

void run_worker(Render::State& state, WorkerId id, std::unique_ptr<Worker> worker) {
    WorkerLoop(state, id, *worker).run();
    worker.reset();
    const std::scoped_lock lock(state.mutex);
    state.slots[id].exited = true;
    state.announce();
}

}  // namespace equilux
