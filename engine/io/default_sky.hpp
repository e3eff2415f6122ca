#pragma once

#include "engine/scene/scene.hpp"

namespace equilux {

/// Whether a model that is rendered by itself should stand under the built-in sky, because its own lamps and
/// glowing surfaces are not what lights it.
bool needs_default_sky(const Model& model, bool ignores_its_camera = false);

/// Whether much of a model glows, but less than white. Such a glow stands in for ambient light, and the
/// surface still needs light to show its colour and shape.
bool has_faint_glow(const Model& model);

/// Whether none of its surfaces glows, or only in that way.
bool has_no_real_glow(const Model& model);

}  // namespace equilux
