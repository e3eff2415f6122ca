#pragma once

#include <vector>

#include "engine/device/kernel_runner.hpp"

namespace equilux {

/// Gives a block of probes a small photon map of its own, at the start of the buffer, which the host can
/// trace too. Its paths are short, since long ones blow rounding errors up.
void add_probe_map(kernel::Block& probes);

/// Keeps track of the photon maps that a device holds, and says which a launch must trace first.
///
/// There are two buffers, since the launch before may still be reading one.
class PhotonMaps {
public:
    /// How large one buffer may grow on a device with this much memory to spare, and its room for photons.
    static std::uint64_t buffer_bytes(std::uint64_t spare_bytes);
    static std::uint64_t capacity(std::uint64_t spare_bytes);

    void forget() { held_.clear(); }

    /// Gives the blocks their maps, of `photons` each, for the samples of `sheet`. The first block is of
    /// probes, and has its map already.
    LaunchPhotons plan(std::span<kernel::Block> blocks, const std::shared_ptr<const LearnedTable>& table,
                       std::uint32_t photons, SampleRange sheet);

private:
    bool holds(std::span<const kernel::Block> maps) const;

    std::vector<kernel::Block> held_;  // in the newer buffer
    std::shared_ptr<const LearnedTable> table_;
    std::size_t buffer_ = 0;
};

}  // namespace equilux
