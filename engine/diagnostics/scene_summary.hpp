#pragma once

#include <string>
#include <vector>

#include "engine/options/settings.hpp"

namespace equilux {

/// Lines that tell a scene's size, cameras, lights, materials and animations, and the memory that rendering
/// it with these settings takes. The scene is packed to find that out.
std::vector<std::string> summarise_scene(const Scene& scene, const RenderSettings& settings);

}  // namespace equilux
