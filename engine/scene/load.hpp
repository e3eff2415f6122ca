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

/// Reads a scene file. Throws InputError, naming the file, the place and the cause.
LoadedScene load_scene(const std::filesystem::path& path);

/// The Cornell box of scenes/cornell.scn, which is compiled into the program.
Scene builtin_scene();

}  // namespace equilux
