#pragma once

#include <span>

#include "engine/scene/model_edits.hpp"

namespace equilux {

/// Shrinks each image of the scene's models and graphs until neither side is over `side`, keeping its shape
/// and its mean. `edits` hold graphs too, which would bring the large images back when they are next applied.
void limit_textures(Scene& scene, int side, std::span<ModelEdits> edits = {});

}  // namespace equilux
