#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/learn/layout.h"

namespace equilux {

/// One stage's counters, cell after cell.
struct CellCounters {
    std::span<const std::uint64_t> totals;
    std::span<const std::uint16_t> parents;
    std::span<const float> cluster_prior;  ///< The probability of each cluster where nothing is known.
    double value_scale = 1;                ///< What the kernels multiplied their light by.

    std::size_t per_cell() const { return kernel::COUNTER_CLUSTERS + cluster_prior.size(); }
};

std::size_t record_rows(std::size_t clusters);

/// Writes each cell's record. With `lights_only`, they neither guide nor steer roulette.
void write_cell_records(const CellCounters& counters, bool lights_only, std::span<kernel::float4> records);

/// The mean light that a vertex reflects, for a throughput of 1.
double mean_reflected_light(const CellCounters& counters);

}  // namespace equilux
