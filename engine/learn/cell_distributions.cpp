#include "engine/learn/cell_distributions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "engine/base/parallel.hpp"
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
/// A ray that goes where the guide expects nothing weighs 1 / (1 - the guided fraction) times more. Over many
/// bounces that makes fireflies, so the fraction is kept under what would suit one bounce.
constexpr float guide_caution = 0.8F;
constexpr float blur = 0.08F;
constexpr float noise_left_by_blur = (1 - 4 * blur) * (1 - 4 * blur) + 4 * blur * blur;
/// Rays are kept more readily than the moments suggest: stratification takes away some of the noise that they
/// foretell, and training misses the rarest bright paths.
constexpr float roulette_window = 0.45F;
constexpr float direct_window = 2;

constexpr float counter_unit = 1.0F / (1 << VALUE_BITS);

/// In a fixed order, so that every host learns the same table, and in one that suits vectors.
float sum_of(ConstValues values) {
    std::array<float, 8> parts{};
    const std::size_t rest = values.size() % parts.size();
    for (std::size_t first = rest; first < values.size(); first += parts.size()) {
        for (std::size_t i = 0; i < parts.size(); ++i) parts[i] += values[first + i];
    }
    return std::accumulate(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(rest),
                           std::accumulate(parts.begin(), parts.end(), 0.0F));
}

/// How many equal samples would be as informative (Kish 1965).
float effective_samples(float sum, float squares) {
    return sum > 0 ? sum * sum / std::max(squares, 1e-4F * sum) : 0;
}

/// What is believed of a cell. The two histograms each add up to 1.
struct Belief {
    std::array<float, GUIDE_BINS> directions{};
    std::array<float, LIGHT_CLUSTER_LIMIT> clusters{};
    float direction_noise = 0;  // the part of their relative variance that is due to chance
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
    const float guide_trust = bounces / (bounces + guide_prior_samples);
    blend(belief.directions, bins, guided, guide_trust);
    // Chance gives a histogram of n samples a relative variance of GUIDE_BINS / n.
    belief.direction_noise = (1 - guide_trust) * (1 - guide_trust) * belief.direction_noise +
                             guide_trust * float{GUIDE_BINS} / (bounces + guide_prior_samples);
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
        std::array<float, GUIDE_SIDE + 2> wrapped{own[GUIDE_SIDE - 1]};
        std::copy_n(own, GUIDE_SIDE, &wrapped[1]);
        wrapped.back() = own[0];
        for (int column = 0; column < GUIDE_SIDE; ++column) {
            const float around = wrapped[column + 2] + wrapped[column] + below[column] + above[column];
            result[row * GUIDE_SIDE + column] = (1 - 4 * blur) * own[column] + blur * around;
        }
    }
    return result;
}

/// It grows with the variance that sampling by the cosine would have, and is 0 where guiding would not pay.
/// To follow the histogram's own `noise` would only add to it.
float guided_fraction(const std::array<float, GUIDE_BINS>& bins, float noise) {
    std::array<float, GUIDE_BINS> squares{};
    for (int bin = 0; bin < GUIDE_BINS; ++bin) squares[bin] = bins[bin] * bins[bin] / cosine_probability(bin);
    const float variance = sum_of(squares) - 1, signal = variance - noise;
    return signal < 0.15F ? 0 : guide_caution * std::min(most_guided, signal / (variance + 0.5F));
}

/// The same for a medium or hair, against even sampling. Their paths bounce many times and the guide covers
/// only half of the sphere, so it pays only where light is far more uneven.
float spherical_fraction(const std::array<float, GUIDE_BINS>& bins, float noise) {
    std::array<float, GUIDE_BINS> squares{};
    for (int bin = 0; bin < GUIDE_BINS; ++bin) squares[bin] = bins[bin] * bins[bin] * float{GUIDE_BINS};
    const float excess = std::max(sum_of(squares) - noise - 3, 0.0F);
    return most_guided * excess / (excess + 4);
}

uint guided_fractions(const std::array<float, GUIDE_BINS>& bins, float noise) {
    return (std::bit_cast<uint>(guided_fraction(bins, noise)) & ~255U) |
           static_cast<uint>(spherical_fraction(bins, noise) * 256);
}

/// Every bin keeps at least one step, so that nothing is out of reach.
std::uint16_t* write_cdf(ConstValues probabilities, std::uint16_t* cdf) {
    // Integers add up sooner than floats do.
    constexpr int fraction_bits = 14;
    const auto spare_steps = static_cast<int>(CDF_TOTAL - probabilities.size());
    const float scale = static_cast<float>(spare_steps << fraction_bits) / sum_of(probabilities);
    int so_far = 0;
    *cdf++ = 0;
    for (std::size_t bin = 1; bin < probabilities.size(); ++bin) {
        so_far += static_cast<int>(probabilities[bin - 1] * scale);
        *cdf++ = static_cast<std::uint16_t>(std::min(so_far >> fraction_bits, spare_steps) + bin);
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
        CellRecord{guided_fractions(directions, noise_left_by_blur * belief.direction_noise),
                   in_film_units(belief.indirect_square), direct_window * in_film_units(belief.direct_square),
                   roulette_window * in_film_units(std::max(variance, 0.01F * mean * mean))});
}

/// What is believed of each cell that has children, from all that its branch saw. With these, every cell's
/// record can be worked out by itself.
class Branches {
public:
    explicit Branches(const CellCounters& counters) : counters_(counters), places_(counters.parents.size()) {
        const std::span parents = counters.parents;
        std::uint32_t count = 1;
        for (const std::size_t parent : parents.subspan(NORMAL_CLASSES)) {
            if (places_[parent] == 0) places_[parent] = count++;
        }

        // A parent comes before its children.
        const std::size_t per_cell = counters.per_cell();
        std::vector<float> all_totals(count * per_cell);
        const auto totals_of = [&](std::size_t cell) {
            return Values(all_totals).subspan(places_[cell] * per_cell, per_cell);
        };
        for (std::size_t cell = parents.size(); cell-- > 0;) {
            const bool has_children = places_[cell] != 0;
            if (has_children) add_own_totals(cell, totals_of(cell));
            if (cell < NORMAL_CLASSES) continue;
            const Values above = totals_of(parents[cell]);
            if (has_children) {
                std::ranges::transform(above, totals_of(cell), above.begin(), std::plus{});
            } else {
                add_own_totals(cell, above);
            }
        }

        beliefs_.resize(count);
        Belief& unknown = beliefs_.front();
        for (int bin = 0; bin < GUIDE_BINS; ++bin) unknown.directions[bin] = cosine_probability(bin);
        std::ranges::copy(counters.cluster_prior, unknown.clusters.begin());
        for (std::size_t cell = 0; cell < parents.size(); ++cell) {
            if (places_[cell] != 0) beliefs_[places_[cell]] = updated(inherited(cell), totals_of(cell));
        }
    }

    /// A cell with children serves only the part of its cube that they leave.
    Belief belief_of(std::size_t cell) const {
        std::array<float, std::size_t{COUNTER_CLUSTERS} + LIGHT_CLUSTER_LIMIT> room{};
        const Values own = Values(room).first(counters_.per_cell());
        add_own_totals(cell, own);
        return updated(places_[cell] != 0 ? beliefs_[places_[cell]] : inherited(cell), own);
    }

private:
    const Belief& inherited(std::size_t cell) const {
        return beliefs_[cell < NORMAL_CLASSES ? 0 : places_[counters_.parents[cell]]];
    }

    void add_own_totals(std::size_t cell, Values totals) const {
        const auto counts = counters_.totals.subspan(cell * totals.size(), totals.size());
        for (std::size_t i = 0; i < totals.size(); ++i) {
            // In halves, since few processors convert vectors of 64-bit integers.
            const auto high = static_cast<std::int32_t>(counts[i] >> 33),
                       low = static_cast<std::int32_t>(counts[i] >> 2 & INT32_MAX);
            totals[i] += (static_cast<float>(high) * 0x1p31F + static_cast<float>(low)) * (4 * counter_unit);
        }
    }

    const CellCounters& counters_;
    std::vector<std::uint32_t> places_;  // in beliefs_; 0 for a cell with no children
    std::vector<Belief> beliefs_;        // the first is of a cell that has seen nothing
};

}  // namespace

std::size_t record_rows(std::size_t clusters) {
    return 1 + (GUIDE_BINS + clusters + 2 + 7) / 8;
}

void write_cell_records(const CellCounters& counters, bool lights_only, std::span<float4> records) {
    constexpr std::size_t cells_worth_a_thread = 96;
    const Branches branches(counters);
    const std::size_t cells = counters.parents.size(), rows = record_rows(counters.cluster_prior.size());
    visit_in_parallel(cells, cells / cells_worth_a_thread, [&](std::size_t cell) {
        write_record(branches.belief_of(cell), counters, lights_only, &records[cell * rows]);
    });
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
