// bench_rays MODEL...: rays per second of CPU time on one thread, for the kernels' traversals and for
// Embree's single rays, on the same random walks from the model's camera. Every surface counts as opaque.

#include <ctime>
#include <random>

#include <fmt/core.h>

#include "engine/backends/opencl/api.hpp"
#include "engine/io/load.hpp"
#include "engine/pack/rows.hpp"
#include "tests/kernels/embree_scene.hpp"

namespace equilux::embedded {
extern const std::string_view rays_source;
}

namespace equilux::test {
namespace {

constexpr std::size_t ray_count = 1 << 17;

struct TestRay {
    Quad origin, direction;
};

/// Those that want the nearest hit, and then shadow rays.
using RaySets = std::array<std::vector<TestRay>, 2>;

TestRay make_ray(Vec3 origin, Vec3 direction, double reach) {
    return {std::bit_cast<Quad>(to_float4(origin, reach)), std::bit_cast<Quad>(to_float4(direction))};
}

/// Each walk leaves a surface at random, on the side that it came from. Shadow rays go to an earlier walk's
/// point.
RaySets random_walks(const EmbreeScene& embree, const PackedScene& packed) {
    std::mt19937 generator(1);  // NOLINT(cert-msc51-cpp): every run must trace the same rays
    std::normal_distribution<double> normal;
    std::uniform_real_distribution<double> uniform;
    const kernel::KernelData view = packed.kernel_data_for(16, 9);
    RaySets sets;
    std::vector<Vec3> points;
    for (std::size_t walk = 0; sets[1].size() < ray_count; ++walk) {
        if (walk > 100 * ray_count) throw std::runtime_error("the camera sees almost nothing");
        Vec3 origin = to_vec3(view.eye);
        Vec3 direction = unit(to_vec3(view.corner) + to_vec3(view.across) * uniform(generator) +
                              to_vec3(view.up) * uniform(generator));
        for (int depth = 0; depth < 4; ++depth) {
            const TestRay ray = sets[0].emplace_back(make_ray(origin, direction, 1e30));
            const double distance = embree.distance(ray.origin, ray.direction);
            if (distance < 0) break;
            origin = origin + direction * (0.999 * distance);
            direction = unit(unit({normal(generator), normal(generator), normal(generator)}) - direction);
            if (!points.empty()) {
                const Vec3 offset = points[generator() % points.size()] - origin;
                sets[1].push_back(make_ray(origin, unit(offset), length(offset)));
            }
            points.push_back(origin);
        }
    }
    for (std::vector<TestRay>& rays : sets) rays.resize(ray_count);
    return sets;
}

/// The best of a few runs, in millions.
double rate_of(const std::function<void()>& trace) {
    std::clock_t least = std::numeric_limits<std::clock_t>::max();
    for (int run = 0; run < 4; ++run) {
        const std::clock_t start = std::clock();
        trace();
        least = std::min(least, std::clock() - start);
    }
    return ray_count * 1e-6 * CLOCKS_PER_SEC / static_cast<double>(least);
}

void measure_embree(const char* name, const EmbreeScene& embree, const RaySets& sets) {
    fmt::print("  {:<28}", name);
    for (const int shadows : {0, 1}) {
        std::ptrdiff_t hits = 0;
        const double rate = rate_of([&] {
            hits = 0;
            for (const auto& [origin, direction] : sets[shadows])
                hits += (shadows == 1 ? embree.occluded(origin, direction)
                                      : embree.distance(origin, direction) >= 0)
                            ? 1
                            : 0;
        });
        fmt::print(" | {:6.2f} M/s {:6} hits {:11}", rate, hits, "");
    }
    fmt::print("\n");
}

void measure_kernels(const Build& build, const PackedScene& packed, const RaySets& sets) {
    const cl::Device device(build.device.handle, true);
    const cl::Context context(device);
    const cl::CommandQueue queue(context, device);
    const Features& has = packed.features;
    ProgramRecipe recipe = build.recipe({.triangles = true, .instances = has.instances});
    recipe.source = without_kernels(recipe.source) + std::string(embedded::rays_source);
    cl::Kernel kernel(build_program(context, build.device, build.device.handle, recipe), "trace_rays");
    std::vector<cl::Buffer> buffers;
    const auto buffer = [&](const auto& values) -> const cl::Buffer& {
        return buffers.emplace_back(context, CL_MEM_USE_HOST_PTR, values.size() * sizeof values[0],
                                    const_cast<void*>(static_cast<const void*>(values.data())));
    };
    kernel.setArg(0, packed.data);
    cl_uint argument = 1;
    for (const Table* table : packed.tables->all()) kernel.setArg(argument++, buffer(*table));
    fmt::print("  {:<28}", build.as_for_gpu ? "a GPU's steps, on the CPU" : "Equilux");
    for (const int shadows : {0, 1}) {
        std::array<cl_uint, 2> counts{};
        const cl::Buffer results(context, CL_MEM_WRITE_ONLY, sizeof counts);
        kernel.setArg(argument, buffer(sets[shadows]));
        kernel.setArg(argument + 1, int{ray_count});
        kernel.setArg(argument + 2, shadows);
        kernel.setArg(argument + 3, results);
        const double rate = rate_of([&] {
            queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
            queue.enqueueReadBuffer(results, CL_TRUE, 0, sizeof counts, counts.data());
        });
        fmt::print(" | {:6.2f} M/s {:6} hits {:5.1f} steps", rate, counts[0], counts[1] / double{ray_count});
    }
    fmt::print("\n");
}

void run(const char* path) {
    const Scene scene = load_scene(path).scene;
    const PlacedModel& placed = scene.models.at(0);
    const std::clock_t start = std::clock();
    const PackedScene packed = pack_scene(scene);
    fmt::print("{}, packed in {:.2f} s of CPU time: nearest hits, then shadow rays\n", path,
               static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    const Transform placement = Transform{.origin = packed.anchor * -1} * placed.placement.transform();
    RaySets sets;
    for (const bool watertight : {true, false}) {
        const EmbreeScene embree(*placed.model, {watertight, packed.features.instances, placement});
        if (watertight) sets = random_walks(embree, packed);
        measure_embree(watertight ? "Embree, watertight" : "Embree", embree, sets);
    }
    for (const Build& build : all_builds()) {
        if (build.device.info.type == DeviceType::Cpu) measure_kernels(build, packed, sets);
    }
}

}  // namespace
}  // namespace equilux::test

int main(int count, char** arguments) try {
    for (const char* path : std::span(arguments, count).subspan(1)) equilux::test::run(path);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
