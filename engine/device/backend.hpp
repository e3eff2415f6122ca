#pragma once

#include <future>

#include "engine/device/disk_cache.hpp"
#include "engine/device/kernel_runner.hpp"

namespace equilux {

/// Whether a compiler competes for the CPU, or takes only what is left idle.
enum class Urgency { Idle, Usual };

/// A way of running the kernels. Launching, checking and tuning are the same for all of them.
class Backend {
public:
    virtual ~Backend() = default;

    /// `handle` is the device's own, or one from first_units_of().
    virtual std::unique_ptr<KernelRunner> open(const Device& device, DeviceHandle handle) const = 0;
    /// The work-group sizes worth tuning over, the default first.
    virtual std::vector<int> work_group_candidates(const Device& device, const ProgramKind& kind) const = 0;

    /// Where the program is cached once it is compiled; nothing, if it needs no compiler.
    virtual std::optional<CacheEntry> program_entry(const Device& device, const ProgramKind& kind) const = 0;
    /// Has another process put them in the cache, one by one, even if this one ends first. The future can be
    /// dropped, and is not valid if no process could be started.
    virtual std::future<void> compile_in_background(const Device& device, std::span<const ProgramKind> kinds,
                                                    Urgency urgency) const = 0;

    /// One part of a CPU for each of several NUMA nodes; or the whole, with a note, if that cannot be done.
    virtual std::vector<Device> split_by_numa_node(const Device& cpu) const = 0;
    /// A part for each count of compute units; none if the CPU cannot be divided so.
    virtual std::vector<Device> split_by_counts(const Device& cpu, const std::vector<int>& counts) const = 0;
    /// A handle for only some of a CPU's compute units, if there can be one.
    virtual std::optional<DeviceHandle> first_units_of(const Device& cpu, int units) const = 0;
};

}  // namespace equilux
