#include "engine/render/render.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/render/render_state.hpp"

namespace equilux {

static_assert(tile_side == kernel::TILE_SIDE);

namespace {

using Seconds = std::chrono::duration<double>;

WorkerStatus status_of(const Render::State& state, WorkerId id) {
    const Render::State::WorkerSlot& slot = state.slots[id];
    WorkerStatus status = slot.status;
    status.settled = slot.out_of_service() || slot.orders_seen == slot.orders;
    status.compiling &= !status.settled;
    if (slot.out_of_service()) return status;
    if (status.state == WorkerState::Ok) status.rate = state.scheduler.rate(id);
    status.asked_share = state.scheduler.asked_share(id);
    status.reason.clear();
    if (!status.enabled) {
        status.state = WorkerState::Off;
        status.reason = "switched off";
    } else if (status.state == WorkerState::Preparing || slot.long_in_preparing(state.now())) {
        status.state = WorkerState::Preparing;
        status.reason = "compiling and checking the kernels";
    } else if (const auto verdict = state.scheduler.parked(id)) {
        status.state = WorkerState::Parked;
        status.reason = fmt::format("it adds {:.1f} million samples/s but costs the others {:.1f} million",
                                    verdict->adds / 1e6, verdict->costs / 1e6);
    }
    return status;
}

std::shared_ptr<const Job> with_first_table(Job job, const Job* previous) {
    if (previous != nullptr && previous->learner == job.learner) {
        job.first_table = previous->first_table;
    } else {
        job.first_table =
            job.learner ? std::make_shared<const LearnedTable>(job.learner->first_table()) : nullptr;
    }
    return std::make_shared<const Job>(std::move(job));
}

Ledger ledger_for(const Job& job, const Film& film, const LearningPlan& plan) {
    const std::vector<Film::TileState> tiles = film.tile_states();
    std::vector<RangeSet> committed(tiles.size());
    std::ranges::transform(tiles, committed.begin(), &Film::TileState::samples);
    Ledger ledger(job.size, job.spp, std::move(committed), plan.stages);
    for (std::size_t table = 0; table < plan.tables.size(); ++table) {
        if (table > 0)
            ledger.open_table(table + 1 == plan.tables.size() && plan.tables.back()->counters == 0);
        ledger.set_photons(job.photons_under(plan.tables[table].get()).per_sample());
    }
    if (job.adaptation.by_need || job.adaptation.noise > 0) {
        ledger.adapt(job.adaptation.noise);
        for (std::uint32_t tile = 0; tile < tiles.size(); ++tile) ledger.note_noise(tile, tiles[tile].noise);
    }
    return ledger;
}

}  // namespace

std::shared_ptr<Film> make_film(const Job& job, std::vector<std::uint64_t> zeros) {
    return std::make_shared<Film>(job.size, job.scene.features.channels,
                                  job.scene.exponent - kernel::FRACTION_BITS, std::move(zeros));
}

Render::Render(std::vector<std::unique_ptr<Worker>> workers, const RenderOptions& options)
    : state_(std::make_shared<State>(std::move(workers), options)) {
    for (WorkerId id = 0; id < state_->slots.size(); ++id)
        threads_.emplace_back([state = state_, id] { run_worker(*state, id); });
    supervisor_ = std::thread([state = state_] { state->supervise(); });
    table_builder_ = std::thread([state = state_] { state->build_tables(); });
}

Render::~Render() {
    if (!supervisor_.joinable()) return;
    stop();
    {
        // A thread still in a driver would crash the program's exit, so it gets time to come back.
        State::Lock lock(state_->mutex);
        state_->news.wait_for(lock, Seconds(state_->options.policy.hang_seconds),
                              [&] { return std::ranges::all_of(state_->slots, &State::WorkerSlot::exited); });
    }
    shut_down(0);
}

void Render::start(const Job& job, std::shared_ptr<Film> film) {
    if (!film) film = make_film(job);
    State::Lock lock(state_->mutex);
    std::shared_ptr<const Job> shared_job = state_->job;
    lock.unlock();
    shared_job = with_first_table(job, shared_job.get());
    LearningPlan plan = plan_learning(*shared_job, *film);
    const Adaptation& adaptation = job.adaptation;
    const bool measures = adaptation.measures || adaptation.by_need || adaptation.noise > 0;
    film->meter_noise(
        {.display = measures ? adaptation.display : NoiseScale{}, .saved = adaptation.noise > 0});
    film->set_target(job.spp);
    Ledger ledger = ledger_for(job, *film, plan);
    if (measures) ledger.allow_for_metering();

    lock.lock();
    state_->scheduler.restart(std::move(ledger));
    state_->job.swap(shared_job);
    state_->film.swap(film);
    state_->tables.swap(plan.tables);
    state_->learning_failure.clear();
    state_->overtime = false;
    state_->first_lease.reset();
    state_->time_left = job.seconds;
    state_->idle_since.reset();
    state_->idle_seconds = 0;
    for (State::WorkerSlot& slot : state_->slots) {
        ++slot.orders;
        slot.status.samples = 0;
        slot.status.busy_seconds = 0;
    }
    state_->announce();
    lock.unlock();  // before the old film is freed
}

void Render::set_target(std::uint32_t spp) {
    const std::scoped_lock lock(state_->mutex);
    state_->scheduler.set_target(spp);
    if (state_->film) state_->film->set_target(spp);
    state_->announce();
}

void Render::set_paused(bool paused) {
    const std::scoped_lock lock(state_->mutex);
    if (paused && !state_->complete()) {
        if (!state_->time_left) state_->time_left = state_->scheduler.deadline() - state_->now();
        state_->scheduler.set_deadline(std::numeric_limits<double>::infinity());
    }
    state_->paused = paused;
    state_->announce();
}

void Render::set_shares(std::vector<Share> shares) {
    const std::scoped_lock lock(state_->mutex);
    state_->shares = std::move(shares);
    state_->apply_shares();
    state_->announce();
}

void Render::set_enabled(WorkerId worker, bool enabled) {
    const std::scoped_lock lock(state_->mutex);
    state_->set_enabled(worker, enabled);
    state_->update_substitutes();
    state_->announce();
}

void Render::set_settings(WorkerId worker, const WorkerSettings& settings) {
    const std::scoped_lock lock(state_->mutex);
    State::WorkerSlot& slot = state_->slots.at(worker);
    slot.wanted = settings;
    slot.status.refusal.clear();
    ++slot.orders;
    state_->update_substitutes();
    state_->announce();
}

void Render::sweep(WorkerId worker) {
    const std::scoped_lock lock(state_->mutex);
    State::WorkerSlot& slot = state_->slots.at(worker);
    slot.status.sweeping = !slot.out_of_service();
    state_->announce();
}

void Render::measure_afresh() {
    const std::scoped_lock lock(state_->mutex);
    state_->scheduler.measure_afresh();
    state_->announce();
}

RenderStatus Render::status() const {
    State::Lock lock(state_->mutex);
    RenderStatus status{.state = state_->render_state(),
                        .epoch = state_->scheduler.epoch(),
                        .size = state_->scheduler.ledger().grid(),
                        .samples_left = state_->scheduler.ledger().uncommitted(),
                        .overtime = state_->overtime,
                        .learning_failure = state_->learning_failure,
                        .share_efficiency = state_->scheduler.share_efficiency()};
    if (state_->first_lease) {
        status.seconds = std::max(0.0, state_->last_merge - *state_->first_lease - state_->idle_seconds);
    }
    for (WorkerId id = 0; id < state_->enlisted; ++id) {
        status.workers.push_back(status_of(*state_, id));
        status.samples += status.workers.back().samples;
    }
    const std::shared_ptr<const Film> current = state_->film;
    lock.unlock();
    if (!current) return status;
    const Film::Summary summary = current->summary();
    status.spp = summary.fewest_samples;
    status.most_spp = summary.most_samples;
    status.capped_samples = summary.counts.capped;
    status.nan_samples = summary.counts.nan;
    status.noise = summary.worst_noise;
    status.mean_noise = summary.mean_noise;
    return status;
}

std::shared_ptr<const Film> Render::film() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->film;
}

std::vector<Activity> Render::timeline() const {
    const std::scoped_lock lock(state_->mutex);
    return {state_->timeline.begin(), state_->timeline.end()};
}

double Render::now() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->now();
}

void Render::wait(double seconds) const {
    State::Lock lock(state_->mutex);
    state_->news.wait_for(lock, Seconds(seconds), [&] { return state_->news_count != state_->news_seen; });
    state_->news_seen = state_->news_count;
}

void Render::stop() {
    State::Lock lock(state_->mutex);
    state_->stopping = true;
    state_->called_up.notify_all();
    state_->announce();
    state_->news.wait(lock, [&] { return state_->merges == 0; });
}

bool Render::shut_down(double seconds) {
    stop();
    State::Lock lock(state_->mutex);
    state_->news.wait_for(lock, Seconds(seconds), [&] {
        return std::ranges::all_of(state_->slots,
                                   [](const State::WorkerSlot& slot) { return slot.leases == 0; });
    });
    std::vector<bool> exited;
    for (WorkerId id = 0; id < state_->slots.size(); ++id) {
        State::WorkerSlot& slot = state_->slots[id];
        const bool only_slow = state_->now() - slot.last_progress < seconds;
        if (slot.leases > 0 && seconds > 0 && !only_slow) {
            slot.abandoned = true;
            state_->retire(id, WorkerState::Failed, "it hung: its last lease never came back");
        }
        exited.push_back(slot.exited);
    }
    lock.unlock();
    if (supervisor_.joinable()) supervisor_.join();
    if (table_builder_.joinable()) table_builder_.join();
    for (std::size_t id = 0; id < threads_.size(); ++id)
        exited[id] ? threads_[id].join() : threads_[id].detach();
    threads_.clear();
    return std::ranges::all_of(exited, std::identity{});
}

}  // namespace equilux
