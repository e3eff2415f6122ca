#pragma once

// Edits to a scene's models. Each replaces a model by a changed copy that shares its meshes and images, so it
// is cheap, other scenes do not see it, and packing finds out what changed. An edit by name applies to
// everything that has the name. It throws InputError, and changes nothing, if nothing has.

#include <functional>
#include <string_view>

#include "engine/scene/scene.hpp"

namespace equilux {

/// Applies `edit` to each model, once however often it is placed. Those for which it returns true are
/// flattened and kept. Returns whether there were any.
bool edit_models(Scene& scene, const std::function<bool(Model&)>& edit);

/// For its transform, visibility and morph weights. Node::split_matrix() makes the parts of a matrix count.
void edit_node(Scene& scene, std::string_view name, const std::function<void(Node&)>& edit);
void edit_material(Scene& scene, std::string_view name, const std::function<void(MeshMaterial&)>& edit);
/// A light goes by its node's name, and is moved by moving that.
void edit_light(Scene& scene, std::string_view name, const std::function<void(SceneLamp&)>& edit);
/// Likewise a camera, of which this changes the lens. The scene's own view is left as it is.
void edit_camera(Scene& scene, std::string_view name, const std::function<void(Camera&)>& edit);

/// The view from a model's camera, where the model is placed.
Camera camera_named(const Scene& scene, std::string_view name);
Camera placed_camera(Camera camera, const Transform& placement);

}  // namespace equilux
