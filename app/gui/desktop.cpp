#include "app/gui/desktop.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <thread>

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <stb_image.h>

#include "app/gui/theme.hpp"

namespace equilux::embedded {
extern const std::string_view icon_png;
}

namespace equilux::gui {

namespace {

constexpr std::chrono::milliseconds shortest_frame{8};
constexpr GLint clamp_to_edge = 0x812F;  // Windows' header stops at OpenGL 1.1

[[noreturn]] void fail() {
    const char* cause = nullptr;
    glfwGetError(&cause);
    throw std::runtime_error(std::string("cannot open a window (") + (cause ? cause : "no reason given") +
                             ")\nTo render without a display: equilux render [SCENE] -o picture.png");
}

GLFWwindow* open_window(ImVec2 size) {
    if (!glfwInit()) fail();
    // macOS has nothing between this and 2.1.
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "Equilux");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "equilux");
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        int width = 0, height = 0;
        float scale = 1;
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
        glfwGetMonitorContentScale(monitor, &scale, nullptr);
        size = {std::min<float>(size.x * scale, width), std::min<float>(size.y * scale, height)};
    }
    GLFWwindow* window =
        glfwCreateWindow(std::lround(size.x), std::lround(size.y), "Equilux", nullptr, nullptr);
    if (window == nullptr) fail();
    return window;
}

void set_icon(GLFWwindow* window) {
    GLFWimage icon{};
    icon.pixels = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(embedded::icon_png.data()),
                                        embedded::icon_png.size(), &icon.width, &icon.height, nullptr, 4);
    glfwSetWindowIcon(window, 1, &icon);
    stbi_image_free(icon.pixels);
}

}  // namespace

Desktop::Desktop(ImVec2 size) : window_(open_window(size)) {
    set_icon(window_);
    glfwSetWindowSizeLimits(window_, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(1);
    IMGUI_CHECKVERSION();
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().ConfigDragClickToInputText = true;
    ImGui_ImplGlfw_InitForOpenGL(window_, false);
    ImGui_ImplOpenGL3_Init("#version 150");
    ImGui_ImplOpenGL3_CreateDeviceObjects();
    events_ = std::make_unique<Events>(window_);
    glfwShowWindow(window_);
}

Desktop::~Desktop() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
}

bool Desktop::wait(double seconds) {
    seconds > 0 && !events_->pending() ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
    if (events_->pending()) {
        // Not every frame waits for the screen, and those that nobody sees would slow a CPU's rendering.
        std::this_thread::sleep_until(frame_began_ + shortest_frame);
        glfwPollEvents();
    }
    return events_->pending();
}

void Desktop::wake() {
    glfwPostEmptyEvent();
}

float Desktop::screen_scale() const {
    float scale = 1;
    glfwGetWindowContentScale(window_, &scale, nullptr);
    return scale;
}

Input Desktop::begin_frame(float zoom) {
    frame_began_ = std::chrono::steady_clock::now();
    if (const float scale = screen_scale() * zoom; scale != scale_) {
        scale_ = scale;
        apply_theme(scale);
        ImGui_ImplOpenGL3_DestroyFontsTexture();
        ImGui_ImplOpenGL3_CreateFontsTexture();
    }
    ImGui_ImplOpenGL3_NewFrame();
    Input input = events_->next_frame();
    ImGui::NewFrame();
    return input;
}

void Desktop::end_frame(bool show) {
    ImGui::Render();
    if (!show) return;
    const ImVec4 panel = ImGui::ColorConvertU32ToFloat4(colour::panel);
    glClearColor(panel.x, panel.y, panel.z, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glfwSwapBuffers(window_);
}

ImVec2 Desktop::size() const {
    const ImVec2 pixels = ImGui::GetIO().DisplaySize;
    return {pixels.x / screen_scale(), pixels.y / screen_scale()};
}

void Desktop::set_title(const std::string& title) {
    if (title != title_) glfwSetWindowTitle(window_, title.c_str());
    title_ = title;
}

void Desktop::hide() {
    glfwHideWindow(window_);
}

Texture::Texture(Filter filter) {
    glGenTextures(1, &name_);
    glBindTexture(GL_TEXTURE_2D, name_);
    for (const GLenum use : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
        glTexParameteri(GL_TEXTURE_2D, use, filter == Filter::Smooth ? GL_LINEAR : GL_NEAREST);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glTexParameteri(GL_TEXTURE_2D, axis, clamp_to_edge);
}

Texture::~Texture() {
    glDeleteTextures(1, &name_);
}

void Texture::load(int width, int height, std::span<const std::uint8_t> bytes) {
    const GLenum format = bytes.size() == std::size_t{3} * width * height ? GL_RGB : GL_RGBA;
    glBindTexture(GL_TEXTURE_2D, name_);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, format, GL_UNSIGNED_BYTE, bytes.data());
}

ImTextureID Texture::id() const {
    return (ImTextureID)std::uintptr_t{name_};  // NOLINT(performance-no-int-to-ptr): as the back end wants it
}

int Texture::side_limit() {
    int limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    return limit;
}

}  // namespace equilux::gui
