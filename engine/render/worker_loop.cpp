#include <algorithm>
#include <exception>
#include <utility>

#include "engine/base/parallel.hpp"
#include "engine/film/packed_sums.hpp"
#include "engine/render/render_state.hpp"

namespace equilux {

namespace {

struct SpanMerge {
    bool is_waiting = false;
    std::optional<TileNoise> noise;  ///< If the merge gave its tile a new estimate.
};

void add_to_film(Film& film, const Lease& lease, const LeaseResult& result, WorkerId worker,
                 std::span<SpanMerge> spans) {
    const std::size_t size = film.values_per_tile();
    if (result.sums.size() != lease.spans.size() * size)
        throw std::runtime_error("it returned the wrong number of sums");
    std::unique_lock<std::shared_mutex> packed_training;
    std::shared_lock<std::shared_mutex> training;
    if (lease.trains && result.packed_counters.empty()) {
        training = film.add_training(result.counters, worker);
    } else if (lease.trains) {
        auto [lock, record] = film.learning();
        add_packed_counters(result.packed_counters, record.totals);
        packed_training = std::move(lock);
    }
    visit_in_parallel(spans.size(), threads_for_sums(result.sums.size()), [&](std::size_t i) {
        if (!spans[i].is_waiting) return;
        const SpanCounts counts = i < result.counts.size() ? result.counts[i] : SpanCounts{};
        spans[i].noise = film.merge(lease.spans[i], result.sums.subspan(i * size, size), worker, counts);
        spans[i].is_waiting = false;
    });
}

/// Ends a worker's wait for a compiler.
struct RenderOver : std::exception {};

class WorkerLoop {
public:
    WorkerLoop(Render::State& state, WorkerId id, Worker& worker)
        : state_(state), id_(id), worker_(worker), slot_(state.slots[id]), lock_(state.mutex) {}

    void run() {
        while (!state_.stopping || !in_flight_.empty()) {
            try {
                step();
            } catch (const RenderOver&) {
                in_flight_.clear();
                slot_.leases = 0;
            } catch (const WorkerUnfit& error) {
                give_up(WorkerState::Excluded, error.what());
            } catch (const std::bad_alloc&) {
                give_up(WorkerState::Failed, out_of_memory);
            } catch (const std::exception& error) {
                give_up(WorkerState::Failed, error.what());
            }
        }
    }

private:
    /// Makes a call to the worker with the lock released.
    template <typename Call>
    auto unlocked(Call&& call) {
        const Render::State::Unlocked unlocked(lock_);
        return call();
    }

    void step() {
        if (slot_.abandoned) {
            recover();
            return;
        }
        const bool wanted = state_.job && slot_.usable() && !state_.stopping;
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
        slot_.status.compiling = false;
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
        lease->table = state_.tables[state_.scheduler.ledger().table_of(lease->spans.front())];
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
        if (result.wants_preparing) ++slot_.orders;
        const double now = state_.now();
        const Scheduler::Completion completion = state_.scheduler.complete(id_, now, result.transit_seconds);
        state_.record(
            {Activity::Kind::Lease, id_, completion.started, now, lease.samples, completion.samples});
        if (completion.samples == 0) return;

        slot_.status.samples += completion.samples;
        slot_.status.busy_seconds += now - completion.started;
        merge(lease, result, completion.counted);
        state_.record(
            {Activity::Kind::Merge, id_, now, state_.last_merge, lease.samples, completion.samples});
    }

    /// If it throws, the spans that did not reach the film are rendered again.
    void merge(const Lease& lease, const LeaseResult& result, const std::vector<bool>& counted) {
        std::vector<SpanMerge> spans(counted.size());
        for (std::size_t i = 0; i < spans.size(); ++i) spans[i].is_waiting = counted[i];
        std::exception_ptr failure;
        ++state_.merges;
        state_.training_merges += lease.trains ? 1 : 0;
        try {
            const std::shared_ptr<Film> film = state_.film;
            unlocked([&] { add_to_film(*film, lease, result, id_, spans); });
        } catch (const std::exception&) {
            failure = std::current_exception();
        }
        --state_.merges;
        state_.training_merges -= lease.trains ? 1 : 0;
        state_.last_merge = state_.now();
        if (lease.epoch == state_.scheduler.epoch()) {
            for (std::size_t i = 0; i < lease.spans.size(); ++i) {
                if (const auto& noise = spans[i].noise)
                    state_.scheduler.note_noise(lease.spans[i].tile, *noise);
                if (!spans[i].is_waiting) continue;
                state_.scheduler.revoke(lease.spans[i]);
                slot_.status.samples -= state_.scheduler.ledger().samples_in(lease.spans[i]);
            }
        }
        if (std::ranges::any_of(spans, [](const SpanMerge& span) { return span.noise.has_value(); }))
            state_.work_changed.notify_all();
        if (state_.table_due()) state_.table_wanted.notify_all();
        if (state_.complete() || state_.stopping) state_.announce();
        if (failure) std::rethrow_exception(failure);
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

void run_worker(Render::State& state, WorkerId id) {
    Render::State::WorkerSlot& slot = state.slots[id];
    Render::State::Lock lock(state.mutex);
    state.called_up.wait(lock, [&] { return slot.worker || state.stopping; });
    if (std::unique_ptr<Worker> worker = std::move(slot.worker)) {
        const Render::State::Unlocked unlocked(lock);
        worker->events.on_progress = [&state, &slot, id] {
            const std::scoped_lock guard(state.mutex);
            slot.last_progress = state.now();
            state.scheduler.note_progress(id, slot.last_progress);
        };
        worker->events.on_compiling = [&state, &slot] {
            const std::scoped_lock guard(state.mutex);
            if (state.stopping) throw RenderOver();
            if (!std::exchange(slot.status.compiling, true)) state.announce();
        };
        WorkerLoop(state, id, *worker).run();
        worker.reset();
    }
    slot.exited = true;
    state.announce();
}

}  // namespace equilux
