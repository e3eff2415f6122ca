#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/scene/voxel_grid.hpp"

namespace equilux {

/// The grids of real numbers and of 3D vectors in an OpenVDB file, in its order and with its axes. Inactive
/// voxels are zero, and a level set becomes fog that is 1 inside. A grid may be empty. Grids of other types
/// are skipped, unless they are all that there is. Throws InputError, with the file's name and the cause.
std::vector<std::shared_ptr<const VoxelGrid>> read_vdb(const std::filesystem::path& path);

/// `name` stands for the file in messages.
std::vector<std::shared_ptr<const VoxelGrid>> read_vdb(std::span<const std::byte> bytes,
                                                       const std::string& name);

}  // namespace equilux
