#include "app/blender/server/viewport.hpp"

#include <algorithm>

#include "engine/base/background.hpp"
#include "engine/film/denoise.hpp"
#include "engine/options/overrides.hpp"

namespace equilux::blender {

namespace {

constexpr double patience_seconds = 1;  // a longer wait for the first samples is explained
constexpr double poll_seconds = 0.05;
constexpr double idle_seconds = 3600;
constexpr double stillness_seconds = 0.4;  // a shorter pause is taken to be part of a drag
constexpr double rest_per_denoising = 3;   // so that the samples keep three quarters of the CPU

}  // namespace

void GrowingDenoiser::begin_picture(double now, bool may_use_gpu) {
    may_use_gpu_ = may_use_gpu;
    is_wanted_ = false;
    due_at_ = now + std::max(stillness_seconds, rest_);
    due_spp_ = 1;
}

void GrowingDenoiser::offer(std::shared_ptr<const Film> film, bool finished, double now) {
    if (work_.valid() || (!finished && (now < due_at_ || film->spp() < due_spp_))) return;
    is_wanted_ = true;
    begun_at_ = now;
    due_spp_ = film->spp() + film->spp() / 2 + 1;  // fewer would hardly show
    work_ = in_background([film = std::move(film), finished, on_gpu = may_use_gpu_] {
        Result result{film->snapshot(), finished};
        denoise(result.image, DenoiseQuality::Fast, on_gpu);
        return result;
    });
}

std::optional<GrowingDenoiser::Result> GrowingDenoiser::take(double now) {
    if (!is_ready(work_)) return std::nullopt;
    std::future<Result> done = std::move(work_);
    if (!is_wanted_) return std::nullopt;
    rest_ = rest_per_denoising * (now - begun_at_);
    due_at_ = now + rest_;
    return done.get();
}

void Viewport::show(const Scene& scene, Change change, const RenderSettings& settings, int version) {
    render_ = &session_.interact(settings, *this);
    Render& devices = render_->render();
    if (change != Change::View) resolve_overrides(settings, workers_of(devices)).apply_to(devices);
    render_->show(scene, change, settings);
    render_->set_target(settings.spp_goal());
    denoises_ = settings.denoise;
    version_ = version;
    changed_at_ = devices.now();
    pace_ = {};
    shows_denoised_ = false;
    denoiser_.begin_picture(changed_at_, settings.devices.may_have_gpu());
}

void Viewport::show_preview(std::uint64_t /*version*/, std::shared_ptr<const Film> preview) {
    send_picture(channel_, preview->snapshot(), {{"finished", false}, {"denoised", false}});
}

void Viewport::send(const Image& image, bool finished, bool denoised) const {
    send_picture(channel_, image, {{"version", version_}, {"finished", finished}, {"denoised", denoised}});
}

double Viewport::advance() {
    if (render_ == nullptr) return idle_seconds;
    if (const std::string failure = render_->failure(); !failure.empty()) throw InputError(failure);
    const RenderStatus status = render_->status();
    require_devices(status);
    for (const WorkerStatus& worker : status.workers) {
        if (!worker.refusal.empty()) throw SettingRefused(worker.info.id + ": " + worker.refusal);
    }
    const bool finished = status.state == RenderState::Complete;
    const double now = render_->render().now();
    if (const std::optional<GrowingDenoiser::Result> clean = denoiser_.take(now)) {
        shows_denoised_ = true;
        send_progress(channel_, session_, status);
        send(clean->image, clean->finished, true);
        if (clean->finished) render_ = nullptr;
    } else if (finished && !denoises_) {
        send_progress(channel_, session_, status);
        send(render_->film()->snapshot(), true, false);
        render_ = nullptr;
    } else if (status.spp > 0) {
        pace_.send_if_due([&] {
            send_progress(channel_, session_, status, finished);
            if (!shows_denoised_) send(render_->film()->snapshot(), false, false);
        });
        if (denoises_) denoiser_.offer(render_->film(), finished, now);
    } else if (now > changed_at_ + patience_seconds) {
        send_progress(channel_, session_, status);
    }
    return poll_seconds;
}

}  // namespace equilux::blender
