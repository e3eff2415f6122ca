#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "kernels/learn/layout.h"
#include "kernels/photon/layout.h"

namespace equilux {

/// The sums of some samples' counters, as kernels/photon/training.cl adds to them.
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
    /// For each camera path.
    double mean(int counter) const { return sum(counter) / std::max(1.0, sum(kernel::AIM_COUNTER_PATHS)); }

    /// Of all the light but the photons'. The lattice leaves little of it in direct light.
    double other_variance() const {
        const double light = mean(kernel::AIM_COUNTER_PATH_LIGHT);
        return mean(kernel::AIM_COUNTER_PATH_SQUARES) + 0.05 * light * light;
    }

private:
    std::span<const std::uint64_t> totals_;
};

}  // namespace equilux
