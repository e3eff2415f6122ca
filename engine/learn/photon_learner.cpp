#include "engine/learn/photon_learner.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numbers>
#include <numeric>

#include "engine/learn/aim_counters.hpp"
#include "engine/learn/aims.hpp"
#include "engine/learn/pilot.hpp"
#include "engine/pack/casters.hpp"

namespace equilux {

namespace {

using kernel::AimTable;

constexpr std::size_t aim_rows = sizeof(AimTable) / sizeof(kernel::float4);

constexpr double usual_per_pixel = 0.25, fewest_per_pixel = 1.0 / 256, most_per_pixel = 4;
constexpr double longest_period = 16;
// An aim that has shown nothing yet may still throw a small, bright caustic.
constexpr double unlearned_share = 0.2;
constexpr double photon_cost = 1.5;  // in camera paths that bounce
// Photons slow every sample, and make adapting to noise coarser. So the light that they bring must be this
// many times noisier without them than all the rest is.
constexpr double least_gain = 10;
constexpr int glance_pixels = 256, pilot_pixels = 2048;
constexpr std::size_t glance_aims = 32;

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

/// Brings the table's estimates into line with what its samples found.
void calibrate(AimTable& table, const AimCounters& counters) {
    if (const double light = counters.sum(kernel::AIM_COUNTER_LIGHT); light > 0)
        table.density /=
            static_cast<float>(std::clamp(counters.sum(kernel::AIM_COUNTER_EXCESS) / light, 0.25, 256.0));
    if (const double mean = counters.mean(kernel::AIM_COUNTER_PATH_LIGHT); mean > 0)
        table.value_scale /= static_cast<float>(mean);
}

/// The count that gives the least variance times cost, if the photons' variance has changed by `gain` since
/// they were counted, and only this `part` of the view is rendered.
float best_photons_per_pixel(const AimTable& table, const AimCounters& counters, double gain, double part) {
    const double with_one = counters.mean(kernel::AIM_COUNTER_SQUARES) * gain * table.photons_per_pixel;
    const double cost =
        photon_cost / (part * std::max(counters.mean(kernel::AIM_COUNTER_BOUNCING_PATHS), 0.05));
    return static_cast<float>(std::clamp(std::sqrt(with_one / (counters.other_variance() * cost + 1e-30)),
                                         fewest_per_pixel, most_per_pixel));
}

/// Few photons are gathered by few samples, at the usual density. But a picture may end between two maps, so
/// the period stays short beside the samples before it, and shorter the more of the light it carries.
std::uint32_t period_for(const AimTable& table, const AimCounters& counters, std::uint32_t first_use) {
    const double share =
        counters.sum(kernel::AIM_COUNTER_LIGHT) / (counters.sum(kernel::AIM_COUNTER_PATH_LIGHT) + 1e-30);
    const double period = std::min(
        {usual_per_pixel / table.photons_per_pixel, longest_period, first_use / std::max(4.0, 100 * share)});
    return std::bit_floor(static_cast<std::uint32_t>(std::max(period, 1.0)));
}

/// Puts an AimTable and its counters in front of another learner's tables and counters.
class PhotonLearner final : public Learner {
public:
    PhotonLearner(const Job& job, std::size_t most_aims)
        : rest_(job.learner),
          first_{.view = view_cone(job.kernel_data()), .photons_per_pixel = 1, .period = 1},
          aims_(survey_casters(job.scene, first_.view, most_aims)),
          rendered_part_(static_cast<double>(job.size.pixels()) /
                         static_cast<double>(job.whole_size().pixels())) {
        for (const SurveyedAim& aim : aims_) prior_.push_back(aim.importance);
        prior_ = normalised(prior_);
        double irradiance = 0;
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) {
            first_.aims[aim] = aims_[aim].aim;
            irradiance += prior_[aim] * aims_[aim].irradiance;
        }
        set_chances(first_, prior_);
        first_.irradiance = static_cast<float>(std::clamp(irradiance, 1e-12, 1e18));
        first_.density = static_cast<float>(1 / sparseness(first_, prior_));
        first_.value_scale = static_cast<float>(2 * std::numbers::pi / first_.irradiance);
    }

    /// A quick look, which rules photons out where no light is bright enough for its caustics to be noisy.
    bool may_pay(const Job& job) const {
        constexpr double unseen_share = 0.002;
        const std::vector<std::uint64_t> totals = render_pilot(job, first_, glance_pixels, 1);
        const AimCounters counters(totals);
        const double mean = counters.mean(kernel::AIM_COUNTER_PATH_LIGHT);
        if (mean == 0) return true;
        const double share = 2 * counters.mean(kernel::AIM_COUNTER_LIGHT) / mean + unseen_share;
        const double brightest =
            std::ranges::max(aims_, {}, &SurveyedAim::brightest).brightest * first_.value_scale / mean;
        // So few samples may overstate the other noise, so most of it is ignored.
        return share * kernel::harm_of(static_cast<float>(std::min(brightest, 1e9))) >
               least_gain * std::min(counters.other_variance() / (mean * mean), 0.1);
    }

    /// Tries photons on the host, and sets the first table by what they do. Returns whether they pay.
    bool try_out(const Job& job) {
        calibrate(first_, AimCounters(render_pilot(job, first_, glance_pixels, 1)));
        const std::vector<std::uint64_t> totals = render_pilot(job, first_, pilot_pixels, 2);
        const AimCounters counters(totals);
        calibrate(first_, counters);
        first_.photons_per_pixel =
            std::max<float>(best_photons_per_pixel(first_, counters, 1, 1), usual_per_pixel);
        // A pilot that is all black has ruled nothing out.
        return counters.mean(kernel::AIM_COUNTER_SQUARES_WITHOUT) >= least_gain * counters.other_variance();
    }

    std::vector<LearningStage> stages() const override {
        return rest_ ? rest_->stages() : std::vector<LearningStage>{};
    }

    LearnedTable first_table() const override {
        return joined(first_, rest_ ? rest_->first_table() : LearnedTable{});
    }

    LearnedTable learn(std::size_t stage, const LearnedTable& previous,
                       std::span<const std::uint64_t> totals) const override {
        AimTable table;
        std::memcpy(&table, previous.rows.data(), sizeof table);
        const AimCounters counters(totals);
        const double gain =
            counters.sum(kernel::AIM_COUNTER_SQUARES) > 0 ? aim_again(table, counters, stage == 0) : 1;
        calibrate(table, counters);
        table.photons_per_pixel = best_photons_per_pixel(table, counters, gain, rendered_part_);
        table.period = period_for(table, counters, stages()[stage].first_use);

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
        // A few bright photons are no better evidence than a few photons.
        const double light = counters.sum(kernel::AIM_COUNTER_LIGHT),
                     aims = static_cast<double>(aims_.size());
        const double photons = light * light / counters.sum(kernel::AIM_COUNTER_SQUARES);
        const double unlearned = std::max(unlearned_share, aims / (aims + photons));
        double squares = 0;
        for (std::size_t aim = 0; aim < aims_.size(); ++aim) {
            // One stage's few photons say little, so the last table has a say too.
            const double learned =
                chances[aim] + (chance_in(table, aim) - chances[aim]) * (is_first ? 0 : 0.2);
            chances[aim] = learned + (prior_[aim] - learned) * unlearned;
            if (chances[aim] > 0) squares += roots[aim] * roots[aim] / chances[aim];
        }
        const double before = sparseness(table, shares);
        set_chances(table, chances);
        // The chances were fitted to these very photons, so a gain is believed only once the next stage shows
        // it.
        table.density *= static_cast<float>(std::min(1.0, before / sparseness(table, shares)));
        return squares / counters.sum(kernel::AIM_COUNTER_SQUARES);
    }

    std::shared_ptr<const Learner> rest_;
    AimTable first_;
    std::vector<SurveyedAim> aims_;
    std::vector<double> prior_;
    double rendered_part_;  // of the view's pixels
};

}  // namespace

void add_light_paths(Job& job, bool even_if_they_do_not_pay) {
    if (job.scene.caster_count == 0 || job.scene.data.segment_limit <= 1) return;
    if (!even_if_they_do_not_pay && !PhotonLearner(job, glance_aims).may_pay(job)) return;
    const auto learner = std::make_shared<PhotonLearner>(job, kernel::AIM_LIMIT);
    if (!learner->try_out(job) && !even_if_they_do_not_pay) return;
    job.scene.features.light_paths = true;
    job.learner = learner;
}

}  // namespace equilux
