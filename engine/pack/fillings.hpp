#pragma once

#include "engine/pack/graph_objects.hpp"
#include "engine/pack/local_trees.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux {

/// One medium in one place.
struct Filling {
    const MeshMaterial* material = nullptr;
    const Mesh* mesh = nullptr;
    Bounds box;  // in its object's space
    Transform place;
    Box world_box;
    Properties properties;
    kernel::Volume record{};

    const ShaderGraph* graph() const { return material->volume_graph(); }
    bool varies() const {
        const bool has_grids = mesh != nullptr && !mesh->grids.empty();
        return graph() != nullptr && (graph()->traits.volume.varies ||
                                      (has_grids && !graph()->traits.volume.read_attributes.empty()));
    }
};

double mean_scale(const Transform& place);

/// Finds where the scene's media are, and packs the trees of the meshes that bound them. `models` is the box
/// around all the models. Each record has its boundary, and no medium yet.
std::vector<Filling> find_fillings(const Scene& scene, std::span<const Piece> pieces, const Bounds& models,
                                   LocalTreePacker& trees, PackedScene& packed, Tables& tables);

}  // namespace equilux
