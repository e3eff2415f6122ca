#include "engine/pack/bvh.hpp"

#include <algorithm>
#include <memory>
#include <new>
#include <stdexcept>

#include <fmt/core.h>
#if EQUILUX_EMBREE == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/rows.hpp"
#include "engine/pack/triangle_splitting.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

namespace {

constexpr unsigned triangles_per_leaf = bvh_width;

/// What Embree builds: a leaf of primitives, or a Branch.
struct Draft {
    bool is_leaf = true;
    unsigned count = 0;
    std::array<std::uint32_t, bvh_width> primitives{};
};

struct Branch : Draft {
    std::array<const Draft*, bvh_width> children{};
    FourBoxes boxes;
};

template <typename T>
T* allocate(RTCThreadLocalAllocator allocator) {
    return new (rtcThreadLocalAlloc(allocator, sizeof(T), alignof(T))) T;
}

template <typename Bounds>
Box to_box(const Bounds& bounds) {
    return {{bounds.lower_x, bounds.lower_y, bounds.lower_z},
            {bounds.upper_x, bounds.upper_y, bounds.upper_z}};
}

RTCBuildPrimitive to_primitive(const Box& box, std::uint32_t index) {
    return {box.low[0], box.low[1], box.low[2], 0, box.high[0], box.high[1], box.high[2], index};
}

RTCBuildArguments build_arguments(unsigned leaf_size) {
    RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.maxBranchingFactor = bvh_width;
    arguments.maxDepth = kernel::BVH_DEPTH_LIMIT;
    arguments.maxLeafSize = arguments.sahBlockSize = leaf_size;
    arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
        auto* branch = allocate<Branch>(allocator);
        branch->is_leaf = false;
        return branch;
    };
    arguments.setNodeChildren = [](void* node, void** children, unsigned count, void*) {
        auto* branch = static_cast<Branch*>(node);
        branch->count = count;
        for (unsigned i = 0; i < count; ++i) branch->children[i] = static_cast<const Draft*>(children[i]);
    };
    arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
        for (unsigned i = 0; i < count; ++i)
            static_cast<Branch*>(node)->boxes[i] = padded(to_box(*bounds[i]));
    };
    arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* primitives,
                              std::size_t count, void*) -> void* {
        auto* leaf = allocate<Draft>(allocator);
        const std::span held = std::span(leaf->primitives).first(count);
        for (std::size_t i = 0; i < count; ++i) held[i] = primitives[i].primID;
        // Their order depends on how the threads happened to run, and pieces of one triangle may meet again.
        std::ranges::sort(held);
        leaf->count = static_cast<unsigned>(count - std::ranges::unique(held).size());
        return leaf;
    };
    return arguments;
}

/// Writes a draft to the tables. A node's children lie side by side, to share cache lines.
class TreeWriter {
public:
    /// The primitives are `subtrees` if there are any, and otherwise triangles or their `parts`.
    TreeWriter(Tables& tables, std::span<const Subtree> subtrees, const PrimitiveBoxes* parts = nullptr)
        : tables_(tables), subtrees_(subtrees), parts_(parts) {}

    Subtree write(const Draft& root, const Box& box) {
        const Subtree tree = place(root, padded(box));
        if (!root.is_leaf) fill(static_cast<const Branch&>(root), tree);
        return {box, tree.child, tree.compact_child};
    }

private:
    std::int32_t id_of(std::uint32_t primitive) const {
        return static_cast<std::int32_t>(kernel::FIRST_TRIANGLE +
                                         (parts_ != nullptr ? primitive / parts_->parts : primitive));
    }

    /// Writes a leaf, or makes room for a branch.
    Subtree place(const Draft& draft, const Box& box) {
        if (!draft.is_leaf) {
            return {box, static_cast<std::int32_t>(append(tables_.nodes, kernel::Node{})),
                    static_cast<std::int32_t>(append(tables_.compact_nodes, kernel::CompactNode{}))};
        }
        if (!subtrees_.empty()) return subtrees_[draft.primitives[0]];
        FourChildren ids{-1, -1, -1, -1}, children{};
        FourBoxes boxes;
        unsigned count = 0;
        for (const std::uint32_t primitive : std::span(draft.primitives).first(draft.count)) {
            if (count == 0 || ids[count - 1] != id_of(primitive)) ids[count++] = id_of(primitive);
            if (parts_ != nullptr)
                boxes[count - 1].include(
                    padded(parts_->box(primitive / parts_->parts, primitive % parts_->parts)));
        }
        for (unsigned i = 0; i < bvh_width; ++i) children[i] = ~ids[i < count ? i : 0];
        Subtree leaf =
            single(box, kernel::FIRST_TRIANGLE + append(tables_.leaves, triangle_leaf(ids, tables_)));
        leaf.compact_child = children[0];
        if (parts_ == nullptr) boxes = triangle_boxes(ids, box, tables_);
        if (count > 1 && !std::ranges::all_of(boxes, &Box::empty)) {
            leaf.compact_child =
                static_cast<std::int32_t>(append(tables_.compact_nodes, compact_node(boxes, children)));
        }
        return leaf;
    }

    void fill(const Branch& branch, const Subtree& where) {
        FourChildren children{}, compact_children{};
        for (unsigned i = 0; i < branch.count; ++i) {
            const Subtree child = place(*branch.children[i], branch.boxes[i]);
            children[i] = child.child;
            compact_children[i] = child.compact_child;
        }
        for (unsigned i = branch.count; i < bvh_width; ++i) {
            children[i] = children[0];
            compact_children[i] = first_compact_leaf(branch);
        }
        edit_records<kernel::Node>(tables_.nodes, where.child)[0] = exact_node(branch.boxes, children);
        edit_records<kernel::CompactNode>(tables_.compact_nodes, where.compact_child)[0] =
            compact_node(branch.boxes, compact_children);
        for (unsigned i = 0; i < branch.count; ++i) {
            if (!branch.children[i]->is_leaf)
                fill(static_cast<const Branch&>(*branch.children[i]), {{}, children[i], compact_children[i]});
        }
    }

    std::int32_t first_compact_leaf(const Draft& draft) const {
        if (!draft.is_leaf) return first_compact_leaf(*static_cast<const Branch&>(draft).children[0]);
        return subtrees_.empty() ? ~id_of(draft.primitives[0]) : subtrees_[draft.primitives[0]].compact_child;
    }

    Tables& tables_;
    std::span<const Subtree> subtrees_;
    const PrimitiveBoxes* parts_;
};

/// Room that is never written costs no memory, and saves moving a large table as it grows.
template <typename Record>
void make_room(Table& table, std::size_t count) {
    Rows& rows = table.edit(table.size());
    const std::size_t needed = rows.size() + count * sizeof(Record) / sizeof(kernel::float4);
    if (needed > rows.capacity()) rows.reserve(std::max(needed, 2 * rows.capacity()));
}

void make_room_for_tree(Tables& tables, std::size_t primitives) {
    make_room<kernel::TriangleLeaf>(tables.leaves, primitives / 2);
    make_room<kernel::Node>(tables.nodes, primitives / 4);
    make_room<kernel::CompactNode>(tables.compact_nodes, 2 * primitives / 3);
}

Subtree build(RTCBuildArguments arguments, std::vector<RTCBuildPrimitive> primitives, TreeWriter writer) {
    Box box;
    for (const RTCBuildPrimitive& primitive : primitives) box.include(to_box(primitive));
    static RTCDevice device =
        rtcNewDevice(fmt::format("threads={}", os::cpu_quota().value_or(0)).c_str());  // 0 for all
    const std::unique_ptr<RTCBVHTy, decltype(&rtcReleaseBVH)> bvh(rtcNewBVH(device), rtcReleaseBVH);
    arguments.bvh = bvh.get();
    arguments.primitives = primitives.data();
    arguments.primitiveCount = arguments.primitiveArrayCapacity = primitives.size();
    const void* root = rtcBuildBVH(&arguments);
    if (root == nullptr) {
        const RTCError error = rtcGetDeviceError(device);
        if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
        throw std::runtime_error(
            fmt::format("cannot build the BVH: Embree's error {}", static_cast<int>(error)));
    }
    primitives = std::vector<RTCBuildPrimitive>();
    return writer.write(*static_cast<const Draft*>(root), box);
}

}  // namespace

Subtree build_triangle_tree(std::span<const std::uint32_t> triangles, BuildEffort effort, Tables& tables) {
    RTCBuildArguments arguments = build_arguments(triangles_per_leaf);
    arguments.maxDepth = kernel::TRIANGLE_TREE_DEPTH_LIMIT;
    if (effort == BuildEffort::Quick) {
        arguments.buildQuality = RTC_BUILD_QUALITY_LOW;
        arguments.minLeafSize = triangles_per_leaf;
    }
    const bool splits = effort == BuildEffort::Thorough;
    const auto room =
        static_cast<std::size_t>((splits ? 1 + split_allowance : 1) * static_cast<double>(triangles.size()));
    std::vector<RTCBuildPrimitive> primitives;
    primitives.reserve(room);
    const auto add = [&](const Box& box, std::uint32_t index) {
        primitives.push_back(to_primitive(box, index));
    };
    if (splits) {
        split_triangles(triangles, tables, add);
    } else {
        for (const std::uint32_t index : triangles)
            add(box_around(records<kernel::Triangle>(tables.triangles)[index]), index);
    }
    make_room_for_tree(tables, room);
    return build(arguments, std::move(primitives), {tables, {}});
}

Subtree build_boxed_tree(std::span<const std::uint32_t> triangles, const PrimitiveBoxes& boxes,
                         Tables& tables) {
    RTCBuildArguments arguments = build_arguments(triangles_per_leaf);
    arguments.maxDepth = kernel::TRIANGLE_TREE_DEPTH_LIMIT;
    std::vector<RTCBuildPrimitive> primitives;
    primitives.reserve(triangles.size() * boxes.parts);
    for (const std::uint32_t index : triangles) {
        for (std::uint32_t part = 0; part < boxes.parts; ++part)
            primitives.push_back(to_primitive(boxes.box(index, part), index * boxes.parts + part));
    }
    make_room_for_tree(tables, primitives.size());
    return build(arguments, std::move(primitives), {tables, {}, &boxes});
}

Subtree join_subtrees(std::span<const Subtree> subtrees, Tables& tables) {
    if (subtrees.size() == 1) return subtrees.front();
    std::vector<RTCBuildPrimitive> primitives;
    primitives.reserve(subtrees.size());
    for (const Subtree& subtree : subtrees)
        primitives.push_back(to_primitive(subtree.box, static_cast<std::uint32_t>(primitives.size())));
    make_room<kernel::Node>(tables.nodes, 2 * subtrees.size() / 3);
    make_room<kernel::CompactNode>(tables.compact_nodes, 2 * subtrees.size() / 3);
    return build(build_arguments(1), std::move(primitives), {tables, subtrees});
}

}  // namespace equilux
