#ifdef __SSE2__
#include <pmmintrin.h>
#endif

#define EXACT 0
#include "engine/host_kernels/host_kernels.hpp"
#include "engine/host_kernels/host_tracer.hpp"

namespace equilux::kernel {
namespace {

struct CameraRayTracer : Kernels {
    using Kernels::Kernels;

    CameraRay trace(const PackedScene& scene, const KernelData& data, PictureArea area,
                    std::optional<std::uint32_t> sample) {
        const World world = world_of(*scene.tables, data);
        // Unshifted, the lattice's points would coincide in pairs when they are folded.
        const Sampler sampler = sample ? Sampler{phase_of(*sample), 1U << 24} : Sampler{phase_of(1), 0};
        CameraRay ray;
        ray_hits = &ray.hits;
        Path path{};
        start_path(world, &path, 1, {area.left, area.bottom, area.width, area.height}, sampler);
        const Hit hit = intersect(world, segment_query(world, &path), 1);
        const auto widened = [](Vector vector) { return Vec3{vector.x, vector.y, vector.z}; };
        ray_hits = nullptr;
        ray.hits.end_at({hit.id, hit.instance, hit.distance, hit.u, hit.v});
        ray.origin = scene.anchor + widened(path.ray.origin);
        if (path.throughput.x > 0) ray.direction = widened(path.ray.direction);
        return ray;
    }
};

}  // namespace
}  // namespace equilux::kernel

namespace equilux {

namespace {

/// Denormals are slow on x86, and a compact node's spare lanes are full of them. The same thread may run
/// exact kernels next, which need them back.
class FlushedDenormals {
#ifdef __SSE2__
public:
    FlushedDenormals() { _mm_setcsr(standard_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
    FlushedDenormals(const FlushedDenormals&) = delete;
    FlushedDenormals& operator=(const FlushedDenormals&) = delete;
    ~FlushedDenormals() { _mm_setcsr(standard_); }

private:
    unsigned standard_ = _mm_getcsr();
#endif
};

}  // namespace

void run_fast_kernel(const HostLaunch& launch, int work_item) {
    [[maybe_unused]] const FlushedDenormals flushed;
    kernel::run_kernel(launch, work_item);
}

CameraRay trace_camera_ray(const PackedScene& scene, const kernel::KernelData& data, PictureArea area,
                           std::optional<std::uint32_t> sample) {
    [[maybe_unused]] const FlushedDenormals flushed;
    return kernel::CameraRayTracer(scene.features).trace(scene, data, area, sample);
}

}  // namespace equilux
