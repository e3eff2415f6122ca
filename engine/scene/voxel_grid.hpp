#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/scene/transform.hpp"

namespace equilux {

/// A sparse grid of values, such as a smoke's density. Only the bricks that hold something are stored, and
/// all else is zero. Voxel (i, j, k) is centred on that point of the grid's space, and values are
/// interpolated between the centres.
struct VoxelGrid {
    static constexpr int brick_side = 8;
    static constexpr std::size_t brick_voxels = 512;
    static constexpr int coordinate_limit = 1 << 22;  ///< Of a voxel, so that a float can lie between two.

    struct Brick {
        std::array<std::int32_t, 3> place{};  ///< Of its lowest voxel, over brick_side. No two are the same.
        /// Its values are this run of `values`, counted in whole bricks. Bricks may share one.
        std::uint32_t run = 0;
    };

    std::string name;
    std::size_t channels = 1;  ///< Or 3.
    Transform to_mesh;         ///< Invertible.
    std::vector<Brick> bricks;
    /// All finite. Within a run z changes fastest and x slowest, and a voxel's channels lie together.
    std::vector<float> values;
};

/// Values in a box whose lowest voxel is (0, 0, 0).
struct DenseVoxels {
    std::array<std::size_t, 3> size{};
    std::array<std::size_t, 3> strides{};  ///< In voxels, along x, y and z.
    std::span<const float> values;
};

/// Adds the bricks that hold anything but zeros.
void add_bricks(const DenseVoxels& dense, VoxelGrid& grid);

}  // namespace equilux
