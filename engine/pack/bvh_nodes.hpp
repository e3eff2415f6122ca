#pragma once

// The records of a BVH, made from boxes and triangles.

#include "engine/pack/bvh.hpp"

namespace equilux {

inline constexpr unsigned bvh_width = 4;
using FourBoxes = std::array<Box, bvh_width>;  ///< An unused one is empty.
using FourChildren = std::array<std::int32_t, bvh_width>;

/// The box test rounds in proportion to the coordinates, and the triangle test to the size, so a box grows by
/// as much before it goes into a node.
Box padded(const Box& box);

kernel::Node exact_node(const FourBoxes& boxes, const FourChildren& children);
FourBoxes boxes_of(const kernel::Node& node);

/// Rounding can lead a ray into an unused box, so every child must be something that a ray may visit.
kernel::CompactNode compact_node(const FourBoxes& boxes, const FourChildren& children);

/// An unused id is -1.
kernel::TriangleLeaf triangle_leaf(const FourChildren& ids, const Tables& tables);
/// The padded boxes of a leaf's triangles. A triangle that was split counts only within the leaf's `box`.
FourBoxes triangle_boxes(const FourChildren& ids, const Box& box, const Tables& tables);

}  // namespace equilux
