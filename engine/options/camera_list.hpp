#pragma once

#include <filesystem>
#include <vector>

#include "engine/scene/scene.hpp"
#include "engine/schedule/tiles.hpp"

namespace equilux {

/// Reads the JSON of --cameras, which docs/animation.md describes, for a picture of that size. What a view
/// leaves out comes from the scene's camera. Throws InputError, naming the view and the cause.
std::vector<Camera> read_camera_list(const std::filesystem::path& path, const Scene& scene, TileGrid size,
                                     std::vector<std::string>& warnings);

}  // namespace equilux
