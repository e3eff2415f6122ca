#pragma once

#include "engine/live/items.hpp"
#include "engine/live/navigation.hpp"

namespace equilux {

struct Pick {
    Item item;                     ///< A sphere or a node.
    std::optional<Item> material;  ///< Of the triangle.
    double depth = 0;              ///< Along the view, as a focus distance is.
};

/// The nearest surface that the camera sees at that point. Holes in textures are not seen through. A medium
/// with no surface is picked only if nothing else is there. It needs no BVH, and so suits a click but not a
/// picture.
std::optional<Pick> pick(const Scene& scene, PicturePoint point);

}  // namespace equilux
