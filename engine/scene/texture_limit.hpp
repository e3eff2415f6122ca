#pragma once

#include "engine/scene/scene.hpp"

namespace equilux {

/// Shrinks each image of the scene's models until neither side is over `side`, keeping its shape and its
/// mean.
void limit_textures(Scene& scene, int side);

}  // namespace equilux
