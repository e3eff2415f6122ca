#include "engine/pack/bvh_nodes.hpp"

#include <algorithm>

#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

using Four = std::array<float, bvh_width>;

Box union_of(const FourBoxes& boxes) {
    Box all;
    for (const Box& box : boxes) all.include(box);
    return all;
}

/// The boxes' sides along one axis, as bytes that are rounded outwards.
struct Sides {
    float corner = 0, step = 0;
    std::array<std::uint8_t, bvh_width> low{255, 255, 255, 255}, high{};  // an unused box stays inside out

    Sides(const FourBoxes& boxes, const Box& all, int axis) {
        const double least = all.low[axis], most = all.high[axis];
        // The corner lies far off, and the box test rounds in proportion to that.
        const double margin = std::max({-least, most, 1e-24}) * 0x1p-21 + (most - least) * 0x1p-14;
        step = static_cast<float>((most - least + 3 * margin) / 255);
        const double bias = double{step} * int{kernel::BYTE_BIAS};
        corner = static_cast<float>(least - 1.5 * margin - bias);
        const double first = corner + bias, per_step = 1 / double{step};
        for (unsigned i = 0; i < bvh_width; ++i) {
            if (boxes[i].empty()) continue;
            low[i] =
                static_cast<std::uint8_t>(static_cast<int>((boxes[i].low[axis] - margin - first) * per_step));
            high[i] = static_cast<std::uint8_t>(
                255 - static_cast<int>(255 - (boxes[i].high[axis] + margin - first) * per_step));
        }
    }
};

const kernel::Triangle& triangle_with(std::int32_t id, const Tables& tables) {
    return records<kernel::Triangle>(tables.triangles)[id - kernel::FIRST_TRIANGLE];
}

}  // namespace

Box padded(const Box& box) {
    Box grown;
    if (box.empty()) return grown;
    for (int axis = 0; axis < 3; ++axis) {
        const float for_size = (box.high[axis] - box.low[axis]) * 0x1p-14F;
        grown.low[axis] = box.low[axis] - (std::abs(box.low[axis]) * 0x1p-21F + for_size);
        grown.high[axis] = box.high[axis] + (std::abs(box.high[axis]) * 0x1p-21F + for_size);
    }
    return grown;
}

kernel::Node exact_node(const FourBoxes& boxes, const FourChildren& children) {
    constexpr float huge = 1e19F;
    kernel::Node node{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        Four low{}, high{};
        for (unsigned i = 0; i < bvh_width; ++i) {
            low[i] = boxes[i].empty() ? huge : boxes[i].low[axis];
            high[i] = boxes[i].empty() ? -huge : boxes[i].high[axis];
        }
        node.sides[2 * axis] = std::bit_cast<kernel::float4>(low);
        node.sides[2 * axis + 1] = std::bit_cast<kernel::float4>(high);
    }
    std::ranges::copy(children, node.children);
    return node;
}

FourBoxes boxes_of(const kernel::Node& node) {
    FourBoxes boxes;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (unsigned i = 0; i < bvh_width; ++i) {
            boxes[i].low[axis] = std::bit_cast<Four>(node.sides[2 * axis])[i];
            boxes[i].high[axis] = std::bit_cast<Four>(node.sides[2 * axis + 1])[i];
        }
    }
    return boxes;
}

kernel::CompactNode compact_node(const FourBoxes& boxes, const FourChildren& children) {
    const Box all = union_of(boxes);
    const Sides x(boxes, all, 0), y(boxes, all, 1), z(boxes, all, 2);
    const auto word = [](auto value) { return std::bit_cast<kernel::uint>(value); };
    return {{word(x.corner), word(y.corner), word(z.corner), word(x.low)},
            {word(x.step), word(y.step), word(z.step), word(x.high)},
            {word(y.low), word(y.high), word(z.low), word(z.high)},
            std::bit_cast<kernel::uint4>(children)};
}

kernel::TriangleLeaf triangle_leaf(const FourChildren& ids, const Tables& tables) {
    std::array<Four, 9> coordinates{};
    for (unsigned i = 0; i < bvh_width; ++i) {
        if (ids[i] < 0) continue;
        const kernel::Triangle& triangle = triangle_with(ids[i], tables);
        std::size_t corner = 0;
        for (const kernel::float4& point : {triangle.a, triangle.b, triangle.c}) {
            coordinates[corner][i] = point.x;
            coordinates[3 + corner][i] = point.y;
            coordinates[6 + corner++][i] = point.z;
        }
    }
    kernel::TriangleLeaf leaf;
    std::memcpy(leaf.coordinates, coordinates.data(), sizeof coordinates);
    std::ranges::copy(ids, leaf.ids);
    return leaf;
}

FourBoxes triangle_boxes(const FourChildren& ids, const Box& box, const Tables& tables) {
    FourBoxes boxes;
    for (unsigned i = 0; i < bvh_width; ++i) {
        if (ids[i] >= 0) boxes[i] = padded(box_around(triangle_with(ids[i], tables))).within(box);
    }
    return boxes;
}

}  // namespace equilux
