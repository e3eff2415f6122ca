#pragma once

// The BVH is written twice, with one shape. A CPU reads Nodes, and tests a TriangleLeaf's four triangles at
// once. A GPU reads CompactNodes, and there a leaf is one more node, which has a box for each triangle.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

struct Box {
    static constexpr float infinity = std::numeric_limits<float>::infinity();
    Float3 low{infinity, infinity, infinity}, high{-infinity, -infinity, -infinity};

    bool empty() const { return low[0] > high[0] || low[1] > high[1] || low[2] > high[2]; }
    void include(const Box& other) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], other.low[axis]);
            high[axis] = std::max(high[axis], other.high[axis]);
        }
    }
    Box within(Box other) const {
        for (int axis = 0; axis < 3; ++axis) {
            other.low[axis] = std::max(low[axis], other.low[axis]);
            other.high[axis] = std::min(high[axis], other.high[axis]);
        }
        return other;
    }
};

inline Box box_around(Float3 centre, float radius) {
    const auto [x, y, z] = centre;
    return {{x - radius, y - radius, z - radius}, {x + radius, y + radius, z + radius}};
}

inline Box box_around(const kernel::Triangle& triangle) {
    const auto &a = triangle.a, &b = triangle.b, &c = triangle.c;
    return {{std::min({a.x, b.x, c.x}), std::min({a.y, b.y, c.y}), std::min({a.z, b.z, c.z})},
            {std::max({a.x, b.x, c.x}), std::max({a.y, b.y, c.y}), std::max({a.z, b.z, c.z})}};
}

/// A sphere, an instance or a tree, as its parent stores it in each kind of node.
struct Subtree {
    Box box;
    std::int32_t child = 0, compact_child = 0;
};

/// A sphere or an instance, by its id.
inline Subtree single(const Box& box, std::uint32_t id) {
    return {box, ~static_cast<std::int32_t>(id), ~static_cast<std::int32_t>(id)};
}

/// Appends a tree over at least one triangle, each given by its index in the table.
Subtree build_triangle_tree(std::span<const std::uint32_t> triangles, BuildEffort effort, Tables& tables);

/// For primitives that are not plain triangles. Each may be covered by several boxes.
struct PrimitiveBoxes {
    std::uint32_t parts = 1;
    std::function<Box(std::uint32_t triangle, std::uint32_t part)> box;
};

/// As build_triangle_tree(), for those.
Subtree build_boxed_tree(std::span<const std::uint32_t> triangles, const PrimitiveBoxes& boxes,
                         Tables& tables);

/// Appends a tree over at least one subtree.
Subtree join_subtrees(std::span<const Subtree> subtrees, Tables& tables);

/// Takes triangles out of a tree of them, and shrinks its boxes. Only those that were within `region` are
/// asked about, by index.
void remove_triangles(Subtree& tree, const Box& region, const std::function<bool(std::uint32_t)>& is_removed,
                      Tables& tables);

}  // namespace equilux
