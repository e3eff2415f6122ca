#pragma once

#include <span>

namespace equilux {

/// Replaces the light of a shadow catcher, in one pixel's means, with what it does to the background. See
/// kernels/integrator/catcher.cl. A pixel that has no such channels is left alone.
void resolve_catcher(std::span<float> pixel);

}  // namespace equilux
