#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "app/gui/interface.hpp"
#include "engine/live/navigation.hpp"
#include "engine/session/footprint.hpp"

namespace equilux::gui {

namespace {

constexpr double orbit_per_height = 2.5;  // radians
constexpr double zoom_per_notch = 0.9;

/// Where the picture lies on the screen.
struct Placing {
    ImVec2 corner, size;

    ImVec2 centre() const { return corner + ImVec2(size.x / 2, size.y / 2); }
    PicturePoint offset(ImVec2 pixels) const { return {pixels.x / size.y, -pixels.y / size.y}; }
    ImVec2 on_screen(PicturePoint point) const {
        return centre() + ImVec2(point.x * size.y, -point.y * size.y);
    }
};

Placing place(TileGrid picture, ImVec2 room) {
    const float scale = std::min(room.x / picture.width, room.y / picture.height);
    const ImVec2 size{std::max(1.0F, std::round(picture.width * scale)),
                      std::max(1.0F, std::round(picture.height * scale))};
    return {{std::floor((room.x - size.x) / 2), std::floor((room.y - size.y) / 2)}, size};
}

void use_mouse(Application& app, const Placing& placing) {
    const ImGuiIO& io = ImGui::GetIO();
    const Camera camera = app.document->steerable_camera();
    if (ImGui::IsItemHovered() && io.MouseWheel != 0)
        app.set_camera(zoomed(camera, std::pow(zoom_per_notch, io.MouseWheel)));

    const bool dragged = io.MouseDragMaxDistanceSqr[0] >= io.MouseDragThreshold * io.MouseDragThreshold;
    if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !dragged) {
        const PicturePoint point = placing.offset(io.MousePos - placing.centre());
        const bool inside = ImGui::IsMouseHoveringRect(placing.corner, placing.corner + placing.size);
        const std::optional<std::size_t> sphere =
            inside ? sphere_at(app.document->scene, point) : std::nullopt;
        app.select_sphere(sphere == app.selected_sphere ? std::nullopt : sphere);
    }

    const PicturePoint drag = placing.offset(io.MouseDelta);
    if (!ImGui::IsItemActive() || ImGui::IsItemActivated() || (drag.x == 0 && drag.y == 0)) return;
    if (io.MouseDown[ImGuiMouseButton_Left] && !dragged) return;
    const bool orbits = io.MouseDown[ImGuiMouseButton_Left] && !io.KeyShift;
    app.set_camera(orbits ? orbited(camera, drag.x * orbit_per_height, drag.y * orbit_per_height)
                          : panned(camera, drag));
}

void draw_checks(const Placing& placing) {
    ImDrawList* draw = ImGui::GetWindowDrawList();
    const ImVec2 end = placing.corner + placing.size, square{em(), em()};
    draw->PushClipRect(placing.corner, end, true);
    draw->AddRectFilled(placing.corner, end, colour::card);
    for (int row = 0; row * em() < placing.size.y; ++row) {
        for (int column = row % 2; column * em() < placing.size.x; column += 2) {
            const ImVec2 corner = placing.corner + ImVec2(column * em(), row * em());
            draw->AddRectFilled(corner, corner + square, colour::line);
        }
    }
    draw->PopClipRect();
}

void draw_outline(const Sphere& sphere, const Camera& camera, const Placing& placing) {
    const std::vector<std::optional<PicturePoint>> points = outline_of(sphere, camera);
    ImDrawList* draw = ImGui::GetWindowDrawList();
    draw->PushClipRect(placing.corner, placing.corner + placing.size, true);
    for (const auto& [colour, width] : {std::pair{IM_COL32(0, 0, 0, 110), 0.25F}, {colour::accent, 0.12F}}) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            const auto &from = points[i], &to = points[(i + 1) % points.size()];
            if (from && to)
                draw->AddLine(placing.on_screen(*from), placing.on_screen(*to), colour, em(width));
        }
    }
    draw->PopClipRect();
}

/// Says why the picture is not coming, and returns whether it had to.
bool draw_hold_up(const Application& app, ImVec2 centre) {
    std::string fault = app.devices ? app.devices->live.failure() : "";
    if (!fault.empty()) fault = "This picture cannot be rendered: " + fault;
    if (app.devices && app.devices->status.state == RenderState::NoWorkers)
        fault = "No device is rendering. Switch one on under Devices.";
    const std::string words = fault.empty() ? app.hold_up() : fault;
    if (words.empty()) return false;
    begin_floating("hold-up", centre, {0.5F, 0.5F}, fault.empty() ? colour::line : colour::bad);
    if (fault.empty()) {
        spinner(colour::accent);
        ImGui::SameLine();
    }
    ImGui::PushTextWrapPos(1.6F * centre.x);
    text(words);
    ImGui::PopTextWrapPos();
    ImGui::End();
    return true;
}

void draw_notices(std::list<Notice>& notices, ImVec2 room) {
    float top = em(0.8);
    int place = 0;
    for (auto notice = notices.begin(); notice != notices.end();) {
        begin_floating(fmt::format("notice {}", place++).c_str(), {room.x / 2, top}, {0.5F, 0},
                       notice->error ? colour::bad : colour::line);
        ImGui::PushTextWrapPos(std::min(room.x - em(4), em(46)));
        text(notice->text);
        ImGui::PopTextWrapPos();
        const bool dismissed = notice->error && ImGui::Button("Dismiss");
        top += ImGui::GetWindowHeight() + em(0.4);
        ImGui::End();
        notice = dismissed ? notices.erase(notice) : std::next(notice);
    }
}

}  // namespace

void require_showable(TileGrid size) {
    if (std::max(size.width, size.height) > Texture::side_limit()) {
        throw InputError(
            fmt::format("{}x{} is over this display's limit of {} pixels a side; use equilux render",
                        size.width, size.height, Texture::side_limit()));
    }
    // The denoiser can be switched on at any time.
    require_memory_for(size, Image::normal + 3);
}

void View::load(std::shared_ptr<const Frame> frame) {
    frame_ = std::move(frame);
    picture_.load(frame_->size.width, frame_->size.height, frame_->bytes);
    std::vector<ImU32> tints;
    tints.reserve(frame_->tile_owners.size());
    for (const std::optional<WorkerId> owner : frame_->tile_owners)
        tints.push_back(owner ? colour::faded(colour::of_device(*owner), 100) : 0);
    tints_.load(frame_->size.columns(), frame_->size.rows(),
                {reinterpret_cast<const std::uint8_t*>(tints.data()), tints.size() * sizeof(ImU32)});
}

void View::draw(Application& app, ImVec2 size) {
    if (!app.options.size_given) app.options.size = {static_cast<int>(size.x), static_cast<int>(size.y)};
    const Placing placing = place(app.options.size, size);
    const ImVec2 end = placing.corner + placing.size;
    if (is_behind(app)) load(app.frame);

    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    begin_pane("view", {0, 0}, size, ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleVar();
    ImGui::InvisibleButton("picture", size,
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    if (app.document) use_mouse(app, placing);

    const bool held_up = draw_hold_up(app, placing.centre());
    ImDrawList* draw = ImGui::GetWindowDrawList();
    if (!frame_ || placing.size.x < size.x || placing.size.y < size.y)
        draw->AddRectFilled({0, 0}, size, colour::ground);
    if (frame_) {
        if (frame_->transparent) draw_checks(placing);
        draw->AddImage(picture_.id(), placing.corner, end, {0, 0}, {1, 1},
                       held_up ? IM_COL32(150, 150, 150, 255) : IM_COL32_WHITE);
    }
    if (frame_ && app.settings.overlay) {
        // Tiles count from the bottom, and the last column and row stick out of the picture.
        const TileGrid grid = frame_->size;
        draw->AddImage(tints_.id(), placing.corner, end,
                       {0, static_cast<float>(grid.height) / (tile_side * grid.rows())},
                       {static_cast<float>(grid.width) / (tile_side * grid.columns()), 0});
    }
    if (app.selected_sphere && app.settings.tab == Settings::scene_tab) {
        const Scene& scene = app.document->scene;
        draw_outline(scene.spheres[*app.selected_sphere], scene.camera, placing);
    }
    ImGui::End();
    draw_notices(app.notices, size);
}

}  // namespace equilux::gui
