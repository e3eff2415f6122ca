#pragma once

#include "engine/film/image.hpp"

namespace equilux {

/// Replaces the light of a shadow catcher, in a film's means, with what it does to the background. See
/// kernels/integrator/catcher.cl. An image that has no such channels is left alone.
void resolve_catcher(Image& image);

}  // namespace equilux
