#pragma once

#include <span>
#include <vector>

#include "engine/host_kernels/host_tracer.hpp"
#include "engine/render/worker.hpp"

namespace equilux {

/// A device's samples are not the host's. In exact arithmetic that proves it wrong; in fast arithmetic it is
/// only a suspicion.
class Disagreement : public WorkerUnfit {
public:
    using WorkerUnfit::WorkerUnfit;
};

/// A few samples of the real scene, spread over its whole view, whose values the host has worked out.
class KnownAnswer {
public:
    /// One sample for each of side x side cells of the image, or for fewer cells if those are very slow to
    /// trace. In a dark scene it looks for samples that are lit.
    KnownAnswer(const Job& job, int side, std::shared_ptr<const LearnedTable> table);

    /// Whether so many of its samples are lit that some will be under any table.
    bool is_well_lit() const;
    /// The same samples under another table. The device can start on them at once, but work_out() must come
    /// before a check.
    KnownAnswer under(const Job& job, std::shared_ptr<const LearnedTable> table) const;
    /// Traces the samples, unless that has been done.
    void work_out();

    const std::shared_ptr<const LearnedTable>& table() const { return table_; }
    /// What to have the device render.
    kernel::Block block(std::size_t slot) const;
    double steps_per_sample() const { return static_cast<double>(steps_) / static_cast<double>(traced_); }

    /// Throws Disagreement unless that block's sums are the host's, bit for bit.
    void check_exact(std::span<const std::uint64_t> slot) const;
    /// Throws Disagreement if they differ by more than rounding explains, or plain WorkerUnfit if the same
    /// device has had them right before.
    void check_fast(std::span<const std::uint64_t> slot);

private:
    using Values = decltype(HostSample::values);

    bool trace(const kernel::Block& block, std::uint64_t step_limit, std::vector<HostSample>& samples);
    HostSample trace(const kernel::KernelData& data, const kernel::Block& block, std::size_t probe) const;
    kernel::Block with_photons(kernel::Block block) const;
    std::vector<Values> values_in(std::span<const std::uint64_t> slot) const;
    bool rounding_explains(std::size_t probe, const Values& found) const;

    PackedScene scene_;
    kernel::KernelData data_;
    std::shared_ptr<const LearnedTable> table_;
    bool has_photons_;
    std::vector<kernel::uint> photons_;
    kernel::Block block_{};
    std::vector<HostSample> samples_;
    std::vector<Values> accepted_;
    std::uint64_t steps_ = 0, traced_ = 0;
};

}  // namespace equilux
