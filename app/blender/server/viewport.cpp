#include "app/blender/server/viewport.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/film/denoise.hpp"
#include "engine/options/overrides.hpp"
#include "engine/session/job.hpp"

namespace equilux::blender {

namespace {

constexpr double lease_seconds = 0.01;  // a change waits for the leases that the devices hold
constexpr double preview_seconds = 0.03;
constexpr double least_preview_pixels = 4096;
constexpr double stillness_seconds = 0.1;
constexpr double patience_seconds = 1;
constexpr double poll_seconds = 0.05;
constexpr double idle_seconds = 3600;

RenderOptions interactive_options() {
    RenderOptions options;
    options.policy.lease_seconds = lease_seconds;
    options.policy.first_round_seconds = 2 * lease_seconds;
    return options;
}

/// One sample for each of as many pixels as the devices can do in a moment.
Job coarse_job(const Job& job, const RenderStatus& status) {
    double rate = 0;
    for (const WorkerStatus& worker : status.workers)
        rate += worker.state == WorkerState::Ok ? worker.rate : 0;
    const double pixels = std::max(rate * preview_seconds, least_preview_pixels);
    const double scale = std::min(1.0, std::sqrt(pixels / static_cast<double>(job.size.pixels())));
    const auto scaled = [&](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
    return {.scene = job.scene,
            .size = {scaled(job.size.width), scaled(job.size.height)},
            .seed = job.seed,
            .spp = 1,
            .learner = job.learner,
            .exact = job.exact,
            .learns = false};
}

}  // namespace

Viewport::Viewport(const Channel& channel)
    : channel_(channel), session_(local_workers, interactive_options()) {}

void Viewport::show(Scene scene, bool only_view_changed, RenderSettings settings, int version) {
    scene_ = std::move(scene);
    settings_ = std::move(settings);
    version_ = version;
    must_repack_ |= !only_view_changed;
    stage_ = Stage::Changed;
    if (render_ != nullptr) render_->set_paused(true);
}

double Viewport::advance() {
    switch (stage_) {
        case Stage::Changed:
            preview();
            return stillness_seconds;
        case Stage::Previewed:
            render_->start(job_);
            pace_ = {};
            stage_ = Stage::Refining;
            return poll_seconds;
        case Stage::Refining:
            refine();
            return poll_seconds;
        case Stage::Idle:
            break;
    }
    return idle_seconds;
}

void Viewport::preview() {
    render_ = &session_.devices(settings_);
    if (std::exchange(must_repack_, false)) {
        resolve_overrides(settings_, workers_of(*render_)).apply_to(*render_);
        packed_ = pack_for(scene_, settings_, packed_ ? &*packed_ : nullptr, true);
    } else {
        packed_ = repack_view(scene_, *packed_);
    }
    job_ = job_for(*packed_, settings_);
    render_->start(coarse_job(job_, render_->status()));
    render_->set_paused(false);
    // It is seen through even when it is out of date, or a steady drag would show nothing.
    const double patient_until = render_->now() + patience_seconds;
    for (RenderStatus status; (status = render_->status()).state != RenderState::Complete;) {
        require_devices(status);
        if (render_->now() > patient_until) {
            if (channel_.has_message()) return;
            send_progress(channel_, session_, status);
        }
        render_->wait(poll_seconds);
    }
    send_picture(channel_, render_->film()->snapshot(), {{"version", version_}, {"finished", false}});
    stage_ = Stage::Previewed;
}

void Viewport::refine() {
    const RenderStatus status = render_->status();
    require_devices(status);
    for (const WorkerStatus& worker : status.workers) {
        if (!worker.refusal.empty()) throw SettingRefused(worker.info.id + ": " + worker.refusal);
    }
    const bool finished = status.state == RenderState::Complete;
    const auto send = [&] {
        Image image = render_->film()->snapshot();
        if (finished && settings_.denoise) denoise(image, DenoiseQuality::Fast);
        send_progress(channel_, session_, status);
        send_picture(channel_, image, {{"version", version_}, {"finished", finished}});
    };
    if (finished) {
        send();
        stage_ = Stage::Idle;
    } else if (status.spp > 0) {
        pace_.send_if_due(send);
    }
}

}  // namespace equilux::blender
