#pragma once

#include <filesystem>
#include <vector>

#include "engine/scene/scene.hpp"

namespace equilux {

/// Reads the JSON of --cameras, which docs/animation.md describes, for a picture `aspect` times as wide as it
/// is high. What a view leaves out comes from the scene's camera. Throws InputError, naming the view and the
/// cause.
std::vector<Camera> read_camera_list(const std::filesystem::path& path, const Scene& scene, double aspect);

}  // namespace equilux
