#include "app/gui/application.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "engine/backends/missing_gpus.hpp"
#include "engine/base/background.hpp"
#include "engine/options/frames.hpp"

namespace equilux::gui {

namespace {

constexpr double preview_seconds = 0.08;
constexpr double noticeable_seconds = 0.4;

}  // namespace

Application::Application(const RenderSettings& launch_options, Settings remembered,
                         std::function<void()> on_frame)
    : options(launch_options),
      settings(std::move(remembered)),
      on_frame_(std::move(on_frame)),
      finding_(in_background([choice = options.devices] { return find_devices(choice); })) {}

void Application::update() {
    const double now = seconds_since_launch();
    notices.drop_expired();
    if (is_ready(finding_)) receive_devices();
    files.update();
    if (!devices) return;
    devices->update();
    frame = devices->display.frame();
    const std::uint64_t shown = frame ? frame->version : 0;
    if (frame && options.denoise && !frame->denoiser_error.empty()) {
        notices.complain(frame->denoiser_error);
        Look look = document->shot.look;
        look.denoise = false;
        editor.set_look(look);
    }
    newly_shown_ = std::exchange(version_shown_, shown) != shown;
    if (newly_shown_ || shown == version_) caught_up_ = now;
    if (shown == version_) player.advance();
}

void Application::receive_devices() {
    devices.emplace(finding_.get(), options, settings, on_frame_);
    set_paused(paused);
    set_target(options.spp);
    devices->display.set_display(options.display, options.denoise, options.devices.may_have_gpu());
    for (std::string& warning : missing_gpu_warnings(devices->devices)) notices.complain(std::move(warning));
    if (devices->recalled()) notices.tell("The devices are set as you left them");
}

void Application::commit(bool in_gesture) {
    // Only now is the picture's shape known, which a model with no camera is framed for.
    files.open_first_scene();
    const auto samples_depend_on = [](const RenderSettings& of) {
        // Noise is measured in the displayed picture.
        return std::tuple(of.size, of.seed, of.seconds, of.noise, of.exact,
                          of.noise ? of.display : Display{});
    };
    if (document && !in_gesture) document->end_step(seconds_since_launch());
    if (!devices || !document) return;
    if (!change_ && samples_depend_on(options) == samples_depend_on(shown_settings_)) return;
    shown_settings_ = options;
    if (version_shown_ == version_) caught_up_ = seconds_since_launch();
    version_ =
        devices->live.show(document->shot.scene, std::exchange(change_, {}).value_or(Change::View), options);
}

std::string Application::hold_up() const {
    if (std::string reading = files.hold_up(); !reading.empty()) return reading;
    if (!devices) return "Looking for devices…";
    if (!document || (version_shown_ > 0 && seconds_since_launch() - caught_up_ < noticeable_seconds))
        return {};
    const std::string ids = compiling();
    const double seconds = seconds_since_launch() - caught_up_;
    return ids.empty() ? "Preparing the scene…"
                       : fmt::format("Compiling the kernels for {}…  {:.0f} s", ids, seconds);
}

std::string Application::compiling() const {
    std::string ids;
    if (!devices) return ids;
    for (const WorkerStatus& worker : devices->status.workers) {
        if (worker.state == WorkerState::Preparing) ids += (ids.empty() ? "" : ", ") + worker.info.id;
    }
    return ids;
}

bool Application::expects_preview() const {
    return version_shown_ != version_ && !newly_shown_ &&
           seconds_since_launch() - caught_up_ < preview_seconds;
}

bool Application::idle() const {
    const auto busy = [](const WorkerStatus& worker) {
        return worker.sweeping || worker.state == WorkerState::Preparing;
    };
    return devices && !player.playing() && devices->status.state != RenderState::Running &&
           std::ranges::none_of(devices->status.workers, busy) && !files.busy() &&
           std::ranges::all_of(notices.shown, &Notice::error);
}

void Application::restart(Change change) {
    change_ = std::max(change, change_.value_or(change));
    document->touch();
    posed_.reset();
    if (change == Change::View) return;
    selection.forget_marks();
    ++contents_version_;
}

void Application::set_paused(bool pause) {
    paused = pause;
    if (devices) devices->live.set_paused(pause);
}

void Application::set_target(std::optional<std::uint32_t> spp) {
    options.spp = spp;
    if (devices) devices->live.set_target(spp.value_or(spp_limit));
}

void Application::quit() {
    unless_edits_are_lost("Save them before quitting?", [this] { finished = true; });
}

void Application::unless_edits_are_lost(std::string what_next, std::function<void()> action) {
    if (!document || !document->edited()) return action();
    question = std::move(what_next);
    postponed = std::move(action);
    dialog = Dialog::UnsavedEdits;
}

const Scene& Application::shown_scene() {
    if (!options.sequence.any()) return document->shot.scene;
    if (!posed_) posed_ = Frames(document->shot.scene, options).scene_of(player.shown_frame());
    return *posed_;
}

}  // namespace equilux::gui
