#include "engine/render/render_state.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace equilux {

Render::State::State(const std::vector<std::unique_ptr<Worker>>& workers, const RenderOptions& render_options)
    : options(render_options), scheduler(workers.size(), render_options.policy), slots(workers.size()) {
    for (WorkerId id = 0; id < workers.size(); ++id) slots[id].status.info = workers[id]->info();
}

double Render::State::now() const {
    // The supervisor reads the clock many times a second, so a long gap means that the process was stopped,
    // as by Ctrl-Z. That time is dropped, or every device would seem to have hung.
    const auto reading = std::chrono::steady_clock::now();
    seconds_ += std::min(1.0, std::chrono::duration<double>(reading - last_reading_).count());
    last_reading_ = reading;
    return seconds_;
}

void Render::State::record(const Activity& activity) {
    timeline.push_back(activity);
    if (timeline.size() > options.timeline_length) timeline.pop_front();
}

void Render::State::retire(WorkerId worker, WorkerState state, std::string reason) {
    WorkerSlot& slot = slots[worker];
    scheduler.lose(worker);
    slot.status.state = state;
    slot.status.reason = std::move(reason);
    slot.status.sweeping = false;
    slot.preparing_since.reset();
    slot.leases = 0;
    announce();
}

bool Render::State::complete() const {
    return job && merges == 0 && scheduler.finished(now());
}

RenderState Render::State::render_state() const {
    if (complete()) return RenderState::Complete;
    const auto usable = [](const WorkerSlot& slot) { return slot.status.enabled && !slot.out_of_service(); };
    if (merges == 0 && std::ranges::none_of(slots, usable)) return RenderState::NoWorkers;
    return paused ? RenderState::Paused : RenderState::Running;
}

void Render::State::announce() {
    ++news_count;
    news.notify_all();
    work_changed.notify_all();
    table_wanted.notify_all();
}

void Render::State::build_tables() {
    Lock lock(mutex);
    for (;;) {
        table_wanted.wait(lock, [&] { return stopping || table_due(); });
        if (stopping) return;
        scheduler.close_training();
        const std::uint64_t epoch = scheduler.epoch();
        const std::size_t stage = tables.size() - 1;
        std::shared_ptr<const LearnedTable> table = tables.back();
        std::string failure;
        try {
            const auto [own_job, own_film] = std::pair(job, film);
            const Unlocked unlocked(lock);
            table = finish_stage(*own_job, *own_film, stage);
        } catch (const std::exception& error) {
            failure = error.what();
        }
        if (epoch != scheduler.epoch()) continue;
        learning_failure = failure;
        tables.push_back(table);
        scheduler.open_table(table->counters == 0 || !failure.empty());
        work_changed.notify_all();
    }
}

void Render::State::supervise() {
    using namespace std::chrono_literals;
    Lock lock(mutex);
    while (!stopping) {
        const bool busy = std::ranges::any_of(slots, [](const WorkerSlot& slot) { return slot.leases > 0; });
        if (!busy && (paused || complete()) && first_lease && !idle_since) idle_since = last_merge;
        news.wait_for(lock, busy || !(paused || complete()) ? 5ms : 50ms);
        const double time = now();
        const auto give_up = [&](WorkerId worker, std::string reason) {
            slots[worker].abandoned = true;
            retire(worker, WorkerState::Failed, std::move(reason));
        };
        for (const WorkerId hung : scheduler.tick(time)) {
            give_up(hung, fmt::format("it hung: no answer for {:.0f} s", options.policy.hang_seconds));
        }
        for (WorkerId id = 0; id < slots.size(); ++id) {
            // The others must not keep work back for a worker that is compiling.
            if (slots[id].long_in_preparing(time)) scheduler.leave(id);
            const double since = std::max(slots[id].preparing_since.value_or(time), slots[id].last_progress);
            if (time - since > options.prepare_seconds) {
                give_up(id, fmt::format("it hung: not ready after {:.0f} s", options.prepare_seconds));
            }
        }
        constexpr double noticeable_seconds = 0.5;
        overtime |= !time_left && time > scheduler.deadline() + noticeable_seconds &&
                    !scheduler.ledger().covers_image();
        // The scheduler's answers change with time alone: a lease becomes late, or a trial pause ends.
        if (job && !paused && !complete()) work_changed.notify_all();
    }
}

}  // namespace equilux
