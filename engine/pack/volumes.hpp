#pragma once

#include "engine/pack/local_trees.hpp"
#include "engine/pack/majorants.hpp"

namespace equilux {

struct ShaderGraph;

/// All that a medium's majorants depend on.
struct MajorantKey {
    const ShaderGraph* graph = nullptr;
    const Mesh* mesh = nullptr;
    std::vector<double> numbers;

    friend auto operator<=>(const MajorantKey&, const MajorantKey&) = default;
};

/// By addresses, so the scene that they were found for must still exist.
using KnownMajorants = std::map<MajorantKey, std::shared_ptr<const MajorantGrid>>;

/// Fills the table `volumes`, once the shapes, their graphs' objects and the camera are packed. `bounds`
/// holds the models. Returns the majorants that it used, of which those in `known` were not found again.
KnownMajorants pack_volumes(const Scene& scene, std::span<const Piece> pieces, const Bounds& bounds,
                            const KnownMajorants& known, LocalTreePacker& trees, PackedImages& images,
                            PackedScene& packed, Tables& tables);

}  // namespace equilux
