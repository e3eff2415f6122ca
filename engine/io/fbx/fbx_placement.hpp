#pragma once

#include <map>
#include <vector>

#include "engine/io/fbx/fbx_animations.hpp"

namespace equilux::fbx {

/// The file's tree of models, and how each is placed within its parent.
class Hierarchy {
public:
    struct Entry {
        const Object* model = nullptr;
        int parent = -1;
        /// Its depth, if each of the pivots and offsets above it were a node too. See MeshUse::rank.
        std::size_t rank = 0;
        /// The node whose scale it takes along its own axes, in place of its parent's along the parent's.
        int scale_source = -1;
        bool has_plain_scale = true;
    };

    explicit Hierarchy(const Document& document);

    /// Each is followed by its descendants.
    const std::vector<Entry>& entries() const { return entries_; }
    /// -1 for what is not in the tree.
    int index_of(const Object& model) const { return indices_.contains(&model) ? indices_.at(&model) : -1; }

    /// From the file's axes and unit to ours. It is a part of the top nodes' placements.
    const Transform& axes() const { return axes_; }
    Track placement(int index, Take& take) const;
    /// Whether that differs from the file at rest.
    bool is_moved_by(int index, const Take& take) const;

private:
    void add_tree(const Object& top, Import& import);
    /// The nodes whose scales multiply to that of this one.
    std::vector<const Object*> scale_chain(int index) const;
    void append_inherited_scale(Track& track, int index, Take& take) const;

    Transform axes_;
    std::vector<Entry> entries_;
    std::map<const Object*, int> indices_;
};

/// It moves a model's mesh, camera or lamp, and not its children.
Transform geometric_transform(const Object& model);

}  // namespace equilux::fbx
