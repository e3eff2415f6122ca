#pragma once

#include "engine/io/load.hpp"
#include "engine/options/settings.hpp"

namespace equilux {

/// Reads the settings' scene, or takes the built-in one if they name none, and applies the options. A model
/// with no camera is framed for `aspect`, or else for its file's size, or the settings'. Throws InputError.
LoadedScene load_with_options(const RenderSettings& settings, std::optional<double> aspect);
/// The same, but it also throws if an output would overwrite one of the scene's files.
LoadedScene load_scene_for(const RenderSettings& settings);

/// Throws InputError if an output would overwrite the scene or one of its files, such as a texture.
void require_sources_kept(const RenderSettings& settings, const Scene& scene);

/// Completes a size that is only a width, from the shape of the scene's camera. Throws InputError.
void fit_height(RenderSettings& settings, const LoadedScene& loaded);

/// Takes the file's exposure, tone map and denoising, where no option has set them. It may add a warning.
void use_look(RenderSettings& settings, LoadedScene& loaded);

/// Applies those options that need no file to be read. Throws InputError.
void adjust_scene(LoadedScene& loaded, const SceneOptions& options);
void adjust_environment(Environment& environment, const SceneOptions& options);

/// What --environment takes. A file wins over a word or a colour that is spelled the same.
Environment read_environment(const std::string& text, std::vector<std::string>& warnings);

}  // namespace equilux
