#pragma once

#include "engine/scene/scene.hpp"

namespace equilux {

/// A floor that touches the lowest point of the scene's models or, with no model, of its spheres.
Ground ground_under(const Scene& scene);

/// The floor as a square that catches shadows.
PlacedModel ground_model(const Ground& ground);

}  // namespace equilux
