#pragma once

#include <span>

#include "engine/scene/model.hpp"

namespace equilux {

/// Gives keys to the meshes of a flattened model whose skins or morphs the animations change between two
/// times.
void add_deformation_keys(Model& model, std::span<const Animation* const> animations, double open,
                          double close);

}  // namespace equilux
