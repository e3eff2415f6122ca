#pragma once

#include <span>
#include <vector>

#include "engine/render/status.hpp"

namespace equilux {

/// What a worker really did in some stretch of time.
struct WorkDone {
    double samples_per_second = 0;  ///< Of the whole stretch, counting only those that reached a picture.
    double share = 0;
    double busy = 0;  ///< The fraction of the stretch.
};

/// For each worker. A lease that straddles `start` counts in proportion.
std::vector<WorkDone> work_between(std::span<const Activity> timeline, std::size_t workers, double start,
                                   double end);

/// For each worker, over the whole picture.
std::vector<WorkDone> work_on_picture(const RenderStatus& status);

/// Takes the substitutes out, and counts their work as that of the workers that they replace.
void credit_substitutes_to_principals(RenderStatus& status, std::span<Activity> timeline);

/// Each weight's share of `total`, in whole numbers that add up to it, unless all the weights are zero.
std::vector<int> apportion(std::span<const double> weights, int total);

}  // namespace equilux
