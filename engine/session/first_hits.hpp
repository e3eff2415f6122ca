#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "engine/film/cryptomatte.hpp"
#include "engine/pack/surface_names.hpp"
#include "engine/render/worker.hpp"

// What the camera sees first, traced on the host. It is the same whatever rendered the picture, and for
// however long. Pixels are in an Image's order. Those not yet traced when `abandoned` is set are left empty.

namespace equilux {

/// In the scene's space, through the middle of each pixel and of the lens.
std::vector<std::optional<Vec3>> first_points(const Job& job, const std::atomic<bool>& abandoned);

/// cryptomatte_ranks entries for each pixel.
struct Mattes {
    std::vector<Coverage> objects, materials;
};

Mattes first_surfaces(const Job& job, const SurfaceNames& names, const std::atomic<bool>& abandoned);

}  // namespace equilux
