#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace equilux::os {

struct ControlGroup {
    std::filesystem::path folder;
    int version = 2;
};

/// The groups whose limits apply to this process, for a controller such as "memory". Slurm and systemd limit
/// a parent of the process's own group, so every ancestor is among them. `root` holds proc and sys.
std::vector<ControlGroup> control_groups(const std::filesystem::path& root, const std::string& controller);

}  // namespace equilux::os
