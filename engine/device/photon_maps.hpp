#pragma once

#include <vector>

#include "engine/device/kernel_runner.hpp"

namespace equilux {

/// Gives a block of probes a small photon map of its own, at the start of the buffer, which the host can
/// trace too. Its paths are short, since long ones blow rounding errors up.
void add_probe_map(kernel::Block& probes);

/// Gives the samples that have maps blocks of their own, after the first block, which is of probes. Otherwise
/// nearly every warp would have a lane that gathers photons, and wait for it.
void set_gathering_apart(std::vector<kernel::Block>& blocks, std::uint32_t period);

/// Keeps track of the photon maps that a device holds, and says which a launch must trace first.
///
/// There are two buffers, since the launch before may still be reading one.
class PhotonMaps {
public:
    /// How large one buffer may grow on a device with this much memory to spare, and its room for photons.
    static std::uint64_t buffer_bytes(std::uint64_t spare_bytes);
    static std::uint64_t capacity(std::uint64_t spare_bytes);

    void forget() { table_.reset(); }

    /// Gives the blocks their maps, for the samples of `sheet`. The first block is of
    /// probes, and has its map already.
    LaunchPhotons plan(std::span<kernel::Block> blocks, const std::shared_ptr<const LearnedTable>& table,
                       PhotonSupply photons, SampleRange sheet);

private:
    // What the newer buffer holds.
    std::shared_ptr<const LearnedTable> table_;
    SampleRange sheet_;
    std::size_t buffer_ = 0;
};

}  // namespace equilux
