#pragma once

#include "engine/io/import.hpp"

namespace equilux {

/// The name of the one node of a volume's own graph, which is a principled_volume.
inline const std::string volume_node = "volume";

/// A box around the grids, filled by that graph. Its material is called "volume", and its rates are per unit
/// of its own length. If no grid is called "density", another stands in. Throws InputError if they are all
/// empty.
Model volume_model(std::vector<std::shared_ptr<const VoxelGrid>> grids, Import& import);

}  // namespace equilux
