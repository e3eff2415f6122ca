#include "engine/render/render_state.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace equilux {

Render::State::State(std::vector<std::unique_ptr<Worker>> workers, const RenderOptions& render_options)
    : options(render_options), scheduler(workers.size(), render_options.policy), slots(workers.size()) {
    for (std::unique_ptr<Worker>& worker : workers) {
        const std::string replaced = worker->info().replaces;
        if (replaced.empty()) {
            enlist(std::move(worker));
            continue;
        }
        const auto principal =
            std::ranges::find(slots, replaced, [](const WorkerSlot& slot) { return slot.status.info.id; });
        substitutes.push_back({static_cast<WorkerId>(principal - slots.begin()), std::move(worker)});
    }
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
    update_substitutes();
    announce();
}

WorkerId Render::State::enlist(std::unique_ptr<Worker> worker) {
    WorkerSlot& slot = slots[enlisted];
    slot.status = {.info = worker->info()};
    slot.worker = std::move(worker);
    called_up.notify_all();
    return static_cast<WorkerId>(enlisted++);
}

void Render::State::set_enabled(WorkerId worker, bool enabled) {
    WorkerSlot& slot = slots.at(worker);
    slot.status.enabled = enabled;
    if (!enabled) scheduler.leave(worker);
    if (enabled && slot.out_of_service() && !slot.abandoned) slot.status.state = WorkerState::Preparing;
    ++slot.orders;
}

void Render::State::update_substitutes() {
    if (stopping) return;
    for (Substitute& substitute : substitutes) {
        WorkerSlot& principal = slots[substitute.principal];
        const bool needed =
            principal.status.enabled && std::ranges::none_of(substitutes, [&](const Substitute& other) {
                const WorkerSlot& fellow = slots[other.principal];
                return fellow.status.info.host == principal.status.info.host && fellow.usable();
            });
        if (needed && !substitute.id) {
            substitute.id = enlist(std::move(substitute.worker));
            principal.status.reason +=
                fmt::format("; {} takes its place", slots[*substitute.id].status.info.name);
            apply_shares();
        }
        if (!substitute.id) continue;
        WorkerSlot& slot = slots[*substitute.id];
        const WorkerSettings wanted{.compute_units = principal.wanted.compute_units};
        if (std::exchange(slot.wanted, wanted) != wanted) ++slot.orders;
        if (slot.status.enabled != needed) set_enabled(*substitute.id, needed);
    }
}

void Render::State::apply_shares() {
    std::vector<Share> all = shares;
    for (Share& share : all) {
        for (const Substitute& substitute : substitutes) {
            if (substitute.id && std::ranges::count(share.workers, substitute.principal) > 0)
                share.workers.push_back(*substitute.id);
        }
    }
    scheduler.set_shares(std::move(all));
}

bool Render::State::complete() const {
    return job && merges == 0 && scheduler.finished(now());
}

RenderState Render::State::render_state() const {
    if (complete()) return RenderState::Complete;
    if (merges == 0 && std::ranges::none_of(slots, &WorkerSlot::usable)) return RenderState::NoWorkers;
    return paused ? RenderState::Paused : RenderState::Running;
}

void Render::State::announce() {
    ++news_count;
    news.notify_all();
    work_changed.notify_all();
    table_wanted.notify_all();
}

bool Render::State::is_too_late_for(std::size_t stage) const {
    // The first two tables cost little and gain most. A later one also holds up adapting to noise.
    constexpr std::size_t always_learned = 2;
    constexpr double least_use = 2;  // the render's samples, over those before the table
    const std::vector<LearningStage> stages = job->learner->stages();
    const bool promises_bytes = job->spp != spp_limit || job->adaptation.noise > 0;
    const auto may_yet_join = [](const WorkerSlot& slot) {
        return slot.usable() && slot.orders_seen != slot.orders;
    };
    if (!job->is_final || promises_bytes || stage < always_learned || stage >= stages.size() ||
        std::ranges::any_of(slots, may_yet_join))
        return false;
    const double spp_to_come = scheduler.samples_in_time(now()) / static_cast<double>(job->size.pixels());
    return stages[stage].training.first + spp_to_come < least_use * stages[stage].first_use;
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
        scheduler.open_table(table->counters == 0 || !failure.empty() || is_too_late_for(stage + 1),
                             job->photons_under(table.get()).per_sample());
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
