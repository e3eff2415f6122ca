#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "app/gui/interface.hpp"
#include "engine/session/footprint.hpp"

namespace equilux::gui {

namespace {

constexpr double orbit_per_height = 2.5;  // radians
constexpr double zoom_per_notch = 0.9;

Placing place(TileGrid picture, ImVec2 room) {
    const float scale = std::min(room.x / picture.width, room.y / picture.height);
    const ImVec2 size{std::max(1.0F, std::round(picture.width * scale)),
                      std::max(1.0F, std::round(picture.height * scale))};
    return {{std::floor((room.x - size.x) / 2), std::floor((room.y - size.y) / 2)}, size};
}

bool shows_marks(const Application& app) {
    return app.document && app.settings.tab == Settings::objects_tab;
}

void click_picture(Application& app, const Placing& placing) {
    const ImVec2 pixel = ImGui::GetMousePos();
    if (!ImGui::IsMouseHoveringRect(placing.corner, placing.corner + placing.size))
        return app.selection.select({});
    if (app.editor.picks_focus || ImGui::GetIO().KeyCtrl) return app.editor.focus_at(placing.point_at(pixel));
    const std::optional<Item> lamp = shows_marks(app) ? lamp_at(app, placing, pixel) : std::nullopt;
    lamp ? app.selection.select(lamp == app.selection.item ? std::nullopt : lamp)
         : app.selection.select_at(placing.point_at(pixel));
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

/// In a corner, for what does not keep the picture from the screen.
void draw_status_badge(const Application& app) {
    const std::string compiling = app.compiling();
    if (compiling.empty() && !app.editor.picks_focus) return;
    begin_floating("badge", {em(0.8), em(0.8)}, {0, 0});
    if (!app.editor.picks_focus) {
        spinner(colour::accent);
        ImGui::SameLine();
    }
    text(app.editor.picks_focus ? "Click what should be sharp" : "Compiling the kernels for " + compiling);
    ImGui::End();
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
    Footprint({.size = size, .layers = true}).require();
}

void View::use_mouse(Application& app, const Placing& placing) {
    const ImGuiIO& io = ImGui::GetIO();
    if (ImGui::IsItemHovered() && app.editor.picks_focus) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (shows_marks(app) && !app.editor.picks_focus && handles_.use_mouse(app, placing)) return;
    if (ImGui::IsItemHovered() && io.MouseWheel != 0)
        app.editor.set_camera(
            rounded(zoomed(app.editor.steerable_camera(), std::pow(zoom_per_notch, io.MouseWheel))));

    const bool dragged = io.MouseDragMaxDistanceSqr[0] >= io.MouseDragThreshold * io.MouseDragThreshold;
    if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !dragged)
        click_picture(app, placing);

    const PicturePoint drag = placing.offset(io.MouseDelta);
    if (!ImGui::IsItemActive() || ImGui::IsItemActivated() || (drag.x == 0 && drag.y == 0)) return;
    if (io.MouseDown[ImGuiMouseButton_Left] && !dragged) return;
    const Camera camera = app.editor.steerable_camera();
    const bool orbits = io.MouseDown[ImGuiMouseButton_Left] && !io.KeyShift;
    app.editor.set_camera(rounded(orbits
                                      ? orbited(camera, drag.x * orbit_per_height, drag.y * orbit_per_height)
                                      : panned(camera, drag)));
}

void View::load(std::shared_ptr<const Frame> frame) {
    frame_ = std::move(frame);
    picture_.load(frame_->size.width, frame_->size.height, frame_->bytes);
    std::vector<ImU32> tints;
    tints.reserve(frame_->tile_owners.size());
    for (const WorkerId owner : frame_->tile_owners)
        tints.push_back(colour::faded(colour::of_device(owner), 100));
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
    if (shows_marks(app)) {
        draw->PushClipRect(placing.corner, end, true);
        draw_marks(app, placing);
        handles_.draw(app, placing);
        draw->PopClipRect();
    }
    ImGui::End();
    if (!held_up) draw_status_badge(app);
    draw_notices(app.notices.shown, size);
}

}  // namespace equilux::gui
