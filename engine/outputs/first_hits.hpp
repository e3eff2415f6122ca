#pragma once

#include <array>
#include <atomic>
#include <functional>

#include "engine/film/cryptomatte.hpp"
#include "engine/host_kernels/host_tracer.hpp"
#include "engine/pack/surface_names.hpp"
#include "engine/render/worker.hpp"

// What the camera sees first, traced on the host. It is the same whatever rendered the picture, and for
// however long. Each function calls `visit` on several threads, with a pixel's index in an Image's order,
// until `abandoned` is set.

namespace equilux {

/// What a ray through the middle of a pixel, and of the lens, sees.
struct SeenPoint {
    /// The surface by which half of the ray's light has been stopped. Its id is negative if there is none.
    RayHit hit;
    Vec3 position;   ///< In the scene's space.
    Vec3 direction;  ///< Of the ray.
};

/// A pixel into which the lens lets no light is left out.
void visit_first_points(const Job& job, const std::atomic<bool>& abandoned,
                        const std::function<void(std::size_t pixel, const SeenPoint&)>& visit);

/// The camera's rays through all of one pixel, and of the lens.
struct PixelRays {
    const Job& job;
    const kernel::KernelData& data;
    PictureArea area;

    /// Of a value that varies slowly over each surface.
    float mean_over_surfaces(float background, const std::function<float(Vec3 position)>& value) const;
    /// The share of a cosine's worth of directions in which nothing lies within `reach`; 0 for the
    /// background.
    float openness(float reach) const;
};

void visit_pixels(const Job& job, const std::atomic<bool>& abandoned,
                  const std::function<void(std::size_t pixel, const PixelRays&)>& visit);

struct PixelMattes {
    using Ranks = std::array<Coverage, cryptomatte_ranks>;
    Ranks object, material;
};

void visit_first_surfaces(const Job& job, const SurfaceNames& names, const std::atomic<bool>& abandoned,
                          const std::function<void(std::size_t pixel, const PixelMattes&)>& visit);

}  // namespace equilux
