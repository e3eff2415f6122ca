#pragma once

#include "engine/scene/scene.hpp"

namespace equilux {

/// Whether a model that is rendered by itself should stand under the built-in sky, because its own lamps and
/// glowing surfaces are not what lights it.
bool needs_default_sky(const Model& model);

}  // namespace equilux
