#pragma once

#include <filesystem>
#include <string>

#include "engine/scene/scene.hpp"

namespace equilux {

/// The scene as a .scn file that reads back exactly, except for material fields that their kind does not use.
/// The dialect is classic whenever that can express the scene, so that older programs read it too.
/// Models and maps are named relative to `folder`, where the file will be saved, or else by their full paths.
std::string to_scn(const Scene& scene, const std::filesystem::path& folder = {});

}  // namespace equilux
