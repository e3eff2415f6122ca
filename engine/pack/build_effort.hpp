#pragma once

namespace equilux {

/// How a BVH is built. It changes the speed of a render, and never its picture.
enum class BuildEffort {
    Quick,     ///< By Morton codes.
    Usual,     ///< By the surface area heuristic.
    Thorough,  ///< After splitting long triangles: see triangle_splitting.hpp.
};

}  // namespace equilux
