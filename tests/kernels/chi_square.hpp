#pragma once

#include <functional>
#include <ostream>

#include "tests/kernels/probe.hpp"

namespace equilux::test {

/// Pearson's test. True if the counts fit; a right sampler fails about once in a million.
struct Fit {
    double statistic = 0, limit = 0;

    explicit operator bool() const { return statistic <= limit; }
    friend std::ostream& operator<<(std::ostream& stream, const Fit& fit) {
        return stream << "chi-square " << fit.statistic << ", limit " << fit.limit;
    }
};

/// The chances are not normalised, so a density that is too large everywhere fails too.
Fit chi_square(const std::vector<double>& counts, const std::vector<double>& chances);

/// Independent numbers in [0, 1), in x, y and z; enough of them to show an error of 1%.
const std::vector<Quad>& uniform_numbers();

/// Puts the density of each direction in its w.
using Densities = std::function<std::vector<Quad>(const std::vector<Quad>& directions)>;

/// Bins the directions (of any length) by angle and turn about `axis`, and integrates the density over each
/// bin. The bins crowd towards the axis; one of their edges is at the angle `edge`, where the density may
/// jump. A zero vector is a sample that was thrown away.
Fit directions_fit(const std::vector<Quad>& directions, Vec3 axis, double edge, const Densities& densities);

/// The mean of the last numbers.
double mean_weight(const std::vector<Quad>& samples);

inline Quad to_quad(Vec3 vector, double last = 0) {
    return {static_cast<float>(vector.x), static_cast<float>(vector.y), static_cast<float>(vector.z),
            static_cast<float>(last)};
}

inline Vec3 from_quad(const Quad& quad) {
    return {quad[0], quad[1], quad[2]};
}

}  // namespace equilux::test
