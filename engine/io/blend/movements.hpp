#pragma once

#include "engine/scene/scene.hpp"

namespace equilux::blender {

/// Where things are at a few times, which are evenly spaced from when the shutter opens to when it closes.
struct Movements {
    std::vector<Camera> cameras;
    /// By a node, counted through all of the scene's models, and one of its copies. Each has two or more.
    std::map<std::pair<std::size_t, std::size_t>, std::vector<Transform>> places;
};

/// Between those times things turn steadily, and move and stretch linearly. Null if nothing moves.
std::shared_ptr<const Motion> motion_of(const Movements& movements, const std::vector<PlacedModel>& models);

}  // namespace equilux::blender
