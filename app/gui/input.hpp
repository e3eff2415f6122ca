#pragma once

#include <bitset>
#include <deque>
#include <string>
#include <vector>

struct GLFWwindow;

namespace equilux::gui {

/// Keys that type nothing, beside the characters in Input::keys.
enum Key : char32_t {
    Escape = 0xF0000,
    Left,
    Right,
    Up,
    Down,
    PageUp,
    PageDown,
    Home,
    CtrlO,
    CtrlS,
    Undo,
    Redo
};

/// What the user did since the last frame.
struct Input {
    std::u32string keys;
    std::vector<std::string> dropped_files;
    bool close = false;
};

/// Passes a window's events on to Dear ImGui, and gathers those that the program acts on itself.
/// They go through a queue, so that however slow the frames are no quick key is missed, no click lands where
/// the pointer went next, and no key meant for a field reaches the view.
class Events {
public:
    explicit Events(GLFWwindow* window);
    Events(const Events&) = delete;
    Events& operator=(const Events&) = delete;

    /// Whether the interface has yet to show the effect of some event.
    bool pending() const { return frames_owed_ > 0 || !queue_.empty(); }
    /// Holds events back for some frames, while something that has just opened takes the keyboard.
    void rest(int frames);
    /// Starts the back end's frame.
    Input next_frame();

private:
    struct Event {
        enum class Kind { Move, Scroll, Button, Key, Character } kind;
        int code = 0, scancode = 0, action = 0, modifiers = 0;
        double x = 0, y = 0;
    };

    static Events& of(GLFWwindow* window);
    void deliver_a_frameful();
    void correct_state() const;
    void deliver(const Event& event);

    GLFWwindow* window_;
    std::deque<Event> queue_;
    Input input_;
    int frames_owed_ = 0;
    Event pointer_{Event::Kind::Move};
    std::bitset<8> buttons_;
    std::bitset<512> keys_;
    int frames_to_rest_ = 0;
};

}  // namespace equilux::gui
