#pragma once

#include "engine/io/blend/message.hpp"
#include "engine/scene/voxel_grid.hpp"

namespace equilux::blender {

using Grids = std::vector<std::shared_ptr<const VoxelGrid>>;

/// Those that the message names, of the OpenVDB file that it holds. Throws InputError.
Grids grids_in_file(const Message& message);

/// From arrays that hold every voxel of a box, as a smoke simulation's do. Throws InputError.
Grids grids_in_box(const Message& message);

}  // namespace equilux::blender
