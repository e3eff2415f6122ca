#pragma once

#include <optional>

#include "engine/pack/pieces.hpp"
#include "kernels/medium/layout.h"

namespace equilux {

/// Fills the table local_trees: see kernels/geometry/local_trees.cl. The meshes of the last packing must
/// still exist.
class LocalTreePacker {
public:
    /// Starts the table, with a tree for each piece that light scatters under.
    void start(std::span<const Piece> pieces, Tables& tables);

    struct Added {
        kernel::LocalTree tree;
        bool is_inverted = false;  ///< Its faces look inwards.
    };

    /// A tree of the piece's triangles of one material, or of all.
    Added add(const Piece& piece, std::optional<std::uint32_t> material, Tables& tables);

    /// Forgets the trees that were not asked for.
    void finish() { before_.clear(); }

private:
    struct Tree {
        Transform place;
        Table nodes;
        Added added;
    };
    using Key = std::tuple<const Mesh*, std::uint32_t, std::optional<std::uint32_t>>;

    static Tree build(const Piece& piece, std::optional<std::uint32_t> material, const Tables& tables);

    std::map<Key, Tree> trees_, before_;
};

}  // namespace equilux
