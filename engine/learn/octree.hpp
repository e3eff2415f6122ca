#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/learn/layout.h"

namespace equilux {

/// The cells of kernels/learn/layout.h.
struct Octree {
    /// The cell of each root slot, then eight children for each cell; 0 for none.
    std::vector<std::uint16_t> links =
        std::vector<std::uint16_t>(kernel::ROOT_SLOTS + 8 * kernel::NORMAL_CLASSES);

    std::size_t cell_count() const { return (links.size() - kernel::ROOT_SLOTS) / 8; }
    /// Each is earlier than its child. A class of normal is its own parent.
    std::vector<std::uint16_t> parents() const;
};

/// Gives cells to the cubes that paths visited most, from the first stage's counters.
Octree grow_octree(std::span<const std::uint64_t> counters, std::uint32_t visit_slots,
                   std::size_t cell_limit);

}  // namespace equilux
