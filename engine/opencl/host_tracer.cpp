#include "engine/opencl/host_tracer.hpp"

#include "engine/opencl/host_lanes.hpp"

namespace equilux::kernel {

namespace {

// What a device's compiler gets as -D options.
thread_local Features features;
#define WALL_COUNT features.walls
#define LISTED_COUNT features.listed
#define LONE_LIGHT features.lone_light
#define GUIDE_COUNT features.guides
#define HAS_BVH features.bvh
#define HAS_MIRRORS features.mirrors
#define HAS_GLASS features.glass
#define HAS_TRANSLUCENCY features.translucency
#define HAS_GLOSSY features.glossy
#define HAS_MEDIA features.media

// clang-format off
#include "kernels/vectors.cl"
#include "kernels/sampler.cl"
#include "kernels/spheres.cl"
#include "kernels/bvh.cl"
#include "kernels/trace.cl"
#include "kernels/lobes.cl"
#include "kernels/materials.cl"
#include "kernels/lights.cl"
#include "kernels/guides.cl"
#include "kernels/path.cl"
// clang-format on

}  // namespace

}  // namespace equilux::kernel

namespace equilux {

std::array<float, kernel::CHANNELS> trace_on_host(const PackedScene& scene, const kernel::View& view,
                                                  const kernel::Block& block, int column, int row) {
    using namespace kernel;
    features = scene.features;
    const Tables& tables = *scene.tables;
    const World world{tables.spheres.data(), tables.materials.data(), tables.lights.data(),
                      tables.nodes.data(), &view};
    const uint x = block.x + column, y = block.y + row;
    const Pixel pixel{static_cast<float>(x) * block.pixel_width, static_cast<float>(y) * block.pixel_height,
                      block.pixel_width, block.pixel_height};
    Path path{};
    start_path(world, &path, 1, pixel,
               {phase_of(block.first_sample), pixel_shift(x, y, block.seed_low, block.seed_high)});
    while (advance(world, &path, 1) != 0) {
    }
    return {path.radiance.x, path.radiance.y, path.radiance.z};
}

}  // namespace equilux
