#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "engine/scene/scene.hpp"

namespace equilux {

/// Where each node is within its model.
std::vector<Transform> node_transforms(const Model& model);

/// Where a node's parent is.
Transform transform_above(const Model& model, std::size_t node);

/// Files give a camera only a direction. This gives those of a flattened model a target among its meshes,
/// which suits orbiting and focusing.
void aim_cameras(Model& model);

NamedCamera camera_at(const NodeCamera& source, const Transform& transform);

/// Works out a model's instances, lights, cameras and posed meshes from its nodes. What is hidden or has a
/// scale of zero is left out. A model with no nodes first gets one for each instance, light and camera.
void flatten(Model& model);

/// For what is worked out from a scene, such as a pose. `edit` gets a copy of each model, once however often
/// it is placed. Those for which it returns true are flattened and kept.
void change_models(Scene& scene, const std::function<bool(Model&)>& edit);

Camera placed_camera(Camera camera, const Transform& placement);

/// How a node's mesh is posed, given where all the nodes are, and where the posed mesh then stands.
std::pair<Pose, Transform> pose_at(const Model& model, std::size_t node_index,
                                   std::span<const Transform> transforms);

/// A mesh with its morph targets and then its skin applied.
Mesh posed_mesh(const Mesh& rest, const Pose& pose);

}  // namespace equilux
