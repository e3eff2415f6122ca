#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/scene/scene.hpp"

namespace equilux {

struct LoadedScene {
    Scene scene;
    std::vector<std::string> warnings;
};

struct LoadOptions {
    double aspect = 4.0 / 3;  ///< The picture's width over its height, for framing a model with no camera.
    std::string camera;       ///< A model's camera, by name or by number from 0. Empty for the first.
    std::optional<Environment> environment;  ///< Replaces the scene's own, except for its transparency.
};

/// Reads a .gltf, .glb or .obj file, and any other as .scn. A model gets a camera and a sky if it needs them.
/// An empty path stands for the built-in scene. Throws InputError, naming the file, the place and the cause.
LoadedScene load_scene(const std::filesystem::path& path, const LoadOptions& options = {});

/// Reads a .gltf, .glb or .obj file that holds at least one triangle. Throws InputError.
std::shared_ptr<const Model> load_model(const std::filesystem::path& path,
                                        std::vector<std::string>& warnings);

/// The Cornell box of scenes/cornell.scn, which is compiled into the program.
Scene builtin_scene();

}  // namespace equilux
