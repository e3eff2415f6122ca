#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/scene/scene.hpp"

// The names by which the library lists a scene's objects and materials, and the masks show them.

namespace equilux {

/// Its own, or node.N.
std::string name_of_node(const Model& model, std::size_t node);
/// Its own, or material.N.
std::string name_of_material(const Model& model, std::size_t material);

/// For each material of each placed model. Where one material replaces them all, they have its name, or else
/// the file's, with a number if the file is placed again.
std::vector<std::vector<std::string>> names_of_materials(const std::vector<PlacedModel>& models);

/// An object is a node, with any descendants that go on with its name.
struct SceneObjects {
    explicit SceneObjects(const std::vector<PlacedModel>& models);

    /// No two are the same: one that is taken gets .001, .002 and so on, as in Blender.
    std::vector<std::string> names;
    std::size_t editable_count = 0;  ///< The rest are models with no nodes.
    /// For each node of each placed model, the place in `names` of the object that it belongs to. A model
    /// with no nodes is one object.
    std::vector<std::vector<std::uint32_t>> of_nodes;

    std::uint32_t of_instance(std::size_t model, const Instance& instance) const {
        return of_nodes[model][instance.node < 0 ? 0 : instance.node];
    }
};

/// Whether the node is the first of an object.
bool begins_object(const Model& model, std::size_t node);

}  // namespace equilux
