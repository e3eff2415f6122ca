#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/device/device.hpp"

namespace equilux {

/// The samples per second at a work-group size. Throws SettingRefused for a size that cannot run.
using WorkGroupTimer = std::function<double(int work_group)>;

/// A trial runs leases of this length back to back, and times all but the first and the last.
inline constexpr double tuning_trial_seconds = 0.01;
inline constexpr int leases_per_trial = 10;

std::vector<int> sweep_candidates(DeviceType type);

/// Whether tuning is likely to save more time on this job than it takes.
bool tuning_pays(const Job& job, DeviceType type, std::size_t candidates, double samples_per_second);

/// Times each size, surviving those that fail.
std::vector<SweepPoint> time_work_groups(const std::vector<int>& sizes, const WorkGroupTimer& timer);

/// The fastest that ran. The first keeps its place unless it is beaten by more than timing noise.
std::optional<int> best_work_group(const std::vector<SweepPoint>& points);

}  // namespace equilux
