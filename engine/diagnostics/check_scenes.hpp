#pragma once

#include <map>
#include <string>

#include "engine/scene/scene.hpp"

namespace equilux {

/// Small scenes that between them use every feature of the kernels, by name. They are those of
/// scenes/check, compiled into the program.
std::map<std::string, Scene> check_scenes();

}  // namespace equilux
