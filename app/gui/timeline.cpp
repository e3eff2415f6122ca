#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "app/gui/interface.hpp"

namespace equilux::gui {

namespace {

constexpr int seconds_shown = 3;
constexpr float row_height = 1.1F;  // in ems, as are these two
constexpr float margins = 2.3F;
constexpr float rows_height_limit = 9;

ImU32 colour_of(const Activity& activity) {
    if (activity.kind == Activity::Kind::Prepare) return colour::faded(colour::dim, 130);
    return colour::faded(colour::of_device(activity.worker), activity.counted_samples > 0 ? 255 : 80);
}

}  // namespace

float timeline_height(const Application& app) {
    if (!app.settings.timeline) return 0;
    return em(margins +
              std::min(rows_height_limit, row_height * (app.devices ? app.devices->members.size() : 1)));
}

void draw_timeline(const DeviceList& devices, ImVec2 position, ImVec2 size) {
    begin_pane("timeline", position, size);
    ImDrawList* draw = ImGui::GetWindowDrawList();
    ImFont* small = font(Font::Small);
    const float left = position.x + em(4.6), right = position.x + size.x - em(0.9),
                top = position.y + em(0.7);
    const float step = (size.y - em(margins)) / devices.members.size(), bar = std::max(1.0F, 0.8F * step);
    const auto row_top = [&](WorkerId worker) { return std::round(top + step * worker); };
    const auto x_at = [&](double time) {
        const auto back = static_cast<float>((devices.timeline_end - time) / seconds_shown);
        return std::round(right - (right - left) * std::clamp(back, 0.0F, 1.0F));
    };

    for (WorkerId id = 0; id < devices.members.size(); ++id) {
        draw->AddRectFilled({left, row_top(id)}, {right, row_top(id) + bar}, colour::well);
        if (step < small->FontSize) continue;
        draw->AddText(small, small->FontSize, {position.x + em(0.9), row_top(id)}, colour::of_device(id),
                      devices.members[id].asked.id.c_str());
    }
    const Activity* pointed_at = nullptr;
    for (const Activity& activity : devices.timeline) {
        const float start = x_at(activity.start), end = x_at(activity.end), y = row_top(activity.worker);
        if (activity.kind == Activity::Kind::Merge || end <= start) continue;
        // A gap tells one lease from the next, where there is room for one.
        draw->AddRectFilled({start, y}, {end - start > 2 ? end - 1 : end, y + bar}, colour_of(activity));
        if (ImGui::IsMouseHoveringRect({start, y}, {end, y + bar})) pointed_at = &activity;
    }
    for (int back = 0; back <= seconds_shown; ++back) {
        const char* end = devices.status.state == RenderState::Running ? "now" : "end";
        const std::string words = back > 0 ? fmt::format("-{} s", back) : end;
        const float margin = width_of(words, Font::Small) / 2;
        const float x = std::max(left + margin, std::min(x_at(devices.timeline_end - back), right - margin));
        centred(words, {x, position.y + size.y - em(1.45)}, colour::dim);
    }

    ImGui::Dummy(ImGui::GetContentRegionAvail());
    if (pointed_at != nullptr) {
        const std::string what = pointed_at->kind == Activity::Kind::Prepare
                                     ? "Getting ready"
                                     : fmt::format("A lease of {} samples{}",
                                                   with_prefix(static_cast<double>(pointed_at->samples)),
                                                   pointed_at->counted_samples == 0 ? ", not used" : "");
        tooltip(fmt::format("{}: {:.1f} ms", what, 1000 * (pointed_at->end - pointed_at->start)));
    }
    ImGui::End();
}

}  // namespace equilux::gui
