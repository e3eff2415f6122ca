#include "app/gui/input.hpp"

#include <algorithm>
#include <utility>

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>

// Dear ImGui 1.86 reads the state of the mouse at each frame; later versions take events.
#define IMGUI_TAKES_EVENTS (IMGUI_VERSION_NUM >= 18900)

namespace equilux::gui {

namespace {

constexpr int frames_to_settle = 2;

char32_t key_for(int code, int modifiers) {
    constexpr std::pair<int, Key> keys[] = {{GLFW_KEY_ESCAPE, Escape},  {GLFW_KEY_LEFT, Left},
                                            {GLFW_KEY_RIGHT, Right},    {GLFW_KEY_UP, Up},
                                            {GLFW_KEY_DOWN, Down},      {GLFW_KEY_HOME, Home},
                                            {GLFW_KEY_PAGE_UP, PageUp}, {GLFW_KEY_PAGE_DOWN, PageDown}};
    for (const auto& [glfw_key, key] : keys) {
        if (glfw_key == code) return key;
    }
    if ((modifiers & GLFW_MOD_CONTROL) == 0 || code == GLFW_KEY_UNKNOWN) return 0;
    // A code stands for a place on a US keyboard, and Y and Z lie elsewhere on a German or French one.
    const char* name = glfwGetKeyName(code, 0);
    if (name != nullptr && *name >= 'a' && *name <= 'z') code = GLFW_KEY_A + (*name - 'a');
    if (code == GLFW_KEY_Z) return (modifiers & GLFW_MOD_SHIFT) != 0 ? Redo : Undo;
    if (code == GLFW_KEY_Y) return Redo;
    if (code == GLFW_KEY_O) return CtrlO;
    if (code == GLFW_KEY_S) return CtrlS;
    return 0;
}

}  // namespace

Events::Events(GLFWwindow* window) : window_(window) {
    using enum Event::Kind;
    glfwSetWindowUserPointer(window, this);
    glfwSetCursorPosCallback(window, [](GLFWwindow* self, double x, double y) {
        of(self).queue_.push_back({.kind = Move, .x = x, .y = y});
    });
    glfwSetMouseButtonCallback(window, [](GLFWwindow* self, int button, int action, int modifiers) {
        of(self).queue_.push_back({Button, button, 0, action, modifiers});
    });
    glfwSetKeyCallback(window, [](GLFWwindow* self, int key, int scancode, int action, int modifiers) {
        of(self).queue_.push_back({Key, key, scancode, action, modifiers});
    });
    glfwSetCharCallback(window, [](GLFWwindow* self, unsigned character) {
        of(self).queue_.push_back({Character, static_cast<int>(character)});
    });
    glfwSetScrollCallback(window, [](GLFWwindow* self, double x, double y) {
        of(self).queue_.push_back({.kind = Scroll, .x = x, .y = y});
    });
    glfwSetCursorEnterCallback(window, [](GLFWwindow* self, int entered) {
        ImGui_ImplGlfw_CursorEnterCallback(of(self).window_, entered);
    });
    glfwSetWindowFocusCallback(window, [](GLFWwindow* self, int focused) {
        ImGui_ImplGlfw_WindowFocusCallback(of(self).window_, focused);
    });
    glfwSetDropCallback(window, [](GLFWwindow* self, int count, const char** paths) {
        of(self).input_.dropped_files.assign(paths, paths + count);
    });
    glfwSetWindowCloseCallback(window, [](GLFWwindow* self) { of(self).input_.close = true; });
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* self) { of(self); });
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow* self, int, int) { of(self); });
    glfwGetCursorPos(window, &pointer_.x, &pointer_.y);
}

/// Every event comes through here, so this is also where frames are asked for.
Events& Events::of(GLFWwindow* window) {
    Events& events = *static_cast<Events*>(glfwGetWindowUserPointer(window));
    events.frames_owed_ = std::max(events.frames_owed_, frames_to_settle);
    return events;
}

void Events::deliver(const Event& event) {
    const bool down = event.action != GLFW_RELEASE;
    switch (event.kind) {
        case Event::Kind::Move:
            pointer_ = event;
            return;
        case Event::Kind::Scroll:
            return ImGui_ImplGlfw_ScrollCallback(window_, event.x, event.y);
        case Event::Kind::Button:
            if (event.code < ImGuiMouseButton_COUNT) buttons_.set(event.code, down);
            return;
        case Event::Kind::Key:
            if (const char32_t key = key_for(event.code, event.modifiers); key != 0 && down) {
                if (event.action == GLFW_PRESS || key != Escape) input_.keys += key;
            }
            if (event.code >= 0) keys_.set(event.code, down);
            return ImGui_ImplGlfw_KeyCallback(window_, event.code, event.scancode, event.action,
                                              event.modifiers);
        case Event::Kind::Character:
            input_.keys += static_cast<char32_t>(event.code);
            return ImGui_ImplGlfw_CharCallback(window_, event.code);
    }
}

/// The back end has asked GLFW how things stand now, which may be ahead of the queue.
void Events::correct_state() const {
    ImGuiIO& io = ImGui::GetIO();
#if IMGUI_TAKES_EVENTS
    io.ConfigInputTrickleEventQueue = false;
    io.AddMousePosEvent(pointer_.x, pointer_.y);
    for (int button = 0; button < ImGuiMouseButton_COUNT; ++button)
        io.AddMouseButtonEvent(button, buttons_[button]);
    io.AddKeyEvent(ImGuiMod_Ctrl, keys_[GLFW_KEY_LEFT_CONTROL] || keys_[GLFW_KEY_RIGHT_CONTROL]);
    io.AddKeyEvent(ImGuiMod_Shift, keys_[GLFW_KEY_LEFT_SHIFT] || keys_[GLFW_KEY_RIGHT_SHIFT]);
#else
    io.MousePos = ImVec2(pointer_.x, pointer_.y);
    for (int button = 0; button < ImGuiMouseButton_COUNT; ++button) io.MouseDown[button] = buttons_[button];
#endif
}

/// A button changes in a frame by itself, no key comes up in the frame in which one went down, and the
/// pointer stays where the wheel turned.
void Events::deliver_a_frameful() {
    using enum Event::Kind;
    for (bool first = true, pressed = false, scrolled = false; !queue_.empty(); first = false) {
        const Event event = queue_.front();
        const bool release = event.action == GLFW_RELEASE;
        if (event.kind == Button ? !first
            : event.kind == Key  ? pressed && release
                                 : event.kind == Move && scrolled)
            return;
        queue_.pop_front();
        deliver(event);
        if (event.kind == Button) return rest(release ? 1 : 0);
        pressed |= event.kind == Key && !release;
        scrolled |= event.kind == Scroll;
    }
}

void Events::rest(int frames) {
    frames_to_rest_ = frames;
    frames_owed_ = std::max(frames_owed_, frames);
}

Input Events::next_frame() {
    frames_owed_ = std::max(frames_owed_ - 1, queue_.empty() ? 0 : frames_to_settle - 1);
    if (frames_to_rest_ > 0) {
        --frames_to_rest_;
    } else {
        deliver_a_frameful();
    }
    ImGui_ImplGlfw_NewFrame();
    correct_state();
    return std::exchange(input_, {});
}

}  // namespace equilux::gui
