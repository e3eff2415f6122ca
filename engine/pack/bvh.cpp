#include "engine/pack/bvh.hpp"

#include <bit>
#include <cmath>
#include <memory>
#include <new>
#include <stdexcept>

#include <fmt/core.h>
#if EQUILUX_EMBREE == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

namespace equilux {

namespace {

constexpr unsigned width = 4;

struct Subtree {
    std::int32_t leaf = 0;  // negative for a leaf
};

struct Branch : Subtree {
    unsigned count = 0;
    std::array<const Subtree*, width> children{};
    std::array<RTCBounds, width> bounds{};
};

template <typename T>
T* allocate(RTCThreadLocalAllocator allocator) {
    return new (rtcThreadLocalAlloc(allocator, sizeof(T), alignof(T))) T;
}

RTCBuildArguments build_arguments() {
    RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.maxBranchingFactor = width;
    arguments.maxDepth = kernel::BVH_DEPTH_LIMIT;
    arguments.maxLeafSize = 1;
    arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
        return allocate<Branch>(allocator);
    };
    arguments.setNodeChildren = [](void* node, void** children, unsigned count, void*) {
        auto* branch = static_cast<Branch*>(node);
        branch->count = count;
        for (unsigned i = 0; i < count; ++i) branch->children[i] = static_cast<const Subtree*>(children[i]);
    };
    arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
        for (unsigned i = 0; i < count; ++i) static_cast<Branch*>(node)->bounds[i] = *bounds[i];
    };
    arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* primitives,
                              std::size_t, void*) -> void* {
        auto* leaf = allocate<Subtree>(allocator);
        leaf->leaf = static_cast<std::int32_t>(primitives->primID);
        return leaf;
    };
    return arguments;
}

/// The box test rounds in proportion to the coordinates, so boxes grow by as much.
float padded(float coordinate, float outward) {
    return coordinate + outward * std::abs(coordinate) * 0x1p-21F;
}

std::int32_t flatten(const Subtree& subtree, std::vector<kernel::Row>& nodes) {
    if (subtree.leaf < 0) return subtree.leaf;
    const auto& branch = static_cast<const Branch&>(subtree);
    const std::size_t start = nodes.size();
    nodes.resize(start + kernel::NODE_ROWS);

    constexpr float huge = 1e19F;  // an inside-out box, which no ray enters
    std::array<std::array<float, width>, 7> rows{};
    for (unsigned i = 0; i < width; ++i) {
        const bool used = i < branch.count;
        const RTCBounds box =
            used ? branch.bounds[i] : RTCBounds{huge, huge, huge, 0, -huge, -huge, -huge, 0};
        const std::array sides{box.lower_x, box.upper_x, box.lower_y, box.upper_y, box.lower_z, box.upper_z};
        for (std::size_t side = 0; side < sides.size(); ++side) {
            rows[side][i] = padded(sides[side], side % 2 == 0 ? -1 : 1);
        }
        rows[6][i] = std::bit_cast<float>(used ? flatten(*branch.children[i], nodes) : -1);
    }
    for (std::size_t row = 0; row < rows.size(); ++row)
        nodes[start + row] = std::bit_cast<kernel::Row>(rows[row]);
    return static_cast<std::int32_t>(start / kernel::NODE_ROWS);
}

}  // namespace

std::int32_t build_bvh(const std::vector<BvhLeaf>& leaves, std::vector<kernel::Row>& nodes) {
    std::vector<RTCBuildPrimitive> primitives;
    primitives.reserve(leaves.size());
    for (const auto& [low, high, child] : leaves) {
        primitives.push_back(
            {low[0], low[1], low[2], 0, high[0], high[1], high[2], static_cast<unsigned>(child)});
    }
    static RTCDevice device = rtcNewDevice(nullptr);
    const std::unique_ptr<RTCBVHTy, decltype(&rtcReleaseBVH)> bvh(rtcNewBVH(device), rtcReleaseBVH);
    RTCBuildArguments arguments = build_arguments();
    arguments.bvh = bvh.get();
    arguments.primitives = primitives.data();
    arguments.primitiveCount = arguments.primitiveArrayCapacity = primitives.size();
    const void* root = rtcBuildBVH(&arguments);
    if (root == nullptr) {
        throw std::runtime_error(fmt::format("cannot build the BVH: Embree's error {}",
                                             static_cast<int>(rtcGetDeviceError(device))));
    }
    nodes.reserve(nodes.size() + leaves.size() / 2 * kernel::NODE_ROWS);
    return flatten(*static_cast<const Subtree*>(root), nodes);
}

}  // namespace equilux
