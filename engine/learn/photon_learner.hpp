#pragma once

#include "engine/render/worker.hpp"

namespace equilux {

/// Gives the job light paths, if its scene has anything that casts caustics. With a learner already there,
/// its stages also learn where to aim them, and how many pay.
void add_light_paths(Job& job);

}  // namespace equilux
