#pragma once

#include <string>

#include "engine/scene/scene.hpp"

namespace equilux {

/// The member is an object's name, "environment", "lamp N" or "sphere N". Throws InputError if the scene has
/// none such.
void add_to_light_group(Scene& scene, const std::string& group, const std::string& member);

}  // namespace equilux
