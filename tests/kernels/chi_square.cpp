#include "tests/kernels/chi_square.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace equilux::test {

namespace {

using std::numbers::pi;

constexpr int inner_rings = 8, outer_rings = 2, rings = inner_rings + outer_rings, sectors = 4;

/// The angle at a place among the rings, which may be fractional.
double angle_at(double ring, double edge) {
    if (ring <= inner_rings) return edge * std::pow(ring / inner_rings, 2);
    return edge + (pi - edge) * (ring - inner_rings) / outer_rings;
}

}  // namespace

Fit chi_square(const std::vector<double>& counts, const std::vector<double>& chances) {
    // Thin bins are pooled, and that pool is allowed the few samples that rounding carries over an edge.
    constexpr double thin = 100;
    const double total = std::reduce(counts.begin(), counts.end());
    double statistic = 0, freedom = 1, pooled_count = 0, pooled_expected = 0;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        const double expected = total * chances[bin];
        if (expected < thin) {
            pooled_count += counts[bin];
            pooled_expected += expected;
        } else {
            statistic += std::pow(counts[bin] - expected, 2) / expected;
            ++freedom;
        }
    }
    statistic += std::pow(pooled_count - pooled_expected, 2) / std::max(pooled_expected, thin);
    // Wilson and Hilferty's approximation of the quantile.
    const double variance = 2 / (9 * freedom), deviations = 4.75;
    return {statistic, freedom * std::pow(1 - variance + deviations * std::sqrt(variance), 3)};
}

const std::vector<Quad>& uniform_numbers() {
    static const std::vector<Quad> numbers = [] {
        std::mt19937 random(1);
        const auto next = [&] { return static_cast<float>(random() >> 9) * 0x1p-23F; };
        std::vector<Quad> result(1 << 21);
        for (Quad& quad : result) quad = {next(), next(), next(), 0};
        return result;
    }();
    return numbers;
}

Fit directions_fit(const std::vector<Quad>& directions, Vec3 axis, double edge, const Densities& densities) {
    const Vec3 right = unit(cross(axis, {0.3, 0.9, 0.1})), up = cross(axis, right);
    std::array<double, rings - 1> cosines{};
    for (int ring = 1; ring < rings; ++ring) cosines[ring - 1] = std::cos(angle_at(ring, edge));

    std::vector<double> counts(rings * sectors + 1);
    for (const Quad& quad : directions) {
        const Vec3 direction = from_quad(quad);
        if (direction == Vec3{}) {
            ++counts.back();
            continue;
        }
        const double cosine = dot(direction, axis) / std::sqrt(dot(direction, direction));
        if (std::isnan(cosine)) return {cosine, 0};
        const auto ring = std::ranges::count_if(cosines, [&](double border) { return cosine < border; });
        const bool below = dot(direction, up) < 0, left = dot(direction, right) < 0;
        ++counts[ring * sectors + (below ? 2 : 0) + (left != below ? 1 : 0)];
    }

    constexpr int steps = 128, turns = 24;
    std::vector<Quad> nodes;
    std::vector<double> areas;
    for (int bin = 0; bin < rings * sectors; ++bin) {
        const int ring = bin / sectors;
        for (int step = 0; step < steps; ++step) {
            const auto at = [&](double part) { return angle_at(ring + (step + part) / steps, edge); };
            // Each step has its own turns, or a jump along a meridian would be missed alike by all of them.
            const double shift = std::fmod(0.5 + step * std::numbers::phi, 1.0);
            for (int slice = 0; slice < turns; ++slice) {
                const double turn = 2 * pi * (bin % sectors + (slice + shift) / turns) / sectors;
                const Vec3 aside = right * std::cos(turn) + up * std::sin(turn);
                nodes.push_back(to_quad(axis * std::cos(at(0.5)) + aside * std::sin(at(0.5))));
                areas.push_back(std::sin(at(0.5)) * (at(1) - at(0)) * 2 * pi / (sectors * turns));
            }
        }
    }
    nodes = densities(nodes);
    std::vector<double> chances(counts.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) chances[i / (steps * turns)] += nodes[i][3] * areas[i];
    chances.back() = counts.back() / static_cast<double>(directions.size());
    return chi_square(counts, chances);
}

double mean_weight(const std::vector<Quad>& samples) {
    double sum = 0;
    for (const Quad& sample : samples) sum += sample[3];
    return sum / static_cast<double>(samples.size());
}

}  // namespace equilux::test
