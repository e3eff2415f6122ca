#pragma once

#include <filesystem>
#include <optional>

namespace equilux::os {

/// How many threads it takes to use up the processor time that a container or a service manager allows this
/// process, if there is such a limit. More would only be stopped in turns, and a GPU's thread with them.
/// On Linux, `root` is the folder that holds proc and sys.
std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace equilux::os
