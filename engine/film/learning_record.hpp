#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/types.h"

namespace equilux {

/// What the kernels read as World::learned.
struct LearnedTable {
    std::vector<kernel::float4> rows;
    /// How many 64-bit counters the next stage trains. 0 ends learning: this table then serves to the end.
    std::size_t counters = 0;
};

/// What a picture has learned so far, and is learning.
struct LearningRecord {
    struct Entry {
        std::uint32_t first_use = 0;
        std::shared_ptr<const LearnedTable> table;  ///< A checkpoint leaves out those that have served.
    };

    std::uint64_t learner_digest = 0;  ///< 0 if there has been no learner.
    /// The stages count from this sample. It is above 0 if the picture was begun without this learner.
    std::uint32_t origin = 0;
    std::vector<Entry> learned;  ///< One for each stage that is over.
    /// Of the stage in progress, over exactly the training samples that the film holds. Empty if it is over.
    std::vector<std::uint64_t> totals;
};

}  // namespace equilux
