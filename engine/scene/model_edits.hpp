#pragma once

#include <map>
#include <memory>
#include <optional>

#include "engine/scene/framing.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

struct ObjectEdit {
    /// On top of the node's own transform, along the model's axes. It scales and turns about the middle of
    /// the node and its descendants.
    Placement placement;
    std::optional<bool> visible;
    std::optional<Transform> transform;  ///< In place of the node's own. A .scn file cannot hold it.

    friend bool operator==(const ObjectEdit&, const ObjectEdit&) = default;
};

/// How one placed model differs from its file. A .scn file holds these, so the model is never rewritten.
struct ModelEdits {
    std::map<std::size_t, ObjectEdit> objects;  ///< By node.
    std::map<std::size_t, SceneLamp> lights;    ///< By node, which still places and aims the light.
    std::map<std::size_t, MeshMaterial> materials;
    std::optional<SharedList<TextureImage>> images;  ///< For those materials, until they are applied.
    /// The file's meshes, nodes, lights and materials, and nothing else. Null until edits have been applied.
    std::shared_ptr<const Model> unedited;
};

/// Gives `placed` a model that is its file's with just these edits, and that shares its meshes and images.
/// Throws InputError, and leaves `placed` as it was, if an object would be out of range.
void apply_edits(PlacedModel& placed, ModelEdits& edits);

/// Throws InputError if the model reaches too far from the origin to be rendered.
void require_in_range(const PlacedModel& placed);

/// A box around what a node and its descendants hold, hidden or not. For an empty node, its origin.
Bounds node_bounds(const Model& model, std::size_t node, const Transform& placement = {});

/// How far, along the model's present axes, a node goes for each unit of its edit's position.
Transform edit_axes(const Model& model, const ModelEdits& edits, std::size_t node);

}  // namespace equilux
