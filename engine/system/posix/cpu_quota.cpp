#include "engine/system/cpu_quota.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>

#include "engine/system/posix/control_groups.hpp"

namespace equilux::os {

std::optional<int> cpu_quota(const std::filesystem::path& root) {
    std::int64_t threads = INT_MAX;
    for (const auto& [folder, version] : control_groups(root, "cpu")) {
        // No limit is "max" in version 2, and -1 in version 1.
        std::int64_t quota = 0, period = 0;
        if (version == 2) {
            std::ifstream(folder / "cpu.max") >> quota >> period;
        } else {
            std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
            std::ifstream(folder / "cpu.cfs_period_us") >> period;
        }
        if (quota > 0 && period > 0) threads = std::min(threads, (quota + period - 1) / period);
    }
    return threads < INT_MAX ? std::optional(static_cast<int>(threads)) : std::nullopt;
}

}  // namespace equilux::os
