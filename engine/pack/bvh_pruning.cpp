#include <algorithm>

#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

struct Pruning {
    const Box& region;
    const std::function<bool(std::uint32_t)>& is_removed;
    Tables& tables;
    std::span<kernel::Node> nodes = edit_records<kernel::Node>(tables.nodes);
    std::span<kernel::TriangleLeaf> leaves = edit_records<kernel::TriangleLeaf>(tables.leaves);
    std::span<kernel::CompactNode> compact_nodes = edit_records<kernel::CompactNode>(tables.compact_nodes);

    /// Each returns whether anything was removed.
    bool visit(Subtree& tree) const {
        if (tree.box.within(region).empty()) return false;
        return tree.child < 0 ? visit_leaf(tree) : visit_node(tree);
    }

    bool visit_leaf(Subtree& tree) const {
        kernel::TriangleLeaf& leaf = leaves[~tree.child - kernel::FIRST_TRIANGLE];
        bool changed = false;
        for (int& id : leaf.ids) {
            if (id < 0 || !is_removed(id - kernel::FIRST_TRIANGLE)) continue;
            id = -1;
            changed = true;
        }
        if (changed) shrink(tree, triangle_boxes(std::to_array(leaf.ids), tree.box, tables));
        return changed;
    }

    bool visit_node(Subtree& tree) const {
        kernel::Node& node = nodes[tree.child];
        FourBoxes boxes = boxes_of(node);
        bool changed = false;
        for (unsigned i = 0; i < bvh_width; ++i) {
            Subtree child{boxes[i], node.children[i], compact_children(tree)[i]};
            changed |= visit(child);
            boxes[i] = child.box;
        }
        if (!changed) return false;
        node = exact_node(boxes, std::to_array(node.children));
        shrink(tree, boxes);
        return true;
    }

    FourChildren compact_children(const Subtree& tree) const {
        return std::bit_cast<FourChildren>(compact_nodes[tree.compact_child].children);
    }

    void shrink(Subtree& tree, FourBoxes boxes) const {
        tree.box = {};
        for (Box& box : boxes) {
            if (box.empty()) box = {};
            tree.box.include(box);
        }
        if (tree.compact_child >= 0 && !tree.box.empty())
            compact_nodes[tree.compact_child] = compact_node(boxes, compact_children(tree));
    }
};

}  // namespace

void remove_triangles(Subtree& tree, const Box& region, const std::function<bool(std::uint32_t)>& is_removed,
                      Tables& tables) {
    tree.box = padded(tree.box);
    Pruning{region, is_removed, tables}.visit(tree);
}

}  // namespace equilux
