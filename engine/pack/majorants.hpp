#pragma once

#include <functional>

#include "engine/scene/framing.hpp"
#include "kernels/medium/layout.h"

namespace equilux {

/// Bounds on a medium that varies, in a grid over its box. x changes fastest.
struct MajorantGrid {
    std::array<int, 3> cells{};
    std::vector<kernel::Majorant> majorants;
    std::vector<kernel::Majorant> glow_majorants;  ///< Empty where nothing glows.
};

struct MajorantSource {
    Bounds box;        ///< In the object's space.
    double scale = 1;  ///< About how many of the lengths that its rates go by one of the object's is.
    std::span<const std::shared_ptr<const VoxelGrid>> grids;
    /// At a point of the object's space. It is called on many threads, and `random` may pick the kind of ray.
    std::function<kernel::MediumPoint(Vec3 point, std::uint32_t random)> medium_at;
};

/// From samples of the medium, with a margin: all over the box, and at each grid's least and greatest voxels.
MajorantGrid find_majorants(const MajorantSource& source, std::size_t cell_count);

}  // namespace equilux
