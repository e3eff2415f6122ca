#include "engine/system/limits.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace equilux::os {

namespace {

struct ControlGroup {
    std::filesystem::path folder;
    int version = 2;
};

/// The groups whose limits apply to this process, for a controller such as "memory". Slurm and systemd limit
/// a parent of the process's own group, so every ancestor is among them. `root` holds proc and sys.
namespace fs = std::filesystem;

std::vector<ControlGroup> control_groups(const fs::path& root, const std::string& controller) {
    std::vector<ControlGroup> groups;
    std::ifstream lines(root / "proc/self/cgroup");
    for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                            std::getline(lines, controllers, ':') &&
                                            std::getline(lines, path);) {
        ControlGroup group{root / "sys/fs/cgroup"};
        if (!controllers.empty()) {
            if ((',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
            group = {group.folder / controller, 1};
        }
        groups.push_back(group);
        for (const fs::path& name : fs::path(path).relative_path())
            groups.push_back({group.folder /= name, group.version});
    }
    return groups;
}

namespace fs = std::filesystem;

/// The number after `key` in a file of words, or with no key its first word. "max" is no number.
std::optional<std::uint64_t> figure_in(const fs::path& path, const std::string& key = {}) {
    std::ifstream file(path);
    for (std::string word; word != key && file >> word;) {
    }
    std::uint64_t figure = 0;
    return file >> figure ? std::optional(figure) : std::nullopt;
}

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) {
    return limit - std::min(limit, used);
}

/// The names that one version of cgroups gives to its files and figures.
struct CgroupVersion {
    const char *limit, *usage, *active_cache, *inactive_cache;
};
constexpr CgroupVersion version_1{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file",
                                  "total_inactive_file"};
constexpr CgroupVersion version_2{"memory.max", "memory.current", "active_file", "inactive_file"};

std::uint64_t left_in_group(const fs::path& folder, const CgroupVersion& version) {
    const std::optional<std::uint64_t> limit = figure_in(folder / version.limit);
    if (!limit) return UINT64_MAX;
    // The usage includes cached files, which the kernel drops before it kills anything.
    const std::uint64_t cache = figure_in(folder / "memory.stat", version.active_cache).value_or(0) +
                                figure_in(folder / "memory.stat", version.inactive_cache).value_or(0);
    return left_of(*limit, left_of(figure_in(folder / version.usage).value_or(0), cache));
}

}  // namespace

std::uint64_t available_memory(const fs::path& root) {
    std::uint64_t bytes = UINT64_MAX;
    for (const auto& [folder, version] : control_groups(root, "memory"))
        bytes = std::min(bytes, left_in_group(folder, version == 1 ? version_1 : version_2));
    if (const auto kibibytes = figure_in(root / "proc/meminfo", "MemAvailable:"))
        bytes = std::min(bytes, *kibibytes * 1024);
    for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
        rlimit limit{};
        if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
        const std::uint64_t used = 1024 * figure_in(root / "proc/self/status", key).value_or(0);
        bytes = std::min(bytes, left_of(limit.rlim_cur, used));
    }
    return bytes;
}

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
