#pragma once

#include <span>

#include "engine/scene/model.hpp"

namespace equilux {

/// Appends `source` to `target`, which has room for it, and gives the source's pages back to the system as it
/// goes, so that the two never take twice the memory. The source is good only for freeing afterwards.
void move_texels(std::span<Texel> source, Texels& target);

/// Moves the models' images into one TexelPool, which packing then uses as it is. Images that are alike are
/// stored once. Nothing else may be using the models.
void pool_images(std::span<Model* const> models);

}  // namespace equilux
