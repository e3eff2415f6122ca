#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/render/worker.hpp"

namespace equilux {

/// A few samples of the real scene, spread over its whole view, whose values the host has worked out.
class KnownAnswer {
public:
    KnownAnswer() = default;
    /// One sample for each of side x side cells of the image.
    KnownAnswer(const Job& job, int side, const LearnedTable* learned);

    /// What to have the device render.
    kernel::Block block(std::size_t slot) const;
    /// Throws WorkerUnfit unless that block's sums agree with the host's.
    void check(std::span<const std::uint64_t> slot) const;

private:
    struct Probe {
        int place;
        std::array<float, kernel::COLOUR_CHANNELS> value;
    };

    kernel::Block block_{};
    std::vector<Probe> probes_;
};

/// Throws WorkerUnfit unless the device took every sample of the blocks, and its sums arrived undamaged.
void check_tally(const kernel::Tally& tally, std::span<const kernel::Block> blocks,
                 std::span<const std::uint64_t> sums);

}  // namespace equilux
