#pragma once

// Curves, points and grids as meshes, so that they are placed, animated, named and given materials alike. A
// segment of a curve is a Triangle with the corners (i, i + 1, i), and a point is one with (i, i, i).

#include <span>

#include "engine/scene/model.hpp"

namespace equilux {

/// Round Catmull-Rom splines through `positions`, of which each strand in turn takes as many as
/// `point_counts` says. `radii` has one value, or one for each position. A strand of one point is left out,
/// so the mesh may be empty. Throws InputError for a wrong count, a number out of range, or too many
/// segments.
Mesh curve_mesh(std::vector<Float3> positions, std::vector<float> radii,
                std::span<const std::uint32_t> point_counts, std::uint32_t material = 0);

/// A sphere at each position. Throws InputError likewise.
Mesh point_mesh(std::vector<Float3> positions, std::vector<float> radii, std::uint32_t material = 0);

/// A box around all that the grids hold, for a medium to fill. It is empty if they hold nothing.
Mesh grid_box(std::vector<std::shared_ptr<const VoxelGrid>> grids, std::uint32_t material = 0);

}  // namespace equilux
