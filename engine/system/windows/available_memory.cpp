#include <algorithm>

#include "engine/system/memory.hpp"
#include "engine/system/windows/win32.hpp"

namespace equilux::os {

std::uint64_t available_memory(const std::filesystem::path& /*root*/) {
    MEMORYSTATUSEX status{.dwLength = sizeof status};
    if (::GlobalMemoryStatusEx(&status) == FALSE) return UINT64_MAX;
    // The second is what this process may still commit.
    return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

}  // namespace equilux::os
