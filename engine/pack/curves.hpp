#pragma once

// Curves and points, as kernels/geometry/curves.cl reads them.

#include "engine/pack/bvh.hpp"

namespace equilux {

/// The Catmull-Rom spline's derivative at each vertex, when the mesh's vertices are at `positions`.
std::vector<Float3> curve_derivatives(const Mesh& mesh, std::span<const Float3> positions);

/// A bound on how far a segment is from the line between its ends.
double stray_of(Vec3 start, Vec3 start_derivative, Vec3 end, Vec3 end_derivative);

/// Around a part of the capsule that holds a segment or a point.
Box box_around_segment(const kernel::Triangle& segment, double from, double to);

/// For each vertex: how far along its strand it is, the strand's length, and the number of the strand or
/// point.
std::vector<Float4> strand_facts(const Mesh& mesh);

}  // namespace equilux
