#pragma once

#include <functional>
#include <memory>
#include <span>

#include "engine/film/learned_table.hpp"
#include "engine/opencl/runtime/program.hpp"

namespace equilux {

struct LaunchShape {
    int work_group = 1;
    int groups = 1;
    bool overlaps = false;  ///< It may start on the units that the last launch has finished with.

    std::size_t items() const { return static_cast<std::size_t>(work_group) * groups; }
};

struct LaunchLearning {
    std::shared_ptr<const LearnedTable> table;  ///< Null for none.
    bool trains = false;
};

struct LaunchResult {
    kernel::Tally tally;
    std::span<const kernel::Block> blocks;
    std::span<const std::uint64_t> sums;
    std::span<const kernel::SlotCounts> counts;
    std::span<const std::uint64_t> counters;
};

/// One device's context, program and buffers. Up to Worker::leases_in_flight launches overlap.
class DeviceContext {
public:
    /// `handle` is the device, or a sub-device of it.
    DeviceContext(const Device& device, DeviceHandle handle);
    ~DeviceContext();

    void load_program(const ProgramRecipe& recipe);
    /// Throws WorkerUnfit if the device is too small for them.
    void load_tables(const Tables& tables);
    /// Makes room for launches that fill this many slots. None may be in flight.
    void reserve_slots(std::size_t slots);
    /// Likewise for launches that train.
    void reserve_counters(std::size_t counters);

    /// Starts the kernel and the read-back, and returns at once.
    void launch(const kernel::KernelData& data, std::span<const kernel::Block> blocks, LaunchShape shape,
                const LaunchLearning& learning = {});
    /// Waits for the oldest launch, without spinning. The result is valid until the next launch.
    /// The kernel pauses after a fraction of a second's work: then this calls `on_pause`, and lets it go on.
    LaunchResult wait(const std::function<void()>& on_pause = [] {});

    /// The largest work-group that the device advertises; a kernel may still be too big for it.
    int work_group_limit() const;
    /// Tries an empty launch.
    bool can_launch(LaunchShape shape);

private:
    struct Objects;
    std::unique_ptr<Objects> cl_;
};

}  // namespace equilux
