#pragma once

#include <cstddef>
#include <vector>

#include "kernels/types.h"

namespace equilux {

/// What the kernels read as World::learned.
struct LearnedTable {
    std::vector<kernel::float4> rows;
    /// How many 64-bit counters the next stage trains. 0 ends learning: this table then serves to the end.
    std::size_t counters = 0;
};

}  // namespace equilux
