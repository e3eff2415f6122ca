#pragma once

#include "engine/scene/model.hpp"

namespace equilux {

/// Dicing aims at no more triangles than this for one mesh, and makes coarser ones if it must.
inline constexpr double diced_triangle_limit = 8e6;

/// Halves the edges that are too long when the mesh stands at `place`, again and again. Whether an edge is
/// halved goes by its ends alone, so no cracks open. It gains no skin and no morph targets.
Mesh diced(const Mesh& mesh, const Dicing& dicing, const Transform& place,
           double limit = diced_triangle_limit);

/// Roughly how many triangles diced() would give.
double expected_triangles(const Mesh& mesh, const Dicing& dicing, const Transform& place);

}  // namespace equilux
