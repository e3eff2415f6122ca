#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>

#include <imgui.h>

#include "app/gui/input.hpp"

namespace equilux::gui {

/// The GLFW window, its OpenGL context and Dear ImGui. There is one, on the main thread.
class Desktop {
public:
    /// The size is in units that grow with the screen's density. Throws if there is no display.
    explicit Desktop(ImVec2 size);
    Desktop(const Desktop&) = delete;
    Desktop& operator=(const Desktop&) = delete;
    ~Desktop();

    /// Returns at the next event or wake(), or after that long; true if the interface has input to act on.
    bool wait(double seconds);
    /// For any thread.
    static void wake();

    Input begin_frame(float zoom);
    /// The ground is the panel's colour, so that a software OpenGL need not paint that twice.
    void end_frame(bool show);
    Events& events() { return *events_; }

    ImVec2 size() const;
    void set_title(const std::string& title);
    void hide();

private:
    float screen_scale() const;

    GLFWwindow* window_;
    std::unique_ptr<Events> events_;
    float scale_ = 0;
    std::chrono::steady_clock::time_point frame_began_;
    std::string title_;
};

class Texture {
public:
    enum class Filter { Smooth, Blocks };

    explicit Texture(Filter filter);
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;
    ~Texture();

    /// RGB or RGBA, as the count of bytes says.
    void load(int width, int height, std::span<const std::uint8_t> bytes);
    ImTextureID id() const;
    static int side_limit();

private:
    unsigned name_ = 0;
};

}  // namespace equilux::gui
