#pragma once

namespace equilux {

/// How a BVH is built. It changes the speed of a render, and never its picture.
enum class BuildEffort {
    Quick,     ///< By Morton codes.
    Usual,     ///< By the surface area heuristic.
    Thorough,  ///< With spatial splits too (Stich et al. 2009).
};

}  // namespace equilux
