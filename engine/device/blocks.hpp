#pragma once

#include <vector>

#include "engine/render/worker.hpp"

namespace equilux {

/// Samples of a rectangle of an image of the given size, for slot 0.
kernel::Block make_block(TileGrid image, TileRect area, SampleRange samples, std::uint64_t seed);

/// Cuts one job's leases into blocks, so that all of a device's lanes finish a launch together.
class BlockCutter {
public:
    struct Grain {
        double jobs = 1;        ///< A job is cut to one part in this many of the work that is left.
        double shallowest = 1;  ///< But not to fewer samples than these.
    };

    /// Forgets the last job's costs.
    void begin(const Job& job) { segments_.assign(job.size.count(), 0); }
    /// Learns what a tile's samples cost.
    void note(const Job& job, const Span& span, const SpanCounts& counts);

    /// Span i adds to slot i.
    void append(std::vector<kernel::Block>& blocks, const Job& job, std::span<const Span> spans,
                Grain grain) const;

private:
    std::vector<double> segments_;  // of a mean path, for each tile; 0 if that is not known
};

}  // namespace equilux
