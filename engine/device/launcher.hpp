#pragma once

#include <deque>

#include "engine/device/backend.hpp"
#include "engine/device/blocks.hpp"
#include "engine/device/known_answer.hpp"
#include "engine/device/photon_maps.hpp"

namespace equilux {

/// Runs one job's leases on a device, at a work-group size, and checks every result.
/// After an error from its device it must be thrown away.
class Launcher {
public:
    /// `handle` is the device, or a sub-device of it. A CPU always launches `cpu_groups` work-groups, or if
    /// that is 0, one for each compute unit in use.
    Launcher(const Device& device, DeviceHandle handle, int cpu_groups, WorkerEvents events = {});

    struct Change {
        bool program = false;
        bool speed = false;  ///< Another scene or number of units, rather than an edit.
    };
    /// `choose` is given the scene's own program, and may name another that covers it.
    Change load(const Job& job, int compute_units,
                const std::function<ProgramKind(const ProgramKind&)>& choose = std::identity());

    /// `wanted`, or the largest size that can run if that cannot.
    int runnable_up_to(int wanted);
    /// Sets the work-group size and, unless it has just passed, renders a known answer with it. Returns
    /// whether it did. Throws SettingRefused, with the largest size that can run and why.
    bool prove(int size);
    /// The same, but if fast arithmetic disagrees with the host, the exact build settles the matter. A device
    /// that passes keeps to that build for these features, so that no doubtful sample is merged.
    bool prove_or_settle(int size);

    /// Proves the size afresh, and returns the known answer as the device gave it.
    const std::vector<std::uint64_t>& proof(int size);

    void submit(const Lease& lease);
    LeaseResult collect();

    DeviceHandle handle() const { return handle_; }
    bool is_built_in() const { return device_.native; }
    const Job& job() const { return job_; }
    const std::string& program_name() const { return program_name_; }
    const ProgramKind& program() const { return program_; }
    /// The job asked for that, or the fast build was in doubt.
    bool exact() const { return program_.exact; }
    int work_group() const { return work_group_; }
    int work_group_limit() const { return work_group_limit_; }
    /// A GPU that is to use only some of its multiprocessors gets that many work-groups.
    bool held_back() const { return !on_cpu() && units_ < device_.info.compute_units; }
    /// About how many paths the device traces at once.
    int lanes() const;
    std::size_t span_limit() const;
    std::uint64_t photon_capacity() const { return PhotonMaps::capacity(runner_->spare_bytes()); }

private:
    bool on_cpu() const { return device_.info.type == DeviceType::Cpu; }
    std::size_t values_per_slot() const { return job_.scene.features.channels * std::size_t{tile_pixels}; }
    BlockCutter::Grain grain() const;
    LaunchShape shape(int work_group) const;
    bool can_run(int work_group) { return runner_->can_launch(shape(work_group)); }
    void require_runnable(int size);
    void lower_work_group_limit(int refused);
    void load_program(const ProgramKind& kind);
    void settle(int size);
    void check(KnownAnswer& answer, std::span<const std::uint64_t> slot) const;
    LaunchResult wait_and_check();

    struct Submitted {
        Lease lease;
        std::shared_ptr<KnownAnswer> probes;
    };

    Device device_;
    DeviceHandle handle_;
    int cpu_groups_;
    WorkerEvents events_;
    std::unique_ptr<KernelRunner> runner_;

    Job job_;
    int paths_per_item_ = most_paths_per_item;
    kernel::KernelData data_{};
    std::shared_ptr<KnownAnswer> probes_;
    PhotonMaps photon_maps_;
    BlockCutter cutter_;
    std::deque<Submitted> submitted_;
    std::vector<SpanCounts> counts_;
    ProgramKind chosen_, program_;  // they differ if the fast build was in doubt
    std::string program_name_;
    std::vector<std::uint64_t> proof_;
    std::size_t piece_rows_ = 0;
    int units_ = 0;
    int work_group_ = 1;
    int work_group_limit_ = 1;

    bool proven_ = false;
};

}  // namespace equilux
