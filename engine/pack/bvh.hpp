#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/types.h"

namespace equilux {

struct BvhLeaf {
    std::array<float, 3> low, high;
    std::int32_t child;  ///< What its parent stores for it: a negative number.
};

/// Appends a four-wide BVH over at least one leaf to `nodes`, and returns the child that is its root.
std::int32_t build_bvh(const std::vector<BvhLeaf>& leaves, std::vector<kernel::float4>& nodes);

}  // namespace equilux
