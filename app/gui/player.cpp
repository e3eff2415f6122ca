#include "app/gui/player.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/common/process.hpp"
#include "app/gui/application.hpp"
#include "engine/options/frames.hpp"

namespace equilux::gui {

int Player::last_frame() const {
    return app_.document ? last_frame_of(app_.document->shot.scene, app_.options.sequence) : 0;
}

int Player::shown_frame() const {
    return app_.options.sequence.frames.value_or(FrameRange{}).first;
}

void Player::show_frame(int number) {
    if (app_.options.sequence.frames && number == shown_frame()) return;
    app_.options.sequence.frames = {number, number};
    app_.restart(Change::Contents);
}

void Player::scrub_to(int number) {
    set_playing(false);
    if (last_frame() > 0) show_frame(std::clamp(number, 0, last_frame()));
}

void Player::set_playing(bool play) {
    played_from_.reset();
    if (play && last_frame() > 0)
        played_from_ = seconds_since_launch() - shown_frame() / app_.options.sequence.fps;
}

void Player::choose_animation(std::string name) {
    app_.options.sequence = {.animation = std::move(name)};
    show_frame(0);
    set_playing(playing());
}

void Player::advance() {
    if (!played_from_) return;
    const double frames = (seconds_since_launch() - *played_from_) * app_.options.sequence.fps;
    show_frame(static_cast<int>(std::fmod(frames, last_frame() + 1)));
}

}  // namespace equilux::gui
