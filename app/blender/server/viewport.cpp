#include "app/blender/server/viewport.hpp"

#include "engine/film/denoise.hpp"
#include "engine/options/overrides.hpp"

namespace equilux::blender {

namespace {

constexpr double patience_seconds = 1;  // a longer wait for the first samples is explained
constexpr double poll_seconds = 0.05;
constexpr double idle_seconds = 3600;

}  // namespace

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
}

void Viewport::show_preview(std::uint64_t /*version*/, std::shared_ptr<const Film> preview) {
    send_picture(channel_, preview->snapshot(), {{"finished", false}});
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
    const auto send = [&] {
        Image image = render_->film()->snapshot();
        if (finished && denoises_) denoise(image, DenoiseQuality::Fast);
        send_progress(channel_, session_, status);
        send_picture(channel_, image, {{"version", version_}, {"finished", finished}});
    };
    if (finished) {
        send();
        render_ = nullptr;
    } else if (status.spp > 0) {
        pace_.send_if_due(send);
    } else if (render_->render().now() > changed_at_ + patience_seconds) {
        send_progress(channel_, session_, status);
    }
    return poll_seconds;
}

}  // namespace equilux::blender
