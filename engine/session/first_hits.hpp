#pragma once

#include <array>
#include <atomic>
#include <functional>

#include "engine/film/cryptomatte.hpp"
#include "engine/pack/surface_names.hpp"
#include "engine/render/worker.hpp"

// What the camera sees first, traced on the host. It is the same whatever rendered the picture, and for
// however long. Each function calls `visit` on several threads, with a pixel's index in an Image's order,
// until `abandoned` is set.

namespace equilux {

/// In the scene's space, through the middle of each pixel and of the lens. A pixel that sees nothing is left
/// out.
void visit_first_points(const Job& job, const std::atomic<bool>& abandoned,
                        const std::function<void(std::size_t pixel, Vec3 point)>& visit);

struct PixelMattes {
    using Ranks = std::array<Coverage, cryptomatte_ranks>;
    Ranks object, material;
};

void visit_first_surfaces(const Job& job, const SurfaceNames& names, const std::atomic<bool>& abandoned,
                          const std::function<void(std::size_t pixel, const PixelMattes&)>& visit);

}  // namespace equilux
