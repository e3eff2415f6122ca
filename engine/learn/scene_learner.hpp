#pragma once

#include "engine/render/worker.hpp"

namespace equilux {

/// Has the job learn which lights each part of its scene sees, where other light comes from, and which rays
/// are worth tracing. It does nothing for a scene of spheres alone, whose samples are too cheap for that to
/// pay.
void learn_during(Job& job);

}  // namespace equilux
