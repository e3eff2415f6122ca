#include "engine/learn/cell_distributions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <future>
#include <numeric>

#include "kernels/light/records.h"

namespace equilux {

namespace {

using namespace kernel;
using Values = std::span<float>;
using ConstValues = std::span<const float>;

// How many of a cell's own samples its parent's estimate is worth.
constexpr float guide_prior_samples = 24;
constexpr float light_prior_samples = 6;
constexpr float moment_prior_samples = 16;
// The shares of a cell's light samples that always follow its parent, and that go by power alone.
constexpr float parent_share = 0.04F;
constexpr float power_share = 0.04F;
constexpr float most_guided = 0.8F;
constexpr float blur = 0.08F;
/// Rays are kept more readily than the moments suggest: stratification takes away some of the noise that they
/// foretell, and training misses the rarest bright paths.
constexpr float roulette_window = 0.45F;
constexpr float direct_window = 2;

constexpr float counter_unit = 1.0F / (1 << VALUE_BITS);

float sum_of(ConstValues values) {
    return std::reduce(values.begin(), values.end());
}

/// How many equal samples would be as informative (Kish 1965).
float effective_samples(float sum, float squares) {
    return sum > 0 ? sum * sum / std::max(squares, 1e-4F * sum) : 0;
}

/// What is believed of a cell. The two histograms each add up to 1.
struct Belief {
    std::array<float, GUIDE_BINS> directions{};
    std::array<float, LIGHT_CLUSTER_LIMIT> clusters{};
    float direct_mean = 0, direct_square = 0, indirect_mean = 0, indirect_square = 0;
};

float cosine_probability(int bin) {
    const int row = bin / GUIDE_SIDE;
    return static_cast<float>(2 * row + 1) / (GUIDE_SIDE * GUIDE_BINS);
}

/// Moves `belief` towards the histogram `seen`, which is given `trust`.
void blend(Values belief, ConstValues seen, float sum, float trust) {
    if (sum <= 0) return;
    const float scale = trust / sum;
    for (std::size_t i = 0; i < seen.size(); ++i) belief[i] = (1 - trust) * belief[i] + scale * seen[i];
}

/// Shrinks what a cell saw towards its parent's belief, the more the fewer samples it had.
Belief updated(Belief belief, ConstValues seen) {
    const ConstValues bins = seen.subspan(COUNTER_BINS, GUIDE_BINS),
                      clusters = seen.subspan(COUNTER_CLUSTERS);
    const float guided = sum_of(bins), indirect = guided + seen[COUNTER_UNGUIDED], direct = sum_of(clusters);
    const float bounces =
        effective_samples(indirect, seen[COUNTER_INDIRECT_SQUARES]) * guided / (indirect + 1e-30F);
    const float shadows = effective_samples(direct, seen[COUNTER_DIRECT_SQUARES]);
    blend(belief.directions, bins, guided, bounces / (bounces + guide_prior_samples));
    blend(belief.clusters, clusters, direct, (1 - parent_share) * shadows / (shadows + light_prior_samples));

    const float visits = effective_samples(seen[COUNTER_VISITS], seen[COUNTER_DIRECT_WEIGHTS]);
    const float trust = visits / (visits + moment_prior_samples);
    const auto estimate = [&](float& moment, float sum, float weight) {
        if (weight > 0) moment += trust * (sum / weight - moment);
    };
    estimate(belief.direct_mean, direct, seen[COUNTER_VISITS]);
    estimate(belief.indirect_mean, indirect, seen[COUNTER_VISITS]);
    estimate(belief.direct_square, seen[COUNTER_DIRECT_SQUARES], seen[COUNTER_DIRECT_WEIGHTS]);
    estimate(belief.indirect_square, seen[COUNTER_INDIRECT_SQUARES], seen[COUNTER_INDIRECT_WEIGHTS]);
    return belief;
}

/// A cell is not a point, so what it saw in one bin is also likely in the next.
std::array<float, GUIDE_BINS> blurred(const std::array<float, GUIDE_BINS>& bins) {
    std::array<float, GUIDE_BINS> result{};
    for (int row = 0; row < GUIDE_SIDE; ++row) {
        const float* own = &bins[row * GUIDE_SIDE];
        const float *below = row > 0 ? own - GUIDE_SIDE : own,
                    *above = row < GUIDE_SIDE - 1 ? own + GUIDE_SIDE : own;
        for (int column = 0; column < GUIDE_SIDE; ++column) {
            const float around = own[(column + 1) % GUIDE_SIDE] +
                                 own[(column + GUIDE_SIDE - 1) % GUIDE_SIDE] + below[column] + above[column];
            result[row * GUIDE_SIDE + column] = (1 - 4 * blur) * own[column] + blur * around;
        }
    }
    return result;
}

/// It grows with the variance that sampling by the cosine would have, and is 0 where guiding would not pay.
float guided_fraction(const std::array<float, GUIDE_BINS>& bins) {
    float variance = -1;
    for (int bin = 0; bin < GUIDE_BINS; ++bin) variance += bins[bin] * bins[bin] / cosine_probability(bin);
    return variance < 0.15F ? 0 : std::min(most_guided, variance / (variance + 0.5F));
}

/// Every bin keeps at least one step, so that nothing is out of reach.
std::uint16_t* write_cdf(ConstValues probabilities, std::uint16_t* cdf) {
    const float scale = static_cast<float>(CDF_TOTAL - probabilities.size()) / sum_of(probabilities);
    float so_far = 0;
    *cdf++ = 0;
    for (std::size_t bin = 1; bin < probabilities.size(); ++bin) {
        so_far += probabilities[bin - 1] * scale;
        *cdf++ = static_cast<std::uint16_t>(
            std::min(static_cast<std::size_t>(so_far), CDF_TOTAL - probabilities.size()) + bin);
    }
    *cdf++ = CDF_TOTAL;
    return cdf;
}

void write_record(const Belief& belief, const CellCounters& counters, bool lights_only, float4* record) {
    const std::array<float, GUIDE_BINS> directions = blurred(belief.directions);
    std::array<float, LIGHT_CLUSTER_LIMIT> clusters = belief.clusters;
    blend(clusters, counters.cluster_prior, 1, power_share);
    std::array<std::uint16_t, 2 + GUIDE_BINS + LIGHT_CLUSTER_LIMIT> cdfs{};
    const std::uint16_t* end = write_cdf(std::span(clusters).first(counters.cluster_prior.size()),
                                         write_cdf(directions, cdfs.data()));
    std::memcpy(record + 1, cdfs.data(), (end - cdfs.data()) * sizeof cdfs[0]);
    if (lights_only) return;

    const float mean = belief.direct_mean + belief.indirect_mean;
    const float variance = belief.direct_square - belief.direct_mean * belief.direct_mean +
                           belief.indirect_square - belief.indirect_mean * belief.indirect_mean;
    const auto in_film_units = [&](float square) {
        return static_cast<float>(std::sqrt(square) / counters.value_scale);
    };
    *record = std::bit_cast<float4>(
        CellRecord{guided_fraction(directions), in_film_units(belief.indirect_square),
                   direct_window * in_film_units(belief.direct_square),
                   roulette_window * in_film_units(std::max(variance, 0.01F * mean * mean))});
}

/// Learns the cells of one branch of the octree after another.
class BranchLearner {
public:
    BranchLearner(const CellCounters& counters, bool lights_only, std::span<float4> records)
        : counters_(counters),
          lights_only_(lights_only),
          records_(records),
          children_(counters.parents.size()),
          branch_totals_(counters.parents.size()) {
        for (std::size_t cell = NORMAL_CLASSES; cell < children_.size(); ++cell)
            children_[counters.parents[cell]].push_back(cell);
    }

    /// Different classes may be learned at the same time.
    void learn_class(std::size_t cell) {
        Belief unknown;
        for (int bin = 0; bin < GUIDE_BINS; ++bin) unknown.directions[bin] = cosine_probability(bin);
        std::ranges::copy(counters_.cluster_prior, unknown.clusters.begin());
        add_up(cell);
        descend(cell, unknown);
    }

private:
    std::vector<float> own_totals(std::size_t cell) const {
        std::vector<float> totals(counters_.per_cell());
        const auto counts = counters_.totals.subspan(cell * totals.size(), totals.size());
        for (std::size_t i = 0; i < totals.size(); ++i)
            totals[i] = static_cast<float>(static_cast<std::int64_t>(counts[i] >> 1)) * (2 * counter_unit);
        return totals;
    }

    const std::vector<float>& add_up(std::size_t cell) {
        std::vector<float>& totals = branch_totals_[cell] = own_totals(cell);
        for (const std::size_t child : children_[cell])
            std::ranges::transform(totals, add_up(child), totals.begin(), std::plus{});
        return totals;
    }

    void descend(std::size_t cell, const Belief& parent) {
        const Belief branch = updated(parent, branch_totals_[cell]);
        // A cell with children serves only the part of its cube that they leave.
        write_record(children_[cell].empty() ? branch : updated(branch, own_totals(cell)), counters_,
                     lights_only_, &records_[cell * record_rows(counters_.cluster_prior.size())]);
        for (const std::size_t child : children_[cell]) descend(child, branch);
    }

    const CellCounters& counters_;
    bool lights_only_;
    std::span<float4> records_;
    std::vector<std::vector<std::size_t>> children_;
    std::vector<std::vector<float>> branch_totals_;
};

}  // namespace

std::size_t record_rows(std::size_t clusters) {
    return 1 + (GUIDE_BINS + clusters + 2 + 7) / 8;
}

void write_cell_records(const CellCounters& counters, bool lights_only, std::span<float4> records) {
    BranchLearner learner(counters, lights_only, records);
    std::array<std::future<void>, NORMAL_CLASSES> classes;
    for (std::size_t cell = 0; cell < NORMAL_CLASSES; ++cell)
        classes[cell] = std::async(std::launch::async, [&learner, cell] { learner.learn_class(cell); });
    for (std::future<void>& learned : classes) learned.get();
}

double mean_reflected_light(const CellCounters& counters) {
    double light = 0, visits = 0;
    for (std::size_t cell = 0; cell < counters.parents.size(); ++cell) {
        const auto totals = counters.totals.subspan(cell * counters.per_cell(), counters.per_cell());
        light = std::accumulate(totals.begin() + COUNTER_UNGUIDED, totals.end(), light);
        visits += static_cast<double>(totals[COUNTER_VISITS]);
    }
    return visits > 0 ? light / visits / counters.value_scale : 0;
}

}  // namespace equilux
