#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/pack/table.hpp"

namespace equilux {

struct BvhLeaf {
    std::array<float, 3> low, high;
    std::int32_t child;  ///< What its parent stores for it: a negative number.
};

/// Appends a four-wide BVH over at least one leaf to `nodes`, and returns the child that is its root.
std::int32_t build_bvh(const std::vector<BvhLeaf>& leaves, Table& nodes);

}  // namespace equilux
