#pragma once

#include <cstdint>

#include "engine/schedule/range_set.hpp"

namespace equilux {

/// One step of learning, by sample indices that are the same in every tile.
/// training.end <= first_use <= the next stage's training.first.
struct LearningStage {
    SampleRange training;         ///< These samples add to the counters.
    std::uint32_t first_use = 0;  ///< Samples from here on use the table that is learned from them.

    friend bool operator==(const LearningStage&, const LearningStage&) = default;
};

}  // namespace equilux
