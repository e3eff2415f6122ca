#include "engine/learn/photon_learner.hpp"

#include <algorithm>
#include <bit>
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
// Both are in camera paths that bounce: a photon, and the gathering of one path.
constexpr double photon_cost = 1.5, gathering_cost = 0.3;
// Photons stay on for this share of the picture's light, if nothing else would find it.
constexpr double least_rare_share = 1e-4;
constexpr std::uint32_t longest_period = 16;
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

void set_chances(AimTable& table, std::span<const double> chances) {
    const std::vector<kernel::uint> totals = running_totals(chances);
    std::ranges::fill(table.totals, totals.back());
    std::ranges::copy(totals, table.totals);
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
        AimTable table{.view = view_, .photons_per_pixel = first_photons_per_pixel, .period = 1};
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) table.aims[aim] = aims_[aim].aim;
        set_chances(table, prior_);
        double irradiance = 0;
        for (std::size_t aim = 0; aim < aims_.size(); ++aim)
            irradiance += std::isfinite(aims_[aim].irradiance) ? prior_[aim] * aims_[aim].irradiance : 0;
        table.irradiance = static_cast<float>(std::clamp(irradiance, 1e-12, 1e18));
        table.density = static_cast<float>(1 / sparseness(table, prior_));
        table.x0 = getenv("X0") ? static_cast<float>(atof(getenv("X0"))) : 0;
        table.x1 = getenv("X1") ? static_cast<float>(atof(getenv("X1"))) : 0;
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

    /// The area that one photon of a map stands for, over the aims by their `shares` of the light.
    double sparseness(const AimTable& table, std::span<const double> shares) const {
        double sum = 0;
        for (std::size_t aim = 0; aim < aims_.size(); ++aim)
            sum += chance_in(table, aim) > 0 ? shares[aim] * aims_[aim].size / chance_in(table, aim) : 0;
        return std::max(sum, 1e-12);
    }

    /// An aim's variance falls as one over its chance, so the sum is least with chances in proportion to the
    /// roots of what each would be with all the photons. Returns the new variance over the old.
    double aim_again(AimTable& table, const AimCounters& counters, bool is_first) const {
        std::vector<double> roots(aims_.size()), shares(aims_.size());
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) {
            roots[aim] = std::sqrt(counters.of(aim, kernel::AIM_COUNTER_SQUARES) * chance_in(table, aim));
            shares[aim] = counters.of(aim, kernel::AIM_COUNTER_LIGHT);
        }
        shares = normalised(shares);
        std::vector<double> chances = normalised(roots);
        double squares = 0;
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) {
            // One stage's few photons say little, so the last table has a say too.
            const double learned = std::lerp(chances[aim], chance_in(table, aim), is_first ? 0 : 0.2);
            chances[aim] = std::lerp(learned, prior_[aim], unlearned_share);
            if (chances[aim] > 0) squares += roots[aim] * roots[aim] / chances[aim];
        }
        const double before = sparseness(table, shares);
        set_chances(table, chances);
        const double excess =
            counters.sum(kernel::AIM_COUNTER_EXCESS) / counters.sum(kernel::AIM_COUNTER_LIGHT);
        if (getenv("EQ_DEBUG")) fprintf(stderr, "excess %.3g ", excess);
        table.density *=
            static_cast<float>(before / sparseness(table, shares) / std::clamp(excess, 0.125, 8.0));
        return squares / counters.sum(kernel::AIM_COUNTER_SQUARES);
    }

    /// Also chooses the count of photons that gives the least variance times cost.
    void improve(AimTable& table, const AimCounters& counters, std::size_t stage) const {
        const bool found_any = counters.sum(kernel::AIM_COUNTER_SQUARES) > 0;
        const double gain = found_any ? aim_again(table, counters, stage == 0) : 1;
        const double mean = counters.mean(kernel::AIM_COUNTER_PATH_LIGHT);
        // The variances: of the photons' light with one for each pixel, or with none, and of all other light.
        const double with_one = counters.mean(kernel::AIM_COUNTER_SQUARES) * gain * table.photons_per_pixel;
        const double without = counters.mean(kernel::AIM_COUNTER_SQUARES_WITHOUT);
        const double rest = counters.mean(kernel::AIM_COUNTER_PATH_SQUARES) + least_variance * mean * mean;
        const double cost = photon_cost / (rendered_part_ *
                                           std::max(counters.mean(kernel::AIM_COUNTER_BOUNCING_PATHS), 0.05));

        const double best =
            std::clamp(std::sqrt(with_one / (rest * cost + 1e-30)), fewest_per_pixel, most_per_pixel);
        // A picture may end between two maps, so the period stays short beside the samples so far.
        const double longest = std::clamp(stages()[stage].first_use / 4, 1U, longest_period);
        table.period = std::bit_floor(
            static_cast<std::uint32_t>(std::clamp(first_photons_per_pixel / best, 1.0, longest)));
        const double later_gathering =
            gathering_cost * std::clamp(best / first_photons_per_pixel, 1.0 / longest_period, 1.0);
        const bool pays = (rest + with_one / best) * (1 + later_gathering + cost * best) < rest + without;
        // Nothing but a photon can bring a point's light by way of a mirror.
        const bool is_needed =
            has_point_lights_ || counters.mean(kernel::AIM_COUNTER_RARE_LIGHT) > least_rare_share * mean;
        if (getenv("EQ_DEBUG"))
            fprintf(stderr,
                    "stage %zu share %.4f rare %.4f with %.3g (now %.3g) without %.3g rest %.3g -> %.3g /%u "
                    "%s D %.3g\n",
                    stage, counters.mean(kernel::AIM_COUNTER_LIGHT) / mean,
                    counters.mean(kernel::AIM_COUNTER_RARE_LIGHT) / mean, with_one / best / mean / mean,
                    counters.mean(kernel::AIM_COUNTER_SQUARES) / mean / mean, without / mean / mean,
                    rest / mean / mean, best, table.period,
                    pays        ? "pays"
                    : is_needed ? "needed"
                                : "OFF",
                    table.density);
        table.photons_per_pixel = pays || is_needed || stage == 0 ? static_cast<float>(best) : 0;
        if (getenv("EQ_GAMMA")) table.photons_per_pixel = static_cast<float>(atof(getenv("EQ_GAMMA")));
        if (getenv("EQ_MUL")) table.photons_per_pixel *= static_cast<float>(atof(getenv("EQ_MUL")));
        if (mean > 0) table.value_scale = static_cast<float>(table.value_scale / mean);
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
