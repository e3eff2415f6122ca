#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/schedule/range_set.hpp"

namespace equilux {

using WorkerId = std::size_t;

/// Some samples of every pixel of one tile.
struct Span {
    std::uint32_t tile = 0;
    SampleRange samples;

    friend bool operator==(const Span&, const Span&) = default;
};

/// Work handed to one worker.
struct Lease {
    std::uint64_t id = 0;
    std::uint64_t epoch = 0;  ///< Which picture it belongs to; a restart makes older leases worthless.
    std::vector<Span> spans;
    std::uint64_t samples = 0;
};

}  // namespace equilux
