#include <algorithm>

#include <fmt/core.h>

#include "app/gui/interface.hpp"
#include "engine/scene/playback.hpp"

namespace equilux::gui {

namespace {

void draw_animations(Application& app, const std::vector<std::string>& names) {
    const std::string& chosen = app.options.sequence.animation;
    const float arrow_left = ImGui::GetCursorPosX() + em(6.4);
    shortened(chosen.empty() ? "All animations" : chosen, em(6), colour::dim);
    if (!begin_choices("##animations", arrow_left)) return;
    if (entry("All animations", chosen.empty())) app.player.choose_animation({});
    for (const std::string& name : names) {
        if (entry(name, name == chosen)) app.player.choose_animation(name);
    }
    ImGui::EndCombo();
}

}  // namespace

void draw_playback_bar(Application& app, ImVec2 room) {
    const int last = app.player.last_frame();
    if (last == 0 && app.options.sequence.animation.empty()) return;
    begin_floating("playback", {room.x / 2, room.y - em(0.8)}, {0.5F, 1});
    if (ImGui::Button(app.player.playing() ? "Stop###play" : "Play###play", {em(4), 0}))
        app.player.set_playing(!app.player.playing());
    ImGui::SameLine();
    auto frame = static_cast<float>(app.player.shown_frame());
    ImGui::SetNextItemWidth(std::clamp(room.x - em(18), em(6), em(26)));
    const std::string caption = app.options.sequence.frames
                                    ? fmt::format("frame {} of {}", app.player.shown_frame(), last)
                                    : "at rest";
    slider("##frame", frame, static_cast<float>(last), caption, colour::accent);
    if (ImGui::IsItemActive()) app.player.scrub_to(static_cast<int>(std::lround(frame)));
    if (const std::vector<std::string> names = animation_names(app.document->shot.scene); names.size() > 1) {
        ImGui::SameLine();
        draw_animations(app, names);
    }
    ImGui::End();
}

}  // namespace equilux::gui
