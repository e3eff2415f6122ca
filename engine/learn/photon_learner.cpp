#include "engine/learn/photon_learner.hpp"

#include <algorithm>
#include <cstring>
#include <numbers>
#include <numeric>

#include "engine/learn/aims.hpp"
#include "engine/pack/casters.hpp"
#include "engine/pack/rows.hpp"
#include "kernels/learn/layout.h"
#include "kernels/light/records.h"

namespace equilux {

namespace {

using kernel::AimTable;

constexpr std::size_t aim_rows = sizeof(AimTable) / sizeof(kernel::float4);

constexpr double first_photons_per_pixel = 0.25, fewest_per_pixel = 1.0 / 256, most_per_pixel = 4;
// An aim that has shown nothing yet may still throw a small, bright caustic.
constexpr double unlearned_share = 0.2;
// Both are in camera paths: a photon, and all the gathering of one path.
constexpr double photon_cost = 1, gathering_cost = 0.15;
// Of the picture's mean, for all but indirect light. The lattice makes it small.
constexpr double least_variance = 0.05;

/// The sums of a stage's counters, as kernels/photon/training.cl adds to them.
class AimCounters {
public:
    explicit AimCounters(std::span<const std::uint64_t> totals) : totals_(totals) {}

    double of(std::size_t aim, int counter) const {
        return std::ldexp(static_cast<double>(totals_[aim * kernel::COUNTERS_PER_AIM + counter]),
                          -kernel::VALUE_BITS);
    }
    double sum(int counter) const {
        double total = 0;
        for (std::size_t aim = 0; aim < kernel::AIM_LIMIT; ++aim) total += of(aim, counter);
        return total;
    }
    double mean(int counter) const { return sum(counter) / std::max(1.0, sum(kernel::AIM_COUNTER_PATHS)); }

private:
    std::span<const std::uint64_t> totals_;
};

std::vector<double> normalised(std::vector<double> weights) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights)
        weight = sum > 0 ? weight / sum : 1.0 / static_cast<double>(weights.size());
    return weights;
}

double chance_in(const AimTable& table, std::size_t aim) {
    return std::ldexp(table.totals[aim + 1] - table.totals[aim], -32);
}

/// Puts an AimTable and its counters in front of another learner's tables and counters.
class PhotonLearner final : public Learner {
public:
    PhotonLearner(const Job& job, std::shared_ptr<const Learner> rest)
        : rest_(std::move(rest)),
          view_(view_cone(job.kernel_data())),
          aims_(survey_casters(job.scene, view_)),
          rendered_part_(static_cast<double>(job.size.pixels()) /
                         static_cast<double>(job.whole_size().pixels())) {
        for (const SurveyedAim& aim : aims_) prior_.push_back(aim.importance);
        prior_ = normalised(prior_);
        const auto lamps = records<kernel::Lamp>(job.scene.tables->lamps).first(job.scene.data.lamp_count);
        has_point_lights_ =
            std::ranges::any_of(lamps, [](const kernel::Lamp& lamp) { return lamp.position.w == 0; });
    }

    std::vector<LearningStage> stages() const override {
        return rest_ ? rest_->stages() : std::vector<LearningStage>{};
    }

    LearnedTable first_table() const override {
        AimTable table{.view = view_, .photons_per_pixel = first_photons_per_pixel};
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) table.aims[aim] = aims_[aim].aim;
        deal(table, prior_, prior_);
        table.value_scale = static_cast<float>(2 * std::numbers::pi / table.irradiance);
        return joined(table, rest_ ? rest_->first_table() : LearnedTable{});
    }

    LearnedTable learn(std::size_t stage, const LearnedTable& previous,
                       std::span<const std::uint64_t> totals) const override {
        AimTable table;
        std::memcpy(&table, previous.rows.data(), sizeof table);
        if (table.photons_per_pixel > 0) improve(table, AimCounters(totals), stage);
        const LearnedTable rest{{previous.rows.begin() + aim_rows, previous.rows.end()},
                                previous.counters - kernel::AIM_COUNTERS};
        return joined(table, rest_->learn(stage, rest, totals.subspan(kernel::AIM_COUNTERS)));
    }

private:
    static LearnedTable joined(const AimTable& table, LearnedTable rest) {
        rest.rows.insert(rest.rows.begin(), aim_rows, {});
        std::memcpy(rest.rows.data(), &table, sizeof table);
        if (rest.counters > 0) rest.counters += kernel::AIM_COUNTERS;
        return rest;
    }

    /// Sets the aims' chances, and the estimates that weigh photons against camera paths. Those are for the
    /// aims that matter, by their `shares` of the light.
    void deal(AimTable& table, std::span<const double> chances, std::span<const double> shares) const {
        const std::vector<kernel::uint> totals = running_totals(chances);
        std::ranges::fill(table.totals, totals.back());
        std::ranges::copy(totals, table.totals);
        double sparseness = 0, irradiance = 0;
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) {
            if (chances[aim] > 0) sparseness += shares[aim] * aims_[aim].size / chances[aim];
            if (std::isfinite(aims_[aim].irradiance)) irradiance += shares[aim] * aims_[aim].irradiance;
        }
        table.density = static_cast<float>(1 / std::max(sparseness, 1e-12));
        table.irradiance = static_cast<float>(std::clamp(irradiance, 1e-12, 1e18));
    }

    /// An aim's variance falls as one over its chance, so the sum is least with chances in proportion to the
    /// roots of what each would be with all the photons.
    void improve(AimTable& table, const AimCounters& counters, std::size_t stage) const {
        std::vector<double> roots(aims_.size()), shares(aims_.size());
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) {
            roots[aim] = std::sqrt(counters.of(aim, kernel::AIM_COUNTER_SQUARES) * chance_in(table, aim));
            shares[aim] = counters.of(aim, kernel::AIM_COUNTER_LIGHT);
        }
        const bool found_any = counters.sum(kernel::AIM_COUNTER_SQUARES) > 0;
        std::vector<double> chances = found_any ? normalised(roots) : prior_;
        double squares = 0;
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) {
            // One stage's few photons say little, so the last table has a say too.
            const double learned = std::lerp(chances[aim], chance_in(table, aim), stage == 0 ? 0 : 0.2);
            chances[aim] = std::lerp(learned, prior_[aim], unlearned_share);
            if (chances[aim] > 0) squares += roots[aim] * roots[aim] / chances[aim];
        }
        deal(table, chances, found_any ? normalised(shares) : prior_);

        const double mean = counters.mean(kernel::AIM_COUNTER_PATH_LIGHT);
        const double paths = std::max(1.0, counters.sum(kernel::AIM_COUNTER_PATHS));
        table.photons_per_pixel = static_cast<float>(best_photons_per_pixel(
            squares / paths * table.photons_per_pixel, counters.mean(kernel::AIM_COUNTER_SQUARES_WITHOUT),
            counters.mean(kernel::AIM_COUNTER_PATH_SQUARES) + least_variance * mean * mean, stage));
        if (getenv("EQ_DEBUG"))
            fprintf(stderr,
                    "stage %zu mean %g share %.4f with1 %.4g without %.4g rest %.4g -> %g  density %g E %g\n",
                    stage, mean, counters.mean(kernel::AIM_COUNTER_LIGHT) / mean,
                    squares / paths * 0 + counters.mean(kernel::AIM_COUNTER_SQUARES) / mean / mean,
                    counters.mean(kernel::AIM_COUNTER_SQUARES_WITHOUT) / mean / mean,
                    counters.mean(kernel::AIM_COUNTER_PATH_SQUARES) / mean / mean, table.photons_per_pixel,
                    table.density, table.irradiance);
        if (getenv("EQ_GAMMA")) table.photons_per_pixel = static_cast<float>(atof(getenv("EQ_GAMMA")));
        if (mean > 0) table.value_scale = static_cast<float>(table.value_scale / mean);
    }

    /// The count that gives the least variance times cost. The variances are those of the photons' light with
    /// one for each pixel, of the same light with none, and of all other light.
    double best_photons_per_pixel(double with_one, double without, double rest, std::size_t stage) const {
        const double cost = photon_cost / rendered_part_;
        const double best = std::clamp(std::sqrt(with_one * (1 + gathering_cost) / (rest * cost + 1e-30)),
                                       fewest_per_pixel, most_per_pixel);
        const bool pays = (rest + with_one / best) * (1 + gathering_cost + cost * best) < rest + without;
        // Nothing but a photon can bring a point's light by way of a mirror.
        return pays || has_point_lights_ || stage == 0 ? best : 0;
    }

    std::shared_ptr<const Learner> rest_;
    kernel::ViewCone view_;
    std::vector<SurveyedAim> aims_;
    std::vector<double> prior_;
    double rendered_part_;  // of the view's pixels
    bool has_point_lights_ = false;
};

}  // namespace

void add_light_paths(Job& job) {
    job.scene.features.light_paths =
        job.scene.caster_count > 0 && job.scene.data.segment_limit > 1 && !getenv("EQ_OFF");
    if (job.scene.features.light_paths) job.learner = std::make_shared<PhotonLearner>(job, job.learner);
}

}  // namespace equilux
