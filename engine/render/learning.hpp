#pragma once

#include <memory>
#include <vector>

#include "engine/film/film.hpp"
#include "engine/render/worker.hpp"

namespace equilux {

using LearnedTables = std::vector<std::shared_ptr<const LearnedTable>>;

struct LearningPlan {
    std::vector<LearningStage> stages;
    LearnedTables tables;  ///< Those that are ready, from the first. None is null unless there is no learner.
};

/// Takes up what the film has learned from this job's learner. If it holds samples but no such record, as
/// from an older release, the stages begin after those samples. The job's first_table must be set.
LearningPlan plan_learning(const Job& job, Film& film);

/// Turns the film's finished totals into the stage's table, and records it there.
std::shared_ptr<const LearnedTable> finish_stage(const Job& job, Film& film, std::size_t stage);

}  // namespace equilux
