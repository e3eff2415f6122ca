#pragma once

#include "engine/pack/pieces.hpp"

namespace equilux {

/// A scene's triangles, instances and BVH, kept so that an edit can change only a part of them.
///
/// The triangles that are not instanced lie in the world's space, at first under one tree. A piece that moves
/// is taken out of its tree and put into a new one. A top tree joins those trees, the instances and the
/// spheres. What a ray finds does not depend on the shape of any of them.
class PackedGeometry {
public:
    /// Brings it up to date with `pieces` and the spheres that belong in the BVH, and fills in its tables and
    /// its part of `packed`. The meshes of the last update must still exist.
    void update(std::vector<Piece> pieces, std::vector<Subtree> spheres, const PackOptions& options,
                PackedScene& packed, Tables& tables);

    const std::vector<Piece>& pieces() const { return pieces_; }
    /// For each record of the table of instances, as in Piece::objects.
    std::vector<std::uint32_t> instance_objects() const;

private:
    /// How long the BVH's tables were at some point.
    struct Mark {
        std::size_t nodes = 0, compact_nodes = 0, leaves = 0;
    };
    struct WorldTree {
        Subtree root;
        Mark end;
        std::size_t built_triangles = 0;
        std::vector<std::uint32_t> pieces;  // those that are still in it
    };

    bool has_layout_of(const std::vector<Piece>& pieces, std::size_t vertex_rows) const;
    void start_again(std::vector<Piece> pieces, std::size_t vertex_rows, BuildEffort effort);
    bool apply_edits(std::vector<Piece> pieces, const PackOptions& options);
    std::vector<bool> leave_trees(std::vector<std::uint32_t>& moved);
    void prune(const std::vector<bool>& thinned, std::span<const std::uint32_t> moved, const Box& region);
    void add_world_tree(std::vector<std::uint32_t> pieces, BuildEffort effort);
    void number_emitters();
    void build_top_tree(std::vector<Subtree> subtrees);

    std::vector<Subtree> build_mesh_trees(std::uint32_t index, BuildEffort effort);
    std::vector<std::uint32_t> visible_triangles(std::span<const std::uint32_t> pieces) const;
    std::size_t triangle_count(std::span<const std::uint32_t> pieces) const;
    Mark mark() const;
    void drop_top_tree();

    Tables tables_;
    std::vector<Piece> pieces_;
    std::size_t vertex_rows_ = 0;
    /// Of the instanced pieces, from each key to the next. They are empty if no ray can hit the piece.
    std::map<std::uint32_t, std::vector<Subtree>> mesh_trees_;
    Mark mesh_trees_end_;
    std::vector<WorldTree> world_trees_;
    Table spheres_;
    std::vector<std::int32_t> leaf_spheres_;
    std::size_t emitter_count_ = 0;
    Subtree root_;
};

}  // namespace equilux
