#include "app/gui/device_list.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/common/process.hpp"
#include "engine/backends/devices.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/options/overrides.hpp"

namespace equilux::gui {

namespace {

constexpr double recent_seconds = 1.5;
constexpr double history_step_seconds = 0.18;

template <typename Stored>
auto find_stored(Stored& stored, const DeviceSettings& device) {
    return std::ranges::find_if(
        stored, [&](const DeviceSettings& one) { return one.id == device.id && one.name == device.name; });
}

}  // namespace

DeviceList::DeviceList(std::vector<Device> found, const RenderSettings& options, const Settings& remembered,
                       std::function<void()> on_frame)
    : devices(std::move(found)),
      display(std::move(on_frame)),
      session([this](const DeviceChoice&, const Warn&) { return make_workers(with_substitutes(devices)); }),
      live(session.interact({.devices = options.devices}, display)) {
    const std::vector<WorkerInfo> workers = require_workers(devices);
    Overrides overrides = resolve_overrides(options, workers);
    for (WorkerId id = 0; id < workers.size(); ++id) {
        members.push_back({{workers[id].id, workers[id].name, true, overrides.settings[id].work_group},
                           overrides.settings[id].compute_units});
    }
    overrides.apply_to(live.render());
    for (const std::string& warning : overrides.warnings) warn(warning);
    manual_ = !overrides.shares.empty();
    weights_follow_speed_ = manual_ && overrides.shares.size() < workers.size();
    for (const Share& share : overrides.shares) members[share.workers.front()].asked.weight = share.fraction;
    recall(options, remembered);
    update();
}

void DeviceList::recall(const RenderSettings& options, const Settings& remembered) {
    std::vector<DeviceSettings> stored;
    for (const Member& member : members) {
        const auto match = find_stored(remembered.devices, member.asked);
        stored.push_back(match != remembered.devices.end() ? *match : DeviceSettings{});
    }
    const bool chosen = options.devices.names != DeviceChoice{}.names || manual_;
    const bool any_on = std::ranges::any_of(stored, &DeviceSettings::enabled);
    for (WorkerId id = 0; id < members.size(); ++id) {
        if (!chosen && any_on && !stored[id].enabled) set_enabled(id, false);
        if (members[id].asked.work_group == 0 && stored[id].work_group != 0)
            set_work_group(id, stored[id].work_group);
    }
    if (!manual_ && remembered.manual_ratio && std::ranges::count(stored, "", &DeviceSettings::id) == 0) {
        for (WorkerId id = 0; id < members.size(); ++id) members[id].asked.weight = stored[id].weight;
        apply_weights();
    }
    recalled_ = std::exchange(changed_, false);
}

void DeviceList::update() {
    timeline = live.render().timeline();  // first, so that the status knows all of its workers
    status = live.status();
    RenderStatus credited = status;
    credit_substitutes_to_principals(credited, timeline);
    const bool running = status.state == RenderState::Running;
    const double now = live.render().now();
    const double kept = manual_ ? 0 : std::exp(-2 * (now - std::exchange(updated_, now)) / recent_seconds);
    // The timeline and the plots stand still while the devices do, so that they can be studied.
    if (running) timeline_end = now;
    const std::vector<WorkDone> done = running
                                           ? work_between(timeline, members.size(), now - recent_seconds, now)
                                           : work_on_picture(credited);
    for (WorkerId id = 0; id < members.size(); ++id) {
        const WorkerStatus& worker = credited.workers[id];
        members[id].done = done[id];
        members[id].asked_share =
            worker.asked_share == 0 ? 0 : std::lerp(worker.asked_share, members[id].asked_share, kept);
        if (!worker.refusal.empty()) members[id].asked.work_group = worker.settings.work_group;
        if (weights_follow_speed_) members[id].asked.weight = worker.asked_share;
    }
    if (!running || now - history_time_ < history_step_seconds) return;
    const auto step = work_between(timeline, members.size(), now - 3 * history_step_seconds, now);
    history_time_ = now;
    for (WorkerId id = 0; id < members.size(); ++id) {
        auto& history = members[id].history;
        *std::shift_left(history.begin(), history.end(), 1) = static_cast<float>(step[id].samples_per_second);
    }
}

void DeviceList::set_enabled(WorkerId worker, bool enabled) {
    members[worker].asked.enabled = enabled;
    live.render().set_enabled(worker, enabled);
    changed_ = true;
}

void DeviceList::set_work_group(WorkerId worker, int size) {
    members[worker].asked.work_group = size;
    live.render().set_settings(worker, {size, members[worker].compute_units});
    changed_ = true;
}

void DeviceList::set_manual(bool manual) {
    if (manual == manual_) return;
    for (WorkerId id = 0; id < members.size(); ++id) {
        const WorkerStatus& worker = status.workers[id];
        const bool measured = worker.state == WorkerState::Ok || worker.state == WorkerState::Parked;
        members[id].asked.weight = measured ? members[id].asked_share : 1.0 / members.size();
    }
    if (manual) return apply_weights();
    manual_ = weights_follow_speed_ = false;
    live.render().set_shares({});
    changed_ = true;
}

double DeviceList::share(WorkerId worker) const {
    double total = 0;
    for (const Member& member : members) total += member.asked.enabled ? member.asked.weight : 0;
    return members[worker].asked.enabled && total > 0 ? members[worker].asked.weight / total : 0;
}

void DeviceList::set_share(WorkerId worker, double fraction) {
    std::vector<double*> others;
    double total = 0;
    for (WorkerId id = 0; id < members.size(); ++id) {
        if (id == worker || !members[id].asked.enabled) continue;
        others.push_back(&members[id].asked.weight);
        total += *others.back();
    }
    if (others.empty() || !members[worker].asked.enabled) return;
    members[worker].asked.weight = fraction = std::clamp(fraction, 0.0, 1.0);
    for (double* weight : others)
        *weight = (1 - fraction) * (total > 0 ? *weight / total : 1.0 / others.size());
    apply_weights();
}

void DeviceList::share_equally() {
    for (Member& member : members) member.asked.weight = 1.0 / members.size();
    apply_weights();
}

void DeviceList::apply_weights() {
    double total = 0;
    for (const Member& member : members) total += member.asked.weight;
    std::vector<Share> shares;
    for (WorkerId id = 0; id < members.size() && total > 0; ++id)
        shares.push_back({{id}, members[id].asked.weight / total});
    live.render().set_shares(std::move(shares));
    manual_ = changed_ = true;
    weights_follow_speed_ = false;
}

double DeviceList::samples_per_second() const {
    double total = 0;
    for (const Member& member : members) total += member.done.samples_per_second;
    return total;
}

void DeviceList::remember(Settings& settings) const {
    if (!changed_) return;
    settings.manual_ratio = manual_;
    for (const Member& member : members) {
        const auto stored = find_stored(settings.devices, member.asked);
        (stored != settings.devices.end() ? *stored : settings.devices.emplace_back()) = member.asked;
    }
}

void DeviceList::describe(RenderSettings& options) const {
    std::vector<std::string> in_use;
    options.shares.clear();
    options.work_groups.clear();
    options.compute_units.clear();
    for (WorkerId id = 0; id < members.size(); ++id) {
        const auto& [asked, units] = std::tie(members[id].asked, members[id].compute_units);
        if (!asked.enabled) continue;
        in_use.push_back(asked.id);
        if (manual_) options.shares.push_back({asked.id, std::round(share(id) * 1e4) / 100});
        if (asked.work_group != 0) options.work_groups.push_back({asked.id, asked.work_group});
        if (units != 0) options.compute_units.push_back({asked.id, units});
    }
    if (!in_use.empty() && in_use.size() < members.size()) options.devices.names = in_use;
    const auto has_share = [](const Assignment<double>& share) { return share.value > 0; };
    if (std::ranges::none_of(options.shares, has_share)) options.shares.clear();
}

}  // namespace equilux::gui
