#include "engine/render/learning.hpp"

#include <algorithm>
#include <bit>

#include <xxhash.h>

#include "engine/film/packed_sums.hpp"

namespace equilux {

namespace {

/// Names the layout of the learned tables and their counters, which checkpoints store. When that changes, set
/// this to the program's version, so that older tables are learned again. Release 0.2 wrote this value.
constexpr std::string_view table_layout = "0.1.0";

std::uint64_t digest_of(const std::vector<LearningStage>& stages, const LearnedTable& first) {
    const std::string rest = ByteWriter().put(std::string(table_layout), stages, first.counters).bytes;
    return XXH3_64bits_withSeed(first.rows.data(), std::span(first.rows).size_bytes(),
                                XXH3_64bits(rest.data(), rest.size())) |
           1;
}

/// The first round number above all of the film's samples, so that the stages are still whole lattices.
std::uint32_t first_free_sample(const Film& film) {
    constexpr std::uint32_t coarsest = 256;
    std::uint32_t end = 0;
    for (const Film::TileState& tile : film.tile_states()) {
        if (!tile.samples.ranges().empty()) end = std::max(end, tile.samples.ranges().back().end);
    }
    const std::uint32_t step = std::min(std::bit_ceil(end), coarsest);
    return (end + step - 1) / step * step;
}

const LearnedTable& newest_table(const Job& job, const LearningRecord& record) {
    return record.learned.empty() ? *job.first_table : *record.learned.back().table;
}

std::size_t counters_in_training(const Job& job, const LearningRecord& record, std::size_t stage_count) {
    return record.learned.size() < stage_count ? newest_table(job, record).counters : 0;
}

}  // namespace

LearningPlan plan_learning(const Job& job, Film& film) {
    LearningPlan plan{.tables = {job.first_table}};
    if (!job.learner || !job.learns || job.first_table->counters == 0) return plan;
    plan.stages = job.learner->stages();
    const std::uint64_t digest = digest_of(plan.stages, *job.first_table);

    const auto [lock, record] = film.learning();
    if (record.learner_digest != digest || record.learned.size() > plan.stages.size() ||
        record.totals.size() != counters_in_training(job, record, plan.stages.size())) {
        record = {.learner_digest = digest, .origin = first_free_sample(film)};
        record.totals.resize(counters_in_training(job, record, plan.stages.size()));
    }
    for (LearningStage& stage : plan.stages) {
        for (std::uint32_t* index : {&stage.training.first, &stage.training.end, &stage.first_use})
            *index += record.origin;
    }
    for (const LearningRecord::Entry& entry : record.learned)
        plan.tables.push_back(entry.table ? entry.table : record.learned.back().table);
    return plan;
}

std::shared_ptr<const LearnedTable> finish_stage(const Job& job, Film& film, std::size_t stage) {
    const std::vector<LearningStage> stages = job.learner->stages();
    const auto [lock, record] = film.learning();
    // A render that was restarted on the same film may find the work done.
    if (record.learned.size() == stage) {
        auto table = std::make_shared<const LearnedTable>(
            job.learner->learn(stage, newest_table(job, record), record.totals));
        const std::size_t counters = stage + 1 < stages.size() ? table->counters : 0;
        record.totals.reserve(counters);
        record.learned.push_back({record.origin + stages[stage].first_use, std::move(table)});
        record.totals.assign(counters, 0);
        if (counters == 0) record.totals.shrink_to_fit();
    }
    return record.learned.at(stage).table;
}

}  // namespace equilux
