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

#include "engine/base/parallel.hpp"
#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/rows.hpp"
#include "engine/pack/triangle_splitting.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

namespace {

constexpr unsigned triangles_per_leaf = bvh_width;
constexpr std::size_t branches_worth_a_thread = 1024;

/// What Embree builds: a leaf of primitives, or a Branch.
struct Draft {
    bool is_leaf = true;
    unsigned count = 0;
    std::array<std::uint32_t, bvh_width> primitives{};
    std::int32_t place = 0, compact_place = 0;  // of its records in the tables
};

struct Branch : Draft {
    std::array<Draft*, bvh_width> children{};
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
        for (unsigned i = 0; i < count; ++i) branch->children[i] = static_cast<Draft*>(children[i]);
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

    Subtree write(Draft& root, const Box& box) {
        node_count_ = records<kernel::Node>(tables_.nodes).size();
        compact_count_ = records<kernel::CompactNode>(tables_.compact_nodes).size();
        leaf_count_ = records<kernel::TriangleLeaf>(tables_.leaves).size();
        give_place(root);
        if (!root.is_leaf) place_children(static_cast<Branch&>(root));
        nodes_ = grown<kernel::Node>(tables_.nodes, node_count_);
        compact_nodes_ = grown<kernel::CompactNode>(tables_.compact_nodes, compact_count_);
        leaves_ = grown<kernel::TriangleLeaf>(tables_.leaves, leaf_count_);
        visit_in_runs(branches_.size(), branches_worth_a_thread,
                      [&](std::size_t index) { fill(*branches_[index]); });
        const Subtree tree = write_child(root, padded(box));
        return {box, tree.child, tree.compact_child};
    }

private:
    std::int32_t id_of(std::uint32_t primitive) const {
        return static_cast<std::int32_t>(kernel::FIRST_TRIANGLE +
                                         (parts_ != nullptr ? primitive / parts_->parts : primitive));
    }

    template <typename Record>
    static Record* grown(Table& table, std::size_t count) {
        const std::size_t rows = count * sizeof(Record) / sizeof(kernel::float4);
        if (rows == table.size()) return nullptr;
        Rows& edited = table.edit(table.size());
        edited.resize(rows);
        return reinterpret_cast<Record*>(edited.data());
    }

    void give_place(Draft& draft) {
        if (draft.is_leaf && !subtrees_.empty()) return;
        draft.place = static_cast<std::int32_t>(draft.is_leaf ? leaf_count_++ : node_count_++);
        if (!draft.is_leaf || id_of(draft.primitives[0]) != id_of(draft.primitives[draft.count - 1]))
            draft.compact_place = static_cast<std::int32_t>(compact_count_++);
    }

    void place_children(Branch& branch) {
        branches_.push_back(&branch);
        for (Draft* child : std::span(branch.children).first(branch.count)) give_place(*child);
        for (Draft* child : std::span(branch.children).first(branch.count)) {
            if (!child->is_leaf) place_children(static_cast<Branch&>(*child));
        }
    }

    /// A branch's own records are left to fill().
    Subtree write_child(const Draft& draft, const Box& box) const {
        if (!draft.is_leaf) return {box, draft.place, draft.compact_place};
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
        leaves_[draft.place] = triangle_leaf(ids, tables_);
        Subtree leaf = single(box, kernel::FIRST_TRIANGLE + draft.place);
        leaf.compact_child = children[0];
        if (parts_ == nullptr) boxes = triangle_boxes(ids, box, tables_);
        if (count > 1 && !std::ranges::all_of(boxes, &Box::empty)) {
            leaf.compact_child = draft.compact_place;
            compact_nodes_[draft.compact_place] = compact_node(boxes, children);
        }
        return leaf;
    }

    void fill(const Branch& branch) const {
        FourChildren children{}, compact_children{};
        for (unsigned i = 0; i < branch.count; ++i) {
            const Subtree child = write_child(*branch.children[i], branch.boxes[i]);
            children[i] = child.child;
            compact_children[i] = child.compact_child;
        }
        for (unsigned i = branch.count; i < bvh_width; ++i) {
            children[i] = children[0];
            compact_children[i] = first_compact_leaf(branch);
        }
        nodes_[branch.place] = exact_node(branch.boxes, children);
        compact_nodes_[branch.compact_place] = compact_node(branch.boxes, compact_children);
    }

    std::int32_t first_compact_leaf(const Draft& draft) const {
        if (!draft.is_leaf) return first_compact_leaf(*static_cast<const Branch&>(draft).children[0]);
        return subtrees_.empty() ? ~id_of(draft.primitives[0]) : subtrees_[draft.primitives[0]].compact_child;
    }

    Tables& tables_;
    std::span<const Subtree> subtrees_;
    const PrimitiveBoxes* parts_;
    std::vector<const Branch*> branches_;
    std::size_t node_count_ = 0, compact_count_ = 0, leaf_count_ = 0;
    kernel::Node* nodes_ = nullptr;
    kernel::CompactNode* compact_nodes_ = nullptr;
    kernel::TriangleLeaf* leaves_ = nullptr;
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
    void* root = rtcBuildBVH(&arguments);
    if (root == nullptr) {
        const RTCError error = rtcGetDeviceError(device);
        if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
        throw std::runtime_error(
            fmt::format("cannot build the BVH: Embree's error {}", static_cast<int>(error)));
    }
    primitives = std::vector<RTCBuildPrimitive>();
    return writer.write(*static_cast<Draft*>(root), box);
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
