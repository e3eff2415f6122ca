#include <algorithm>

#include "engine/system/limits.hpp"
#include "engine/system/windows/win32.hpp"

namespace equilux::os {

std::uint64_t available_memory(const std::filesystem::path& /*root*/) {
    MEMORYSTATUSEX status{.dwLength = sizeof status};
    if (::GlobalMemoryStatusEx(&status) == FALSE) return UINT64_MAX;
    // The second is what this process may still commit.
    return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

std::optional<int> cpu_quota(const std::filesystem::path& /*root*/) {
    // JOBOBJECT_CPU_RATE_CONTROL_INFORMATION and its constants, which MinGW declares only for Windows 8.
    struct {
        DWORD flags, rate;
    } control{};
    constexpr auto rate_control = static_cast<JOBOBJECTINFOCLASS>(15);
    constexpr DWORD enabled_as_hard_cap = 0x1 | 0x4, whole_machine = 10'000;
    if (::QueryInformationJobObject(nullptr, rate_control, &control, sizeof control, nullptr) == FALSE ||
        (control.flags & enabled_as_hard_cap) != enabled_as_hard_cap) {
        return std::nullopt;
    }
    const DWORD processors = ::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return static_cast<int>((control.rate * processors + whole_machine - 1) / whole_machine);
}

}  // namespace equilux::os
