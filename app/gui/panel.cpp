#include <algorithm>

#include <fmt/core.h>

#include "app/common/units.hpp"
#include "app/gui/interface.hpp"

namespace equilux::gui {

namespace {

void draw_splitter(Settings& settings) {
    const ImVec2 cursor = ImGui::GetCursorPos();
    ImGui::SetCursorPos({0, 0});
    ImGui::InvisibleButton("splitter", {ImGui::GetStyle().WindowPadding.x * 0.8F, ImGui::GetWindowHeight()});
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        const float pixels = ImGui::GetIO().DisplaySize.x - ImGui::GetMousePos().x + em(0.5);
        settings.panel_width =
            std::clamp(pixels * font_size / em(), Settings::narrowest_panel, Settings::widest_panel);
    }
    ImGui::SetCursorPos(cursor);
}

void draw_title(const Application& app, const RenderStatus& status) {
    constexpr std::pair<const char*, ImU32> states[] = {{"Rendering", colour::good},
                                                        {"Paused", colour::accent},
                                                        {"Finished", colour::dim},
                                                        {"Stopped", colour::bad}};
    auto [state, state_colour] = states[static_cast<int>(status.state)];
    if (!app.frame && status.state == RenderState::Running) state = "Starting";
    const float room = ImGui::GetContentRegionAvail().x - width_of(state);
    const std::string name =
        !app.document ? "Equilux" : app.document->name() + (app.document->edited() ? " (edited)" : "");
    shortened(name, room - em(), colour::text, Font::Medium);
    ImGui::SameLine(ImGui::GetStyle().WindowPadding.x + room);
    text(state, state_colour);
}

void draw_totals(const Application& app, const RenderStatus& status) {
    const std::optional<std::uint32_t> target = app.options.spp;
    const std::pair<std::string, std::string> totals[] = {
        {with_prefix(app.devices ? app.devices->samples_per_second() : 0), "samples/s"},
        {std::to_string(status.spp), target ? fmt::format("of {} spp", *target) : "spp"},
        {status.noise ? fmt::format("{:.{}f}", *status.noise, *status.noise < 0.00995 ? 4 : 3) : "–",
         "noise"},
        {format_duration(status.seconds), "elapsed"}};
    constexpr float columns[] = {0, 0.27F, 0.53F, 0.79F};
    const float width = ImGui::GetContentRegionAvail().x;
    for (int column = 0; column < 4; ++column) {
        if (column > 0) ImGui::SameLine(ImGui::GetStyle().WindowPadding.x + columns[column] * width);
        ImGui::BeginGroup();
        text(totals[column].first, colour::text, Font::Large);
        ImGui::SetCursorPosY(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y);
        text(totals[column].second, colour::dim, Font::Small);
        ImGui::EndGroup();
    }
    const float done = status.state == RenderState::Complete ? 1
                       : target ? std::min(1.0F, static_cast<float>(status.spp) / *target)
                                : 0;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(width, em(0.15)), colour::line);
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(width * done, em(0.15)),
                                              colour::accent);
    ImGui::Dummy({width, em(0.3)});
}

void draw_run_buttons(Application& app) {
    const ImVec2 size{share_of_row(5), 0};
    if (ImGui::Button(app.paused ? "Resume###pause" : "Pause###pause", size)) app.set_paused(!app.paused);
    ImGui::SameLine();
    if (ImGui::Button("Restart", size)) app.restart();
    ImGui::SameLine();
    for (const auto& [name, step] :
         {std::pair{"Undo", Document::Step::Undo}, {"Redo", Document::Step::Redo}}) {
        ImGui::BeginDisabled(!app.document || !app.document->can_take(step));
        if (ImGui::Button(name, size)) app.editor.step_history(step);
        ImGui::EndDisabled();
        ImGui::SameLine();
    }
    if (ImGui::Button("Help", {share_of_row(1), 0})) app.help = !app.help;
}

void draw_tabs(int& chosen) {
    const ImVec2 size{share_of_row(1) / 4, ImGui::GetFrameHeight()};
    int index = 0;
    for (const char* name : {"Devices", "Picture", "Scene", "Objects"}) {
        if (index > 0) ImGui::SameLine(0, 0);
        if (ImGui::InvisibleButton(name, size)) chosen = index;
        const bool open = index++ == chosen;
        const ImVec2 corner = ImGui::GetItemRectMin(), end = ImGui::GetItemRectMax();
        centred(name, {corner.x + size.x / 2, corner.y + em(0.1)},
                open || ImGui::IsItemHovered() ? colour::text : colour::dim, Font::Medium);
        ImGui::GetWindowDrawList()->AddRectFilled({corner.x, end.y - (open ? em(0.15) : 1)}, end,
                                                  open ? colour::accent : colour::line);
    }
}

void draw_file_buttons(Application& app) {
    const ImVec2 size{share_of_row(3), 0};
    if (ImGui::Button("Open…", size)) app.dialog = Dialog::OpenScene;
    ImGui::SameLine();
    if (ImGui::Button("Save image…", size)) app.dialog = Dialog::SaveImage;
    ImGui::SameLine();
    if (ImGui::Button("Save scene…", {share_of_row(1), 0})) app.dialog = Dialog::SaveScene;
    if (ImGui::Button("Copy as command line", {share_of_row(1), 0})) {
        app.notices.attempt([&] {
            const std::string line = app.files.command_line();
            ImGui::SetClipboardText(line.c_str());
            app.notices.tell("Copied: " + line);
        });
    }
}

}  // namespace

float panel_width(const Settings& settings) {
    return std::min(em(settings.panel_width / font_size), std::round(0.7F * ImGui::GetIO().DisplaySize.x));
}

void draw_panel(Application& app) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float width = panel_width(app.settings);
    begin_pane("panel", {screen.x - width, 0}, {width, screen.y}, ImGuiWindowFlags_NoScrollWithMouse);
    draw_splitter(app.settings);
    const RenderStatus status = app.devices ? app.devices->status : RenderStatus{};
    draw_title(app, status);
    draw_totals(app, status);

    const bool ready = app.devices && app.document;
    ImGui::BeginDisabled(!ready);
    draw_run_buttons(app);
    ImGui::Dummy({0, em(0.1)});
    draw_tabs(app.settings.tab);
    ImGui::Dummy({0, em(0.1)});
    ImGui::PushID(app.settings.tab);
    ImGui::BeginChild("tab", {0, -2 * ImGui::GetFrameHeightWithSpacing() - em(0.5)});
    constexpr std::array tabs{draw_devices_tab, draw_picture_tab, draw_scene_tab, draw_objects_tab};
    if (ready) tabs.at(app.settings.tab)(app);
    ImGui::EndChild();
    ImGui::PopID();
    ImGui::Dummy({0, em(0.1)});
    draw_file_buttons(app);
    ImGui::EndDisabled();
    ImGui::End();
}

}  // namespace equilux::gui
