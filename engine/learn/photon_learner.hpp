#pragma once

#include "engine/render/worker.hpp"

namespace equilux {

/// Gives the job light paths, if its scene has anything that casts caustics and a small pilot render shows
/// that they pay. With a learner already there, its stages also learn where to aim them, and how many to
/// trace.
void add_light_paths(Job& job, bool even_if_they_do_not_pay);

}  // namespace equilux
