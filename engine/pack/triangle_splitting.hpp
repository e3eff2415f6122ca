#pragma once

#include <functional>

#include "engine/pack/bvh.hpp"

namespace equilux {

/// How many boxes splitting may add for each triangle.
inline constexpr double split_allowance = 0.3;

/// Covers each triangle with one box or several, and cuts those that would harm a BVH most into the most
/// pieces (Karras and Aila 2013). Embree's own spatial splits give slightly better trees, but take several
/// times as long, and in Embree 3 can abort where corners lie on a splitting plane.
void split_triangles(std::span<const std::uint32_t> triangles, const Tables& tables,
                     const std::function<void(const Box&, std::uint32_t triangle)>& add);

}  // namespace equilux
