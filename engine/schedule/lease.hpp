#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/schedule/range_set.hpp"

namespace equilux {

using WorkerId = std::size_t;
struct LearnedTable;

/// Some samples of every pixel of one tile.
struct Span {
    std::uint32_t tile = 0;
    SampleRange samples;

    friend bool operator==(const Span&, const Span&) = default;
};

/// What a device counted while it rendered a span.
struct SpanCounts {
    std::uint64_t capped = 0;    ///< Samples that were too bright for the sums, and were clipped.
    std::uint64_t nan = 0;       ///< Samples that were not a number, and were left black.
    std::uint64_t segments = 0;  ///< Of all the paths: a measure of cost that is the same on every device.

    SpanCounts& operator+=(const SpanCounts& other) {
        capped += other.capped;
        nan += other.nan;
        segments += other.segments;
        return *this;
    }
};

/// Work handed to one worker.
struct Lease {
    std::uint64_t id = 0;
    std::uint64_t epoch = 0;  ///< Which picture it belongs to; a restart makes older leases worthless.
    std::vector<Span> spans;
    std::uint64_t samples = 0;
    bool trains = false;                        ///< All of its samples add to the counters.
    std::shared_ptr<const LearnedTable> table;  ///< For all of its samples; null for the job's first table.
    /// With light paths, the samples whose photon maps the worker is to hold. Every span lies within them.
    SampleRange sheet;
};

}  // namespace equilux
