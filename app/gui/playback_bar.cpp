#include <algorithm>

#include "app/gui/interface.hpp"
#include "engine/scene/playback.hpp"

namespace equilux::gui {

namespace {

void draw_animations(Application& app, const std::vector<std::string>& names) {
    const std::string& chosen = app.options.sequence.animation;
    shortened(chosen.empty() ? "All animations" : chosen, em(8), colour::dim);
    ImGui::SameLine();
    if (!begin_choices("##animations")) return;
    if (entry("All animations", chosen.empty())) app.choose_animation({});
    for (const std::string& name : names) {
        if (entry(name, name == chosen)) app.choose_animation(name);
    }
    ImGui::EndCombo();
}

}  // namespace

void draw_playback_bar(Application& app, ImVec2 room) {
    const int last = app.last_frame();
    if (last == 0 && app.options.sequence.animation.empty()) return;
    begin_floating("playback", {room.x / 2, room.y - em(0.8)}, {0.5F, 1});
    if (ImGui::Button(app.playing() ? "Stop###play" : "Play###play", {em(4), 0}))
        app.set_playing(!app.playing());
    ImGui::SameLine();
    int frame = app.shown_frame();
    ImGui::SetNextItemWidth(std::clamp(room.x - em(18), em(6), em(26)));
    if (ImGui::SliderInt("##frame", &frame, 0, last, app.options.sequence.frames ? "frame %d" : "at rest",
                         ImGuiSliderFlags_AlwaysClamp)) {
        app.scrub_to(frame);
    }
    if (const std::vector<std::string> names = animation_names(app.document->scene); names.size() > 1) {
        ImGui::SameLine();
        draw_animations(app, names);
    }
    ImGui::End();
}

}  // namespace equilux::gui
