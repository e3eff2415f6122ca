#include <algorithm>

#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

struct Pruning {
    const Box& region;
    const std::function<bool(std::uint32_t)>& is_removed;
    Tables& tables;

    /// Each returns whether anything was removed.
    bool visit(Subtree& tree) const {
        if (tree.box.within(region).empty()) return false;
        return tree.child < 0 ? visit_leaf(tree) : visit_node(tree);
    }

    bool visit_leaf(Subtree& tree) const {
        const std::size_t index = ~tree.child - kernel::FIRST_TRIANGLE;
        const FourChildren before = std::to_array(records<kernel::TriangleLeaf>(tables.leaves)[index].ids);
        FourChildren ids = before;
        std::ranges::replace_if(
            ids, [&](int id) { return id >= 0 && is_removed(id - kernel::FIRST_TRIANGLE); }, -1);
        if (ids == before) return false;
        std::ranges::copy(ids, edit_records<kernel::TriangleLeaf>(tables.leaves, index)[0].ids);
        shrink(tree, triangle_boxes(ids, tree.box, tables));
        return true;
    }

    bool visit_node(Subtree& tree) const {
        const kernel::Node node = records<kernel::Node>(tables.nodes)[tree.child];
        FourBoxes boxes = boxes_of(node);
        bool changed = false;
        for (unsigned i = 0; i < bvh_width; ++i) {
            Subtree child{boxes[i], node.children[i], compact_children(tree)[i]};
            changed |= visit(child);
            boxes[i] = child.box;
        }
        if (!changed) return false;
        edit_records<kernel::Node>(tables.nodes, tree.child)[0] =
            exact_node(boxes, std::to_array(node.children));
        shrink(tree, boxes);
        return true;
    }

    FourChildren compact_children(const Subtree& tree) const {
        return std::bit_cast<FourChildren>(
            records<kernel::CompactNode>(tables.compact_nodes)[tree.compact_child].children);
    }

    void shrink(Subtree& tree, FourBoxes boxes) const {
        tree.box = {};
        for (Box& box : boxes) {
            if (box.empty()) box = {};
            tree.box.include(box);
        }
        if (tree.compact_child < 0 || tree.box.empty()) return;
        const kernel::CompactNode node = compact_node(boxes, compact_children(tree));
        edit_records<kernel::CompactNode>(tables.compact_nodes, tree.compact_child)[0] = node;
    }
};

}  // namespace

void remove_triangles(Subtree& tree, const Box& region, const std::function<bool(std::uint32_t)>& is_removed,
                      Tables& tables) {
    tree.box = padded(tree.box);
    Pruning{region, is_removed, tables}.visit(tree);
}

}  // namespace equilux
