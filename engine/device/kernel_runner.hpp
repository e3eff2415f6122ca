#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/device/device.hpp"
#include "engine/device/general_programs.hpp"

namespace equilux {

/// A larger group can overflow the stack of a CPU runtime's thread.
inline constexpr int cpu_work_group_limit = 256;

/// What a program is specialised on.
struct ProgramKind {
    Features features;
    bool exact = false;
    std::size_t piece_rows = 0;               ///< As load_tables() gave it.
    const GeneralProgram* general = nullptr;  ///< If there is one, it stands in for the scene's own.

    /// What the program is compiled to have room for.
    const Features& widest() const { return general != nullptr ? general->most : features; }
    friend bool operator==(const ProgramKind&, const ProgramKind&) = default;
};

inline constexpr int most_paths_per_item = 16;

struct LaunchShape {
    int work_group = 1;
    int groups = 1;
    bool overlaps = false;  ///< It may start on the units that the last launch has finished with.
    int paths_per_item = most_paths_per_item;  ///< In a pool, if there is memory for them.

    std::size_t items() const { return static_cast<std::size_t>(work_group) * groups; }
};

/// Which of a device's two buffers of photons a launch reads.
struct LaunchPhotons {
    std::optional<std::size_t> buffer;
    std::vector<kernel::Block> maps;  ///< If there are any, they are first traced into it.

    std::size_t count() const;
    std::size_t bytes() const;
};

struct LaunchLearning {
    std::shared_ptr<const LearnedTable> table;  ///< Null for none.
    bool trains = false;
    LaunchPhotons photons;
};

struct LaunchResult {
    kernel::Tally tally;
    std::span<const kernel::Block> blocks;
    std::span<const std::uint64_t> sums;
    std::span<const kernel::SlotCounts> counts;
    std::span<const std::uint64_t> counters;
    std::size_t photon_count = 0;  ///< That it was to trace.
};

/// Runs the render kernel on one device. Up to Worker::leases_in_flight launches overlap.
class KernelRunner {
public:
    virtual ~KernelRunner() = default;

    /// `on_compiling` is called often while it waits for a compiler, and may throw to give up. Returns the
    /// program's name in the cache.
    virtual std::string load_program(const ProgramKind& kind, const std::function<void()>& on_compiling) = 0;
    /// Throws WorkerUnfit if the device is too small for them. Returns what the program's PIECE_ROWS must be:
    /// 0, unless a table is too large for one buffer.
    virtual std::size_t load_tables(const Tables& tables) = 0;
    /// Makes room for launches that fill this many slots and counters. None may be in flight.
    virtual void reserve(std::size_t slots, std::size_t counters) = 0;

    /// Starts the kernel and the read-back, and returns at once.
    void launch(const kernel::KernelData& data, std::span<const kernel::Block> blocks, LaunchShape shape,
                const LaunchLearning& learning = {}) {
        start(data, blocks, shape, learning);
    }

    /// Waits for the oldest launch, without spinning. The result is valid until the next launch.
    /// The kernel pauses after a fraction of a second's work: then this calls `on_pause`, and lets it go on.
    LaunchResult wait(const std::function<void()>& on_pause = [] {});

    /// The memory that the tables leave.
    virtual std::uint64_t spare_bytes() const = 0;
    /// The largest work-group that the device advertises; a kernel may still be too big for it.
    virtual int work_group_limit() const = 0;
    /// Tries an empty launch.
    virtual bool can_launch(LaunchShape shape) = 0;

protected:
    virtual void start(const kernel::KernelData& data, std::span<const kernel::Block> blocks,
                       LaunchShape shape, const LaunchLearning& learning) = 0;
    /// Waits until the launch in the flight of that index ends or pauses. Launches take the flights in turn.
    virtual LaunchResult await(std::size_t index) = 0;
    virtual void resume(std::size_t index) = 0;

private:
    std::size_t collected_ = 0;
};

/// What a CPU device may count on when it makes room for photons.
inline constexpr std::uint64_t spare_host_bytes = std::uint64_t{1} << 30;

/// How many steps through the BVH a work-item takes before the launch pauses.
kernel::uint step_budget(const Device& device);

/// Larger pools sort better. But a launch that pauses must first finish every path in them, and that must be
/// within the budget too.
int paths_per_item_for(const Device& device, double steps_per_sample);

/// The results are a Tally, each slot's sums, and then each slot's counts.
std::size_t result_bytes(std::size_t slots, int channels);
LaunchResult read_results(const void* results, std::size_t slots, int channels);

/// Throws WorkerUnfit unless the device took every sample of the blocks, and its results arrived undamaged.
void check_tally(const LaunchResult& result);

}  // namespace equilux
