#include "engine/scene/voxel_grid.hpp"

#include <algorithm>

namespace equilux {

namespace {

void add_brick(const DenseVoxels& dense, std::array<std::int32_t, 3> place, VoxelGrid& grid) {
    constexpr std::size_t side = VoxelGrid::brick_side;
    std::array<float, 3 * VoxelGrid::brick_voxels> room{};
    const std::span<float> run = std::span(room).first(grid.channels * VoxelGrid::brick_voxels);
    for (std::size_t i = 0; i < VoxelGrid::brick_voxels; ++i) {
        const std::size_t x = place[0] * side + i / (side * side), y = place[1] * side + i / side % side,
                          z = place[2] * side + i % side;
        if (x >= dense.size[0] || y >= dense.size[1] || z >= dense.size[2]) continue;
        const std::size_t voxel = x * dense.strides[0] + y * dense.strides[1] + z * dense.strides[2];
        std::copy_n(&dense.values[voxel * grid.channels], grid.channels, &run[i * grid.channels]);
    }
    if (std::ranges::all_of(run, [](float value) { return value == 0; })) return;
    grid.bricks.push_back({place, static_cast<std::uint32_t>(grid.bricks.size())});
    grid.values.insert(grid.values.end(), run.begin(), run.end());
}

}  // namespace

void add_bricks(const DenseVoxels& dense, VoxelGrid& grid) {
    constexpr std::size_t side = VoxelGrid::brick_side;
    for (int x = 0; x * side < dense.size[0]; ++x) {
        for (int y = 0; y * side < dense.size[1]; ++y) {
            for (int z = 0; z * side < dense.size[2]; ++z) add_brick(dense, {x, y, z}, grid);
        }
    }
}

}  // namespace equilux
