#include "engine/pack/bvh.hpp"

#include <algorithm>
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

#include "engine/pack/rows.hpp"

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

/// The box test rounds in proportion to the coordinates, and the triangle test to the size, so boxes grow
/// by as much.
kernel::float4 side_of(const Branch& branch, float RTCBounds::* side, float RTCBounds::* opposite,
                       float outward) {
    constexpr float huge = 1e19F;
    std::array<float, width> places{};
    places.fill(-outward * huge);
    for (unsigned i = 0; i < branch.count; ++i) {
        const float place = branch.bounds[i].*side, size = std::abs(place - branch.bounds[i].*opposite);
        places[i] = place + outward * (std::abs(place) * 0x1p-21F + size * 0x1p-14F);
    }
    return std::bit_cast<kernel::float4>(places);
}

std::int32_t first_leaf(const Subtree& subtree) {
    return subtree.leaf < 0 ? subtree.leaf : first_leaf(*static_cast<const Branch&>(subtree).children[0]);
}

/// Writes a branch to the node at `index`. Its children's nodes lie side by side, to share cache lines.
void flatten(const Branch& branch, std::uint32_t index, Table& nodes) {
    std::array<std::int32_t, width> children{};
    for (unsigned i = 0; i < width; ++i) {
        // Rounding can lead a ray into a compact node's unused box, so that too holds something.
        children[i] = i < branch.count ? branch.children[i]->leaf : first_leaf(branch);
        if (children[i] >= 0) children[i] = static_cast<std::int32_t>(append(nodes, kernel::Node{}));
    }
    edit_records<kernel::Node>(nodes)[index] = {
        {side_of(branch, &RTCBounds::lower_x, &RTCBounds::upper_x, -1),
         side_of(branch, &RTCBounds::upper_x, &RTCBounds::lower_x, 1),
         side_of(branch, &RTCBounds::lower_y, &RTCBounds::upper_y, -1),
         side_of(branch, &RTCBounds::upper_y, &RTCBounds::lower_y, 1),
         side_of(branch, &RTCBounds::lower_z, &RTCBounds::upper_z, -1),
         side_of(branch, &RTCBounds::upper_z, &RTCBounds::lower_z, 1)},
        {children[0], children[1], children[2], children[3]}};
    for (unsigned i = 0; i < branch.count; ++i) {
        if (children[i] >= 0) flatten(static_cast<const Branch&>(*branch.children[i]), children[i], nodes);
    }
}

}  // namespace

std::int32_t build_bvh(const std::vector<BvhLeaf>& leaves, Table& nodes) {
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
    const auto& top = *static_cast<const Subtree*>(root);
    if (top.leaf < 0) return top.leaf;
    const std::uint32_t index = append(nodes, kernel::Node{});
    flatten(static_cast<const Branch&>(top), index, nodes);
    return static_cast<std::int32_t>(index);
}

}  // namespace equilux
