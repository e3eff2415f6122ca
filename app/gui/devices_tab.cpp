#include <algorithm>

#include <fmt/core.h>

#include "app/gui/interface.hpp"
#include "engine/options/values.hpp"

namespace equilux::gui {

namespace {

/// In tenths of a percent, rounded so that all the devices' add up to 100%.
std::string share_text(const DeviceList& devices, WorkerId id,
                       const std::function<double(WorkerId)>& weight) {
    std::vector<double> weights;
    weights.reserve(devices.members.size());
    for (WorkerId other = 0; other < devices.members.size(); ++other) weights.push_back(weight(other));
    return fmt::format("{:.1f}%", apportion(weights, 1000)[id] / 10.0);
}

void draw_ratio(DeviceList& devices) {
    label("Ratio");
    int manual = devices.manual() ? 1 : 0;
    if (segments({"Automatic", "Manual"}, manual)) devices.set_manual(manual == 1);
    const float button = em(7.4), left = share_of_row(1) - button;
    const double cost = 1 - devices.status.share_efficiency;
    ImGui::AlignTextToFramePadding();
    if (!devices.manual()) {
        shortened("Shares follow measured speed", left - em(0.5), colour::dim, Font::Small);
    } else {
        shortened(fmt::format("{:.0f}% slower than automatic", std::max(0.0, 100 * cost)), left - em(0.5),
                  cost > 0.05 ? colour::accent : colour::dim, Font::Small);
    }
    ImGui::SameLine(left);
    if (ImGui::Button(devices.manual() ? "Equal" : "Measure afresh", {button, 0}))
        devices.manual() ? devices.share_equally() : devices.live.render().measure_afresh();
}

void draw_identity(DeviceList& devices, WorkerId id) {
    constexpr std::pair<const char*, ImU32> states[] = {
        {"preparing", colour::accent}, {"ok", colour::good},    {"off", colour::dim},
        {"parked", colour::accent},    {"failed", colour::bad}, {"excluded", colour::bad}};
    const WorkerStatus& worker = devices.status.workers[id];
    const auto [state, state_colour] = states[static_cast<int>(worker.state)];
    const float state_left = ImGui::GetCursorPosX() + share_of_row(1) - width_of(state, Font::Small);
    bool enabled = devices.members[id].asked.enabled;
    ImGui::PushStyleColor(ImGuiCol_CheckMark, colour::of_device(id));
    if (ImGui::Checkbox("##on", &enabled)) devices.set_enabled(id, enabled);
    ImGui::PopStyleColor();
    ImGui::SameLine();
    text(worker.info.id, colour::of_device(id), Font::Medium);
    ImGui::SameLine();
    shortened(worker.info.name, state_left - ImGui::GetCursorPosX() - em(0.6));
    ImGui::SameLine();
    ImGui::SetCursorPos({state_left, ImGui::GetCursorPosY() + em(0.07)});
    text(state, state_colour, Font::Small);
    if (!worker.reason.empty()) tooltip(worker.reason);
}

void draw_figures(const DeviceList& devices, WorkerId id) {
    const DeviceList::Member& member = devices.members[id];
    const float left = ImGui::GetCursorPosX();
    text(with_prefix(member.done.samples_per_second), colour::text, Font::Medium);
    ImGui::SameLine(0, em(0.3));
    text("samples/s", colour::dim);
    ImGui::SameLine();
    ImGui::SetCursorPos({left + em(8.2), ImGui::GetCursorPosY() - em(0.15)});
    history_plot(member.history, std::ranges::max(member.history), colour::of_device(id),
                 {share_of_row(1), em(1.3)});

    const std::pair<const char*, std::string> figures[] = {
        {"achieved", share_text(devices, id, [&](WorkerId one) { return devices.members[one].done.share; })},
        {"busy", fmt::format("{:.0f}%", 100 * member.done.busy)}};
    for (int column = 0; column < 2; ++column) {
        if (column > 0) ImGui::SameLine();
        ImGui::SetCursorPosX(left + column * em(8.2));
        text(figures[column].first, colour::dim, Font::Small);
        ImGui::SameLine(0, em(0.3));
        text(figures[column].second, colour::text, Font::Small);
    }
}

void draw_share(DeviceList& devices, WorkerId id) {
    const auto asked = [&](WorkerId one) {
        return devices.manual() ? devices.share(one) : devices.members[one].asked_share;
    };
    auto share = static_cast<float>(asked(id));
    label("Asked share");
    if (!slider("##share", share, 1, share_text(devices, id, asked), colour::of_device(id)) ||
        devices.members.size() < 2)
        return;
    devices.set_manual(true);
    devices.set_share(id, share);
}

void draw_work_group(DeviceList& devices, WorkerId id) {
    const WorkerStatus& worker = devices.status.workers[id];
    DeviceList::Member& member = devices.members[id];
    const int asked = member.asked.work_group;
    const float button = em(4.2);
    const bool tuned = worker.settings.work_group == 0 && worker.setup.work_group != 0;
    label("Work-group", button + ImGui::GetStyle().ItemSpacing.x + ImGui::GetFrameHeight());
    field("##size", asked == 0 ? "" : std::to_string(asked),
          tuned ? fmt::format("automatic ({})", worker.setup.work_group) : "automatic", member.entry_error,
          [&](const std::string& typed) {
              const bool automatic = typed.empty() || std::string_view("automatic").starts_with(typed);
              devices.set_work_group(id, automatic ? 0 : static_cast<int>(parse_whole(typed, 0, 1 << 20)));
          });
    if (begin_choices("##sizes")) {
        for (const int size : {0, 1, 8, 16, 32, 64, 96, 128, 192, 224, 256, 512, 1024}) {
            if (size > worker.setup.work_group_limit) break;
            if (!ImGui::Selectable(size == 0 ? "Automatic" : std::to_string(size).c_str(), size == asked))
                continue;
            member.entry_error.clear();
            devices.set_work_group(id, size);
        }
        ImGui::EndCombo();
    }
    ImGui::SameLine();
    ImGui::BeginDisabled(worker.sweeping);
    if (ImGui::Button("Sweep", {button, 0})) devices.live.render().sweep(id);
    ImGui::EndDisabled();
    tooltip("Time this device at several sizes. The others go on rendering.");
}

void draw_sweep(DeviceList& devices, WorkerId id) {
    const WorkerStatus& worker = devices.status.workers[id];
    if (worker.sweeping || !worker.sweep.empty()) heading(worker.info.id + ": samples/s by work-group size");
    if (worker.sweeping) {
        spinner(colour::of_device(id));
        ImGui::SameLine();
        text("Timing each size…", colour::dim);
    }
    if (worker.sweeping || worker.sweep.empty()) return;
    const double best =
        std::ranges::max(worker.sweep, {}, &SweepPoint::samples_per_second).samples_per_second;
    const ImVec2 cell{share_of_row(1) / worker.sweep.size(), em(4.6)};
    ImDrawList* draw = ImGui::GetWindowDrawList();
    for (const SweepPoint& point : worker.sweep) {
        const std::string size = std::to_string(point.work_group);
        if (&point != &worker.sweep.front()) ImGui::SameLine(0, 0);
        if (ImGui::InvisibleButton(size.c_str(), cell)) devices.set_work_group(id, point.work_group);
        const std::string rate = with_prefix(point.samples_per_second);
        tooltip(point.refusal.empty() ? rate + " samples/s. Click to use this size." : point.refusal);
        const float middle = ImGui::GetItemRectMin().x + cell.x / 2,
                    floor = ImGui::GetItemRectMax().y - em(1);
        const double fraction = best > 0 ? point.samples_per_second / best : 0;
        const float top = floor - std::max<float>(1, fraction * em(2.6)),
                    half = std::min(0.4F * cell.x, em(1.6));
        const bool in_use = point.work_group == worker.setup.work_group;
        draw->AddRectFilled(
            {middle - half, top}, {middle + half, floor},
            colour::faded(colour::of_device(id), in_use || ImGui::IsItemHovered() ? 255 : 110));
        centred(size, {middle, floor + em(0.1)},
                !point.refusal.empty() ? colour::bad
                : in_use               ? colour::text
                                       : colour::dim);
        if (point.refusal.empty() && (fraction == 1 || cell.x > em(3)))
            centred(rate, {middle, top - em(1)}, colour::text);
    }
}

void draw_remarks(const DeviceList& devices, WorkerId id) {
    const WorkerStatus& worker = devices.status.workers[id];
    const auto remark = [&](const std::string& words, ImU32 ink) {
        if (!words.empty()) wrapped(worker.info.id + ": " + words, ink);
    };
    const std::string& typing_error = devices.members[id].entry_error;
    remark(typing_error.empty() ? worker.refusal : typing_error, colour::bad);
    if (worker.state == WorkerState::Failed || worker.state == WorkerState::Excluded)
        remark(worker.reason, colour::bad);
    if (worker.state == WorkerState::Parked) remark(worker.reason, colour::accent);
}

/// Every card has the same height in every state, so that none moves under the pointer.
void draw_member(DeviceList& devices, WorkerId id) {
    ImGui::PushID(static_cast<int>(id));
    const bool marked = id == devices.selected && devices.members.size() > 1;
    card(marked ? colour::faded(colour::of_device(id), 120) : 0, [&] {
        draw_identity(devices, id);
        ImGui::BeginDisabled(!devices.members[id].asked.enabled);
        draw_figures(devices, id);
        draw_share(devices, id);
        draw_work_group(devices, id);
        ImGui::EndDisabled();
    });
    if (ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) && ImGui::IsMouseClicked(0))
        devices.selected = id;
    ImGui::PopID();
}

}  // namespace

void draw_devices_tab(Application& app) {
    DeviceList& devices = *app.devices;
    draw_ratio(devices);
    for (WorkerId id = 0; id < devices.members.size(); ++id) draw_member(devices, id);
    for (const Device& device : devices.devices) {
        if (device.exclusion.empty()) continue;
        card(0, [&] {
            text(device.info.id, colour::dim, Font::Medium);
            ImGui::SameLine();
            shortened(device.info.name, share_of_row(1), colour::dim);
            wrapped("Excluded: " + device.exclusion);
        });
    }
    ImGui::Checkbox("Tint tiles by device", &app.settings.overlay);
    ImGui::SameLine(0, em(1.2));
    ImGui::Checkbox("Timeline", &app.settings.timeline);
    // Whatever comes and goes is below all that stays.
    for (WorkerId id = 0; id < devices.members.size(); ++id) {
        ImGui::PushID(static_cast<int>(id));
        draw_sweep(devices, id);
        ImGui::PopID();
    }
    for (WorkerId id = 0; id < devices.members.size(); ++id) draw_remarks(devices, id);
}

}  // namespace equilux::gui
