#pragma once

#include <map>

#include "engine/scene/scene.hpp"

namespace equilux::blender {

/// A SceneReceiver makes a model of each shape, but a file is one model, with its lamps.
class ModelJoiner {
public:
    /// The result is not flattened. It shares with the last one every mesh that has not changed. Lamps past
    /// the last name are the suns of the world's skies.
    Model join(const Scene& scene, const std::vector<std::string>& lamp_names);

private:
    /// By a mesh and its first material: that mesh, which keeps its address taken, and its renumbered copy.
    using Meshes = std::map<std::pair<const Mesh*, std::size_t>, SharedList<Mesh>>;

    void add_shape(const Model& shape, Model& whole, const Meshes& earlier);

    Meshes meshes_;
};

/// Gives a model that has nodes one more camera.
void add_camera(Model& model, const NamedCamera& named);

}  // namespace equilux::blender
