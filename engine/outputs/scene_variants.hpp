#pragma once

#include <set>
#include <string>

#include "engine/scene/scene.hpp"

// Copies of a scene whose pictures are its light groups and its AOVs.

namespace equilux {

/// With every other light put out.
Scene lit_only_by(const LightGroup& group, Scene scene);

std::set<std::string> aov_names(const Scene& scene);

/// Whatever has the AOV glows with it, times the sign, and all else is a hole. Light is never negative, so
/// the two signs are rendered apart.
Scene glowing_with_aov(const std::string& name, float sign, Scene scene);

}  // namespace equilux
