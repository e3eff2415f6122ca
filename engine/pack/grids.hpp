#pragma once

#include "engine/pack/table.hpp"
#include "engine/scene/voxel_grid.hpp"

namespace equilux {

/// Adds it to the end of the table, as kernels/graph/layout.h describes.
void pack_grid(const VoxelGrid& grid, Table& table);

}  // namespace equilux
