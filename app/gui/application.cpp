#include "app/gui/application.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "engine/backends/missing_gpus.hpp"
#include "engine/base/background.hpp"

namespace equilux::gui {

namespace {

constexpr double notice_seconds = 5;
constexpr std::size_t notice_limit = 4;
constexpr double file_check_seconds = 0.2;
constexpr double preview_seconds = 0.08;
constexpr double noticeable_seconds = 0.4;

}  // namespace

Application::Application(const RenderSettings& launch_options, Settings remembered,
                         std::function<void()> on_frame)
    : options(launch_options),
      settings(std::move(remembered)),
      on_frame_(std::move(on_frame)),
      finding_(in_background([choice = options.devices] { return find_devices(choice); })) {}

Application::~Application() {
    for (auto& write : writing_) attempt([&] { write.second.get(); });
}

void Application::update() {
    const double now = seconds_since_launch();
    std::erase_if(notices, [&](const Notice& notice) { return !notice.error && now > notice.expiry; });
    if (is_ready(finding_)) receive_devices();
    if (is_ready(reading_) && dialog == Dialog::None) receive_scene();
    if (is_ready(reading_environment_)) receive_environment();
    receive_images();
    if (document && !reading_.valid() && now > files_checked_ + file_check_seconds) {
        files_checked_ = now;
        if (document->file_changed()) reload();
    }
    if (!devices) return;
    devices->update();
    frame = devices->display.frame();
    const std::uint64_t shown = frame ? frame->version : 0;
    if (frame && options.denoise && !frame->denoiser_error.empty()) {
        complain(frame->denoiser_error);
        Look look = document->shot.look;
        look.denoise = false;
        set_look(look);
    }
    newly_shown_ = std::exchange(version_shown_, shown) != shown;
    if (newly_shown_ || shown == version_) caught_up_ = now;
    advance_playback();
}

void Application::receive_devices() {
    devices.emplace(finding_.get(), options, settings, on_frame_);
    set_paused(paused);
    set_target(options.spp);
    devices->display.set_display(options.display, options.denoise);
    for (std::string& warning : missing_gpu_warnings(devices->devices)) complain(std::move(warning));
    if (devices->recalled()) tell("The devices are set as you left them");
}

void Application::commit(bool in_gesture) {
    // Only now is the picture's shape known, which a model with no camera is framed for.
    if (!document && !reading_.valid()) reading_ = read_scene(options);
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
    if (reading_.valid() && !is_ready(reading_)) return "Reading the scene…";
    if (reading_environment_.valid()) return "Reading the panorama…";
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
    return devices && !playing() && devices->status.state != RenderState::Running &&
           std::ranges::none_of(devices->status.workers, busy) && !reading_.valid() &&
           !reading_environment_.valid() && writing_.empty() && std::ranges::all_of(notices, &Notice::error);
}

void Application::tell(std::string text) {
    if (notices.size() >= notice_limit) notices.pop_front();
    notices.push_back({std::move(text), false, seconds_since_launch() + notice_seconds});
}

void Application::complain(std::string text) {
    note("equilux: " + text);
    std::erase_if(notices, [&](const Notice& notice) { return notice.text == text; });
    tell(std::move(text));
    notices.back().error = true;
}

void Application::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        complain(error.what());
    }
}

void Application::restart(Change change) {
    change_ = std::max(change, change_.value_or(change));
    document->touch();
    posed_.reset();
    if (change == Change::View) return;
    marks_.reset();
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

}  // namespace equilux::gui
