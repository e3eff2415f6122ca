#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "engine/scene/camera.hpp"

namespace equilux {

/// What moves while the shutter is open. Each sample sees the scene at one of `steps` evenly spaced times.
struct Motion {
    static constexpr std::size_t most_steps = 256;

    std::size_t steps = most_steps;  ///< A power of two.
    std::vector<Camera> cameras;     ///< One for each step, or none if the camera stands still.
    /// Where an instance is in the world at each step, by its model's index in the scene and its own in that.
    std::map<std::pair<std::size_t, std::size_t>, std::vector<Transform>> paths;
};

}  // namespace equilux
