#pragma once

#include <map>

#include "engine/scene/scene.hpp"

namespace equilux::blender {

/// A SceneReceiver makes a model of each shape, but a file is one model, with its lamps.
class ModelJoiner {
public:
    /// The result is not flattened. It shares with the last one every mesh that has not changed.
    Model join(const Scene& scene, const std::vector<std::string>& lamp_names);

private:
    /// By a mesh and its materials' slots: that mesh, which keeps its address taken, and its renumbered copy.
    using Meshes = std::map<std::pair<const Mesh*, std::vector<std::uint32_t>>, SharedList<Mesh>>;

    std::uint32_t slot_of(const MeshMaterial& material, Model& whole);
    void add_shape(const Model& shape, Model& whole, const Meshes& earlier);

    Meshes meshes_;
    std::map<std::string, std::vector<std::uint32_t>> slots_;  // by the materials' names
};

/// Gives a model that has nodes one more camera.
void add_camera(Model& model, const NamedCamera& named);

}  // namespace equilux::blender
