#include "engine/learn/scene_learner.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "engine/learn/cell_distributions.hpp"
#include "engine/learn/octree.hpp"
#include "engine/pack/rows.hpp"
#include "engine/render/learner.hpp"
#include "kernels/light/records.h"

namespace equilux {

namespace {

using namespace kernel;

constexpr std::uint64_t least_first_paths = 1 << 14;
constexpr std::size_t most_stages = 4;
constexpr std::size_t most_counters = 1'500'000;  // they cross to the host with every training lease
constexpr std::uint64_t enough_paths = 1 << 24;   // in one stage: another would change little
constexpr std::size_t header_rows = sizeof(LearnedHeader) / sizeof(float4);

/// Half by each cluster's light at the eye, as if nothing were in the way, and half evenly.
std::vector<float> cluster_prior(const PackedScene& scene) {
    std::vector<double> irradiances;
    for (const int cluster : records<int>(scene.tables->light_clusters).first(scene.data.cluster_count)) {
        const LightNode node = records<LightNode>(scene.tables->light_nodes)[cluster];
        const double distance = length(to_vec3(node.bounds) - to_vec3(scene.data.eye)) + node.bounds.w;
        irradiances.push_back(1e-100 + node.power / (node.nearness > 0 ? distance * distance + 1e-40 : 1));
    }
    const double total = std::reduce(irradiances.begin(), irradiances.end());
    std::vector<float> prior;
    prior.reserve(irradiances.size());
    for (const double irradiance : irradiances)
        prior.push_back(
            static_cast<float>(irradiance / total + 1.0 / static_cast<double>(irradiances.size())) / 2);
    return prior;
}

/// The first stage finds where paths go, and lays out the cells. Each later one trains them again, with
/// better samples than the last had.
class SceneLearner final : public Learner {
public:
    SceneLearner(const PackedScene& scene, std::uint64_t pixels, std::uint32_t end)
        : pixels_(pixels),
          end_(end),
          unit_(std::bit_ceil((least_first_paths + pixels - 1) / pixels)),
          prior_(cluster_prior(scene)) {
        const auto view_height = static_cast<float>(length(to_vec3(scene.data.up)));
        const float orthographic_height = scene.data.forward.w;
        first_header_ = {
            .root_slope = orthographic_height > 0 ? 0 : std::min(view_height, 1.0F),
            .root_least = std::max(orthographic_height, 1e-20F),
            .value_scale = 1,
            .visit_slots = static_cast<uint>(std::bit_ceil(std::min<std::uint64_t>(pixels * unit_, 1 << 19))),
            .cell_count = NORMAL_CLASSES};
    }

    std::vector<LearningStage> stages() const override {
        const auto unit = static_cast<std::uint32_t>(unit_);
        std::vector<LearningStage> all{{{0, unit}, 2 * unit}};
        for (std::uint32_t first = 2 * unit;
             all.size() < most_stages && pixels_ * all.back().training.count() < enough_paths; first *= 4)
            all.push_back({{first, (all.size() + 1 == most_stages ? 2 : 3) * first}, 4 * first});
        std::erase_if(all, [&](const LearningStage& stage) { return stage.first_use >= end_; });
        return all;
    }

    LearnedTable first_table() const override {
        LearnedTable table{
            std::vector<float4>(header_rows),
            stages().empty() ? 0 : first_cell_counter(first_header_) + NORMAL_CLASSES * per_cell()};
        std::memcpy(table.rows.data(), &first_header_, sizeof first_header_);
        return table;
    }

    LearnedTable learn(std::size_t stage, const LearnedTable& previous,
                       std::span<const std::uint64_t> totals) const override {
        LearnedHeader header{};
        std::memcpy(&header, previous.rows.data(), sizeof header);
        const bool is_first = header.visit_slots > 0;
        Octree octree;
        if (!is_first) {
            octree.links.resize(ROOT_SLOTS + 8 * std::size_t{header.cell_count});
            std::memcpy(octree.links.data(), &previous.rows[header_rows],
                        std::span(octree.links).size_bytes());
        }
        const std::vector<std::uint16_t> parents = octree.parents();
        const CellCounters counters{totals.subspan(first_cell_counter(header)), parents, prior_,
                                    header.value_scale};
        if (is_first) {
            octree = grow_octree(totals, header.visit_slots, cell_limit());
            if (const double mean = mean_reflected_light(counters); mean > 0)
                header.value_scale = static_cast<float>(1 / mean);
        }

        header.visit_slots = 0;
        header.cell_count = static_cast<uint>(octree.cell_count());
        header.record_count = static_cast<uint>(parents.size());
        header.first_record = static_cast<uint>(header_rows + octree.links.size() / 8);
        header.record_rows = static_cast<uint>(record_rows(prior_.size()));
        LearnedTable table{
            std::vector<float4>(header.first_record + std::size_t{header.record_count} * header.record_rows),
            stage + 1 < stages().size() ? header.cell_count * per_cell() : 0};
        std::memcpy(table.rows.data(), &header, sizeof header);
        std::memcpy(&table.rows[header_rows], octree.links.data(), std::span(octree.links).size_bytes());
        write_cell_records(counters, is_first, std::span(table.rows).subspan(header.first_record));
        return table;
    }

private:
    static std::size_t first_cell_counter(const LearnedHeader& header) {
        return header.visit_slots > 0 ? ROOT_SLOTS + header.visit_slots : 0;
    }
    std::size_t per_cell() const { return COUNTER_CLUSTERS + prior_.size(); }
    std::size_t cell_limit() const { return std::min<std::size_t>(most_counters / per_cell(), 65535); }

    std::uint64_t pixels_;
    std::uint32_t end_;
    std::uint64_t unit_;  // the first stage's samples per pixel
    std::vector<float> prior_;
    LearnedHeader first_header_{};
};

}  // namespace

void learn_during(Job& job, std::uint32_t end) {
    job.scene.features.learns = job.scene.features.records() && job.scene.data.segment_limit > 1;
    if (job.scene.features.learns)
        job.learner = std::make_shared<SceneLearner>(job.scene, job.size.pixels(), end);
}

}  // namespace equilux
