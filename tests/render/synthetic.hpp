#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "engine/render/render.hpp"

// Workers and a learner that stand in for the kernels. A sample's value depends on its tile, pixel, index and
// table, and a table on every training sample before it, so any slip of the schedule changes the sums.

namespace equilux::test {

class SyntheticLearner final : public Learner {
public:
    std::vector<LearningStage> plan{{{0, 4}, 8}, {{8, 16}, 16}, {{20, 40}, 48}};
    std::size_t last_stage = SIZE_MAX;     ///< Its table asks for no more training.
    std::size_t failing_stage = SIZE_MAX;  ///< It throws.
    mutable std::atomic<int> tables_built = 0;

    std::vector<LearningStage> stages() const override { return plan; }
    LearnedTable first_table() const override { return {{{}}, 5}; }
    LearnedTable learn(std::size_t stage, const LearnedTable& previous,
                       std::span<const std::uint64_t> totals) const override;
};

struct SyntheticDevice {
    double rate = 2e7;
    int leases_to_live = -1;  ///< It then fails.
    int slow_lease = -1;      ///< This one comes back late.
};

/// Tile t is noisy in proportion to t squared, so the first is clean.
Job synthetic_job(std::uint32_t spp, std::shared_ptr<const Learner> learner = nullptr);
std::unique_ptr<Render> synthetic_render(const std::vector<SyntheticDevice>& devices);
/// Renders to the end, calling `meanwhile` every millisecond or so, and returns the film.
std::shared_ptr<Film> render_synthetic(const Job& job, const std::vector<SyntheticDevice>& devices,
                                       std::shared_ptr<Film> film = nullptr,
                                       const std::function<void(const Film&)>& meanwhile = {});

/// The job's film, worked out sample by sample with no scheduler, for stages that count from `origin`.
std::shared_ptr<Film> reference_film(const Job& job, std::uint32_t origin = 0);
bool same_sums(const Film& a, const Film& b);

std::string checkpoint_of(const Film& film);
std::shared_ptr<Film> film_from(const std::string& checkpoint, const Job& job);

}  // namespace equilux::test
