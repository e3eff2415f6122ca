// The rays of the passes that the host traces, one at a time.

#define EXACT 0

#define LISTS_HITS
#include "engine/host_kernels/flushed_denormals.hpp"
#include "engine/host_kernels/host_kernels.hpp"
#include "engine/host_kernels/host_tracer.hpp"
#include "engine/pack/rows.hpp"

namespace equilux::kernel {
namespace {

struct CameraRayTracer : Kernels {
    using Kernels::Kernels;

    CameraRay trace(const PackedScene& scene, const KernelData& data, PictureArea area,
                    std::optional<std::uint32_t> sample) {
        const WorldData world = world_of(*scene.tables, data);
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

    float openness(const PackedScene& scene, const KernelData& data, PictureArea area, std::uint32_t sample,
                   std::uint32_t salt, float reach) {
        const WorldData world = world_of(*scene.tables, data);
        const CameraRay seen = trace(scene, data, area, sample);
        const Ray ray{xyz(to_float4(seen.origin - scene.anchor)), xyz(to_float4(seen.direction))};
        const Sampler sampler{phase_of(sample), scramble(salt)};
        float passing = 1, sum = 0;
        for (const RayHit& hit : seen.hits.all()) {
            ShadingPoint point =
                shading_point_at(world, ray, {hit.distance, hit.id, hit.instance, hit.u, hit.v}, 1);
            Closures closures;
            const ShadingContext context{0, 1};
            run_graphs(world, &point, &closures, context, {PATH_CAMERA}, 1);
            const Vector normal = evaluate_material(world, &point, context, 1).mean_normal;
            const float u = draw(sampler, DRAW_LIGHT_RADIUS);
            const Vector direction =
                around(normal, safe_sqrt(1 - u), safe_sqrt(u), draw_turn(sampler, DRAW_LIGHT_TURN));
            sum += passing * hit.opacity *
                   clearness(world, {ray_origin_from(&point, direction), direction}, reach);
            passing *= 1 - hit.opacity;
        }
        return sum;
    }

    float clearness(World world, Ray ray, float reach) {
        RayHits hits;
        ray_hits = &hits;
        const Hit hit = intersect(world, closest_query(world, ray, reach, SURFACE_NO_SHADOW, 0), 1);
        ray_hits = nullptr;
        hits.end_at({hit.id, hit.instance, hit.distance});
        float left = 1;
        for (const RayHit& met : hits.all()) left *= 1 - met.opacity;
        return left;
    }
};

}  // namespace
}  // namespace equilux::kernel

namespace equilux {

float trace_occlusion(const PackedScene& scene, const kernel::KernelData& data, PictureArea area,
                      std::uint32_t sample, std::uint32_t salt, float reach) {
    [[maybe_unused]] const FlushedDenormals flushed;
    return kernel::CameraRayTracer(scene.features).openness(scene, data, area, sample, salt, reach);
}

CameraRay trace_camera_ray(const PackedScene& scene, const kernel::KernelData& data, PictureArea area,
                           std::optional<std::uint32_t> sample) {
    [[maybe_unused]] const FlushedDenormals flushed;
    return kernel::CameraRayTracer(scene.features).trace(scene, data, area, sample);
}

}  // namespace equilux
