#pragma once

#include "engine/scene/model.hpp"

namespace equilux {

/// FBX and COLLADA files often hold a camera that nobody has aimed. Whether the model's first is such a one,
/// for a picture `aspect` times as wide as it is high.
bool has_stray_camera(const Model& model, double aspect);

}  // namespace equilux
