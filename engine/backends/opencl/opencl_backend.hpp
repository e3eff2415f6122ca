#pragma once

#include "engine/device/backend.hpp"

namespace equilux {

class OpenClBackend final : public Backend {
public:
    std::unique_ptr<KernelRunner> open(const Device& device, DeviceHandle handle) const override;
    std::vector<int> work_group_candidates(const Device& device, const ProgramKind& kind) const override;
    std::optional<CacheEntry> program_entry(const Device& device, const ProgramKind& kind) const override;
    std::future<void> compile_in_background(const Device& device, std::span<const ProgramKind> kinds,
                                            Urgency urgency) const override;
    std::vector<Device> split_by_numa_node(const Device& cpu) const override;
    std::vector<Device> split_by_counts(const Device& cpu, const std::vector<int>& counts) const override;
    std::optional<DeviceHandle> first_units_of(const Device& cpu, int units) const override;
};

struct PlatformDevices {
    std::vector<Device> devices;  ///< Undivided, and without ids.
    std::string trouble;          ///< With a platform that could not list its own, in brackets.
};

PlatformDevices list_platform_devices();

/// Makes the GPU's context, which is slow, and keeps it for its workers until the process ends.
void keep_context_open(const Device& gpu);

}  // namespace equilux
