#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "engine/base/vec3.hpp"

namespace equilux {

/// Cutting a concave polygon takes time that grows with the square of its corners, or worse.
inline constexpr std::size_t polygon_corner_limit = 10'000;

/// Cuts a roughly flat polygon into triangles of its own winding, two fewer than its corners, given as places
/// in `corners`. It may be concave, or reach a hole along a doubled edge.
std::vector<std::array<std::size_t, 3>> triangulate(std::span<const Vec3> corners);

}  // namespace equilux
