#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/film/learning_record.hpp"
#include "engine/schedule/learning_stage.hpp"

namespace equilux {

/// Turns what some samples saw into a table for later ones. A sample is rendered with the table of the last
/// stage whose first_use is at or below its index. Every call must be pure and deterministic, since the
/// picture's bytes depend on it, and any thread may make one.
class Learner {
public:
    virtual ~Learner() = default;

    virtual std::vector<LearningStage> stages() const = 0;
    /// For the samples below the first stage's first_use.
    virtual LearnedTable first_table() const = 0;
    /// `totals` are the previous.counters counters, summed over the stage's training samples of every pixel.
    /// A render with only a time limit may leave out those of very clean tiles.
    virtual LearnedTable learn(std::size_t stage, const LearnedTable& previous,
                               std::span<const std::uint64_t> totals) const = 0;
};

}  // namespace equilux
