#include "engine/session/interactive_render.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/options/frames.hpp"
#include "engine/session/job.hpp"

namespace equilux {

namespace {

using namespace std::chrono_literals;

constexpr double preview_seconds = 0.015;
constexpr double stall_seconds = 0.1;      // after which a preview is taken to be waiting for a compiler
constexpr double slow_pass_seconds = 0.4;  // a longer wait for the first whole picture gets finer previews
constexpr double preview_pixel_limit = 400'000;  // developing more would take longer than a GPU's tracing
constexpr double preview_spp_limit = 64;
constexpr auto stillness = 120ms;  // longer than the gaps between a held key's repeats

void copy_view(const Scene& from, Scene& to) {
    to.camera = from.camera;
    to.max_depth = from.max_depth;
    to.lighting = from.lighting;
}

double usable_rate(const RenderStatus& status) {
    double rate = 0;
    for (const WorkerStatus& worker : status.workers)
        rate += worker.state == WorkerState::Ok ? worker.rate : 0;
    return rate * status.share_efficiency;
}

/// The job, cut down to what the devices can do in that time.
Job preview_of(const Job& job, const RenderStatus& status, double seconds = preview_seconds) {
    const double samples = std::max(usable_rate(status) * seconds, 4.0 * tile_pixels);
    const auto pixels = static_cast<double>(job.size.pixels());
    const double scale = std::sqrt(std::min({samples, preview_pixel_limit, pixels}) / pixels);
    const auto scaled = [&](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
    const double spp = std::clamp(samples / (pixels * scale * scale), 1.0, preview_spp_limit);
    return {.scene = job.scene,
            .size = {scaled(job.size.width), scaled(job.size.height)},
            .seed = job.seed,
            .spp = static_cast<std::uint32_t>(spp),
            .learner = job.learner,
            .exact = job.exact,
            .learns = false};
}

}  // namespace

InteractiveRender::InteractiveRender(Render& render, PictureSink& sink,
                                     std::vector<std::unique_ptr<Worker>> stand_ins)
    : render_(render),
      sink_(sink),
      stand_ins_(stand_ins.empty() ? nullptr : std::make_unique<Render>(std::move(stand_ins))),
      thread_([this] { run(); }) {}

InteractiveRender::~InteractiveRender() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
    render_.shut_down(0.5);
    if (stand_ins_) stand_ins_->shut_down(0.5);
}

std::uint64_t InteractiveRender::show(const Scene& scene, Change change, const RenderSettings& settings) {
    const std::scoped_lock lock(mutex_);
    if (settings.denoise != settings_.denoise) change = std::max(change, Change::Contents);
    if (version_ == 0) change = Change::Everything;
    if (change != Change::View) next_scene_ = scene;
    copy_view(scene, next_scene_);
    change_ = std::max(change, change_.value_or(change));
    changed_at_ = Clock::now();
    settings_ = settings;
    failure_.clear();
    // At once, so that no device takes another lease of the old picture.
    if (!std::exchange(previewing_, true)) render_.set_paused(true);
    changed_.notify_all();
    return ++version_;
}

void InteractiveRender::set_target(std::uint32_t spp) {
    const std::scoped_lock lock(mutex_);
    target_ = spp;
    if (!previewing_) render_.set_target(spp);
}

void InteractiveRender::set_paused(bool paused) {
    const std::scoped_lock lock(mutex_);
    paused_ = paused;
    if (!previewing_) render_.set_paused(paused);
}

RenderStatus InteractiveRender::status() const {
    const std::scoped_lock lock(mutex_);
    RenderStatus status = render_.status();
    if (!previewing_) return status;
    const auto usable = [](const WorkerStatus& worker) {
        return worker.enabled && worker.state != WorkerState::Failed && worker.state != WorkerState::Excluded;
    };
    const RenderState state = std::ranges::none_of(status.workers, usable) ? RenderState::NoWorkers
                              : paused_                                    ? RenderState::Paused
                                                                           : RenderState::Running;
    for (WorkerStatus& worker : status.workers) worker.busy_seconds = worker.samples = 0;
    return {.state = state,
            .size = settings_.size,
            .share_efficiency = status.share_efficiency,
            .workers = std::move(status.workers)};
}

std::shared_ptr<const Film> InteractiveRender::film() const {
    const std::scoped_lock lock(mutex_);
    return previewing_ ? nullptr : render_.film();
}

std::string InteractiveRender::failure() const {
    const std::scoped_lock lock(mutex_);
    return failure_;
}

void InteractiveRender::run() {
    Lock lock(mutex_);
    for (;;) {
        changed_.wait(lock, [&] { return interrupted(); });
        if (stopping_) return;
        try {
            take_up_change(lock);
        } catch (const std::exception& error) {
            if (!lock) lock.lock();
            if (!change_) failure_ = error.what();
            packed_.reset();
        }
    }
}

void InteractiveRender::take_up_change(Lock& lock) {
    const Change change = *std::exchange(change_, std::nullopt);
    if (change != Change::View) scene_ = std::exchange(next_scene_, {});
    if (change == Change::View) copy_view(next_scene_, scene_);
    RenderSettings settings = settings_;
    const std::uint64_t version = version_;
    lock.unlock();

    std::optional<Scene> posed;
    if (settings.sequence.any()) {
        const Frames frames(scene_, settings);
        posed = frames.scene_of(frames.range().first);
        settings = frames.settings_of(frames.range().first);
    }
    const Scene& scene = posed ? *posed : scene_;
    if (change == Change::Everything) packed_.reset();
    if (change == Change::Everything) last_job_.reset();
    packed_ = packed_ && change == Change::View
                  ? repack_view(scene, *packed_)
                  : pack_for(scene, settings, packed_ ? &*packed_ : nullptr, true);
    const std::optional<Job> draft = draft_job(settings);
    Job job = draft ? *draft : real_job(settings);
    const bool previewed = preview(job, version);

    lock.lock();
    if (!previewed || changed_.wait_until(lock, changed_at_ + stillness, [&] { return interrupted(); }))
        return;
    lock.unlock();
    if (draft) job = real_job(settings);
    if (draft && job.scene.features != draft->scene.features && !preview(job, version)) {
        lock.lock();
        return;
    }
    refine_preview(job, version);
    const std::shared_ptr<Film> film = make_film(job);
    lock.lock();
    if (interrupted()) return;
    job.spp = target_;
    render_.set_paused(paused_);
    render_.start(job, film);
    sink_.follow(film);
    previewing_ = false;
}

Job InteractiveRender::real_job(const RenderSettings& settings) {
    Job job = job_for(*packed_, settings);
    job.adaptation.measures = !settings.display.auto_exposure;
    last_job_ = job;
    return job;
}

/// Finding out whether light paths pay would hold a drag up. So a preview does as the last picture did,
/// unless that had light paths and its casters may have changed.
std::optional<Job> InteractiveRender::draft_job(RenderSettings settings) const {
    if (!last_job_ || packed_->caster_count == 0) return std::nullopt;
    settings.light_paths = LightPaths::Never;
    Job job = job_for(*packed_, settings);
    if (!last_job_->scene.features.light_paths) return job;
    job.scene.features.light_paths = true;
    job.learner = last_job_->learner;
    if (job.scene.tables != last_job_->scene.tables || job.scene.features != last_job_->scene.features)
        return std::nullopt;
    return job;
}

/// Returns false if it gave way to a newer change.
bool InteractiveRender::preview(const Job& job, std::uint64_t version) {
    preview_samples_ = 0;
    // Until this preview is done, the devices may be compiling for it, whatever the next change needs.
    const std::pair program(job.scene.features, job.exact);
    const bool compiles = std::exchange(compiled_, std::nullopt) != program;
    render_.start(preview_of(job, render_.status()));
    render_.set_paused(false);
    const auto stalled_at = Clock::now() + std::chrono::duration<double>(compiles ? 0 : stall_seconds);
    while (render_.status().state == RenderState::Running && Clock::now() < stalled_at) render_.wait(0.01);
    if (stand_ins_ && render_.status().state == RenderState::Running) {
        preview_meanwhile(job, version);
        stand_ins_->set_paused(true);
    }
    // The first preview is seen through even when out of date, or a steady drag would show nothing.
    if (!wait_for_preview(Clock::now() + (preview_samples_ > 0 ? 0s : 1s))) return false;
    compiled_ = program;
    show_preview(version, render_.film());
    return true;
}

/// While the devices compile: a quick preview, and then ever finer ones until the scene changes again.
void InteractiveRender::preview_meanwhile(Job job, std::uint64_t version) {
    job.exact = false;
    for (const double seconds : {preview_seconds, 0.1, 0.5, 2.0, 8.0}) {
        stand_ins_->start(preview_of(job, stand_ins_->status(), seconds));
        stand_ins_->set_paused(false);
        for (RenderState state{}; (state = stand_ins_->status().state) != RenderState::Complete;) {
            if (state == RenderState::NoWorkers || render_.status().state != RenderState::Running) return;
            stand_ins_->wait(0.005);
            const std::scoped_lock lock(mutex_);
            if (stopping_ || (change_ && preview_samples_ > 0)) return;
        }
        show_preview(version, stand_ins_->film());
    }
}

/// Steps towards a picture whose first pass is slow. Together they take at most a third as long as that.
void InteractiveRender::refine_preview(const Job& job, std::uint64_t version) {
    const double rate = usable_rate(render_.status());
    const double pass_seconds = rate > 0 ? static_cast<double>(job.size.pixels()) / rate : 0;
    for (const double part : {1.0 / 64, 1.0 / 16, 1.0 / 4}) {
        const Job finer = preview_of(job, render_.status(), part * pass_seconds);
        if (pass_seconds < slow_pass_seconds || finer.size.pixels() * finer.spp < 2 * preview_samples_)
            continue;
        {
            const std::scoped_lock lock(mutex_);
            if (interrupted() || paused_) return;
        }
        render_.start(finer);
        if (!wait_for_preview(Clock::now())) return;
        show_preview(version, render_.film());
    }
}

bool InteractiveRender::wait_for_preview(Clock::time_point patient_until) {
    while (render_.status().state != RenderState::Complete) {
        render_.wait(0.005);
        const std::scoped_lock lock(mutex_);
        if (stopping_ || (change_ && Clock::now() > patient_until)) return false;
    }
    return true;
}

void InteractiveRender::show_preview(std::uint64_t version, std::shared_ptr<const Film> film) {
    const std::size_t samples = film->grid().pixels() * film->spp();
    if (samples <= preview_samples_) return;
    preview_samples_ = samples;
    sink_.show_preview(version, std::move(film));
}

}  // namespace equilux
