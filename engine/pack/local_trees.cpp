#include "engine/pack/local_trees.hpp"

#include <utility>

#include "engine/pack/rows.hpp"

namespace equilux {

LocalTreePacker::Tree LocalTreePacker::build(const Piece& piece, std::optional<std::uint32_t> material,
                                             const Tables& tables) {
    const auto all = records<kernel::Triangle>(tables.triangles);
    const Vec3 middle = piece.place.point(piece.summary->bounds.centre());
    std::vector<std::uint32_t> triangles;
    double volume = 0;
    for (std::uint32_t index = 0; index < piece.mesh->triangles.size(); ++index) {
        if (material && piece.mesh->triangles[index].material != material) continue;
        const kernel::Triangle& triangle = all[triangles.emplace_back(piece.first_triangle + index)];
        volume += dot(area_vector(triangle), to_vec3(triangle.a) - middle);
    }
    Tables own{.triangles = tables.triangles};
    const Subtree tree =
        piece.deforms()
            ? build_boxed_tree(triangles, boxes_of(piece, 0, piece.key_count() - 1, BuildEffort::Usual, own),
                               own)
            : build_triangle_tree(triangles, BuildEffort::Usual, own);
    return {piece.place, own.compact_nodes, {{.root = tree.compact_child}, volume < 0}};
}

void LocalTreePacker::start(std::span<const Piece> pieces, Tables& tables) {
    before_ = std::exchange(trees_, {});
    for (const Piece& piece : pieces) {
        if (piece.mesh->shape != MeshShape::Triangles || !piece.has_flag(kernel::SURFACE_SKIN)) continue;
        if (tables.local_trees.empty()) tables.local_trees.edit().resize(pieces.size());
        const kernel::LocalTree tree = add(piece, std::nullopt, tables).tree;
        edit_records<kernel::LocalTree>(tables.local_trees, piece.number)[0] = tree;
    }
}

LocalTreePacker::Added LocalTreePacker::add(const Piece& piece, std::optional<std::uint32_t> material,
                                            Tables& tables) {
    if (piece.summary->materials.size() == 1) material.reset();
    const Key key{piece.mesh, piece.first_triangle, material};
    const auto [entry, is_new] = trees_.try_emplace(key);
    Tree& tree = entry->second;
    if (!is_new) return tree.added;
    const auto known = before_.find(key);
    tree = known != before_.end() && known->second.place == piece.place ? known->second
                                                                        : build(piece, material, tables);
    tree.added.tree.first_row = static_cast<kernel::uint>(tables.local_trees.size());
    append_all(tables.local_trees, std::span(tree.nodes.begin(), tree.nodes.end()));
    return tree.added;
}

}  // namespace equilux
