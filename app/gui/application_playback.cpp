// The part of Application that plays an animation. Its frame is kept in the settings, as --frames would give
// it.

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/common/process.hpp"
#include "app/gui/application.hpp"
#include "engine/options/frames.hpp"

namespace equilux::gui {

int Application::last_frame() const {
    return document ? last_frame_of(document->shot.scene, options.sequence) : 0;
}

int Application::shown_frame() const {
    return options.sequence.frames.value_or(FrameRange{}).first;
}

void Application::show_frame(int number) {
    if (options.sequence.frames && number == shown_frame()) return;
    options.sequence.frames = {number, number};
    restart(Change::Contents);
}

void Application::scrub_to(int number) {
    set_playing(false);
    if (last_frame() > 0) show_frame(std::clamp(number, 0, last_frame()));
}

void Application::set_playing(bool play) {
    played_from_.reset();
    if (play && last_frame() > 0)
        played_from_ = seconds_since_launch() - shown_frame() / options.sequence.fps;
}

void Application::choose_animation(std::string name) {
    options.sequence = {.animation = std::move(name)};
    show_frame(0);
    set_playing(playing());
}

void Application::advance_playback() {
    // It keeps to the clock, and drops the frames that there is no time to show.
    if (!played_from_ || version_shown_ != version_) return;
    const double frames = (seconds_since_launch() - *played_from_) * options.sequence.fps;
    show_frame(static_cast<int>(std::fmod(frames, last_frame() + 1)));
}

}  // namespace equilux::gui
