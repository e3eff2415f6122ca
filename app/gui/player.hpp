#pragma once

#include <optional>
#include <string>

namespace equilux::gui {

class Application;

/// Plays an animation. The frame on show is kept in the options, as --frames would give it.
class Player {
public:
    explicit Player(Application& app) : app_(app) {}

    /// Of the chosen animation; 0 if the scene has none.
    int last_frame() const;
    int shown_frame() const;
    bool playing() const { return played_from_.has_value(); }
    void set_playing(bool play);
    /// Stops at that frame.
    void scrub_to(int number);
    /// Empty for all of them.
    void choose_animation(std::string name);
    /// Keeps to the clock, and drops the frames that there is no time to show.
    void advance();

private:
    void show_frame(int number);

    Application& app_;
    std::optional<double> played_from_;  // when frame 0 was, or would have been, shown
};

}  // namespace equilux::gui
