#include "engine/scene/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

namespace {

Mesh round_mesh(MeshShape shape, std::vector<Float3> positions, std::vector<float> radii) {
    if (positions.size() > triangle_limit)
        throw InputError(
            fmt::format("found {} points, over the limit of {}", positions.size(), triangle_limit));
    if (radii.size() == 1) radii.resize(positions.size(), float{radii.front()});
    if (radii.size() != positions.size())
        throw InputError(fmt::format("found {} radii, expected 1 or {}", radii.size(), positions.size()));
    for (std::size_t i = 0; i < positions.size(); ++i) {
        if (!(length(to_vec3(positions[i])) <= largest_magnitude))
            throw InputError(fmt::format("point {} is not finite, or is over the limit of 1e15", i));
        if (std::isnan(radii[i]) || radii[i] < 0 || radii[i] > largest_magnitude)
            throw InputError(
                fmt::format("found {} for point {}, expected a radius from 0 to 1e15", radii[i], i));
    }
    return {.positions = std::move(positions), .shape = shape, .radii = std::move(radii)};
}

/// A voxel's value reaches to the centres of its neighbours.
void include_grid(const VoxelGrid& grid, Bounds& bounds) {
    Bounds own;
    for (const VoxelGrid::Brick& brick : grid.bricks) {
        const auto [x, y, z] = brick.place;
        const Vec3 lowest = Vec3{1.0 * x, 1.0 * y, 1.0 * z} * VoxelGrid::brick_side;
        for (const double side : {-1, VoxelGrid::brick_side}) own.include(lowest + Vec3{side, side, side});
    }
    if (own.empty()) return;
    for (const Vec3 corner : own.corners()) bounds.include(grid.to_mesh.point(corner));
}

}  // namespace

Mesh curve_mesh(std::vector<Float3> positions, std::vector<float> radii,
                std::span<const std::uint32_t> point_counts, std::uint32_t material) {
    const std::size_t total = std::accumulate(point_counts.begin(), point_counts.end(), std::size_t{0});
    if (total != positions.size())
        throw InputError(
            fmt::format("found {} points, but the strands have {} in all", positions.size(), total));
    Mesh mesh = round_mesh(MeshShape::Curves, std::move(positions), std::move(radii));
    mesh.triangles.reserve(total - std::min(total, point_counts.size()));
    std::uint32_t first = 0;
    for (const std::uint32_t count : point_counts) {
        for (std::uint32_t i = first; i + 1 < first + count; ++i)
            mesh.triangles.push_back({{i, i + 1, i}, material});
        first += count;
    }
    return mesh;
}

Mesh point_mesh(std::vector<Float3> positions, std::vector<float> radii, std::uint32_t material) {
    Mesh mesh = round_mesh(MeshShape::Points, std::move(positions), std::move(radii));
    mesh.triangles.reserve(mesh.positions.size());
    for (std::uint32_t i = 0; i < mesh.positions.size(); ++i) mesh.triangles.push_back({{i, i, i}, material});
    return mesh;
}

Mesh grid_box(std::vector<std::shared_ptr<const VoxelGrid>> grids, std::uint32_t material) {
    Bounds bounds;
    for (const auto& grid : grids) include_grid(*grid, bounds);
    Mesh mesh{.grids = std::move(grids)};
    if (bounds.empty()) return mesh;
    const auto& [low, high] = bounds;
    for (const unsigned corner : {0, 1, 2, 3, 4, 5, 6, 7}) {
        mesh.positions.push_back(
            to_float3({(corner & 1) != 0 ? high.x : low.x, (corner & 2) != 0 ? high.y : low.y,
                       (corner & 4) != 0 ? high.z : low.z}));
    }
    using Face = std::array<std::uint32_t, 4>;
    for (const auto [a, b, c, d] :
         {Face{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}})
        mesh.triangles.insert(mesh.triangles.end(), {{{a, b, c}, material}, {{a, c, d}, material}});
    return mesh;
}

}  // namespace equilux
