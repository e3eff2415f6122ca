#pragma once

#include "engine/io/load.hpp"
#include "engine/session/settings.hpp"

namespace equilux {

/// Reads the settings' scene, or takes the built-in one, and applies all of the SceneOptions. Throws
/// InputError, also if one of the settings' outputs would overwrite one of the scene's files.
LoadedScene load_scene_for(const RenderSettings& settings);

/// Applies those options that need no file to be read. Throws InputError.
void adjust_scene(LoadedScene& loaded, const SceneOptions& options);

}  // namespace equilux
