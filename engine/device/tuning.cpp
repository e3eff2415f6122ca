#include "engine/device/tuning.hpp"

#include <algorithm>

namespace equilux {

std::vector<int> sweep_candidates(DeviceType type) {
    // PoCL compiles the kernel again for each size.
    return type == DeviceType::Gpu ? std::vector{8, 32, 64, 96, 128, 192, 224, 256, 384, 512, 1024}
                                   : std::vector{1, 8, 64};
}

bool tuning_pays(const Job& job, DeviceType type, std::size_t candidates, double samples_per_second) {
    constexpr double likely_gain = 0.02;
    constexpr double cpu_compile_seconds = 3;
    constexpr double patience_seconds = 30;  // how long a render with no end is taken to last
    const double samples = static_cast<double>(job.size.pixels()) * job.spp;
    const bool endless = job.spp == spp_limit && job.seconds == Job{}.seconds;
    const double seconds = endless ? patience_seconds : std::min(job.seconds, samples / samples_per_second);
    const double each =
        leases_per_trial * tuning_trial_seconds + (type == DeviceType::Cpu ? cpu_compile_seconds : 0);
    return likely_gain * seconds > each * static_cast<double>(candidates);
}

std::vector<SweepPoint> time_work_groups(const std::vector<int>& sizes, const WorkGroupTimer& timer) {
    std::vector<SweepPoint> points;
    points.reserve(sizes.size());
    for (const int size : sizes) {
        try {
            points.push_back({size, timer(size)});
        } catch (const SettingRefused& refusal) {
            points.push_back({size, 0, refusal.what()});
        }
    }
    return points;
}

std::optional<int> best_work_group(const std::vector<SweepPoint>& points) {
    constexpr double noise = 1.02;
    const SweepPoint& fastest = *std::ranges::max_element(points, {}, &SweepPoint::samples_per_second);
    if (fastest.samples_per_second == 0) return std::nullopt;
    const bool clear_win = fastest.samples_per_second > noise * points.front().samples_per_second;
    return clear_win ? fastest.work_group : points.front().work_group;
}

}  // namespace equilux
