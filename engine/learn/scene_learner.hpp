#pragma once

#include "engine/render/worker.hpp"

namespace equilux {

/// Has the job learn which lights each part of its scene sees, where other light comes from, and which rays
/// are worth tracing. It does nothing for a scene of spheres alone, whose samples are too cheap for that to
/// pay. If no sample from `end` on can ever be asked for, nothing is trained for those, which saves time and
/// changes none of the others.
void learn_during(Job& job, std::uint32_t end);

}  // namespace equilux
