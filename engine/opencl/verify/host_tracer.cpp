#include "engine/opencl/verify/host_tracer.hpp"

#include <cfenv>

#include "engine/opencl/verify/host_lanes.hpp"
#include "engine/pack/rows.hpp"

namespace equilux::kernel {

namespace {

// What a device's compiler gets as -D options.
#define DECLARE(member, name, ...) thread_local int name;
KERNEL_FEATURES(DECLARE, DECLARE)  // NOLINT(readability-identifier-naming)
#define STACK_SIZE STACK_LIMIT

#include "kernels/kernels.cl"

World world_of(const PackedScene& scene, const KernelData& data, const LearnedTable* learned) {
#define ASSIGN(member, name, ...) name = scene.features.member;
    KERNEL_FEATURES(ASSIGN, ASSIGN)
#define TABLE_RECORDS(Record, name) records<Record>(scene.tables->name).data(),
    return {FOR_EACH_TABLE(TABLE_RECORDS) & data, learned != nullptr ? learned->rows.data() : nullptr,
            nullptr};
}

}  // namespace

}  // namespace equilux::kernel

namespace equilux {

HostSample trace_on_host(const PackedScene& scene, const kernel::KernelData& data, const kernel::Block& block,
                         int column, int row, const LearnedTable* learned) {
    using namespace kernel;
    // A library built with fast math may have set the process to flush denormals.
    thread_local const int reset_once = std::fesetenv(FE_DFL_ENV);
    static_cast<void>(reset_once);
    HostSample sample;
    World world = world_of(scene, data, learned);
    world.steps = &sample.steps;
    const uint x = block.x + column, y = block.y + row;
    const Pixel pixel{static_cast<float>(x) * block.pixel_width, static_cast<float>(y) * block.pixel_height,
                      block.pixel_width, block.pixel_height};
    Path path{};
    start_path(world, &path, 1, pixel,
               {phase_of(block.first_sample), pixel_shift(x, y, block.seed_low, block.seed_high)});
    while (advance(world, &path, 1) != 0) {
    }
    std::array<Sum, ALL_CHANNELS> sums{};
    add_path(sums.data(), &path, 1);
    for (int channel = 0; channel < scene.features.channels; ++channel)
        sample.values[channel] = fixed_point(sums[channel].whole, sums[channel].fraction);
    sample.values[0] += excess_of(path.radiance.x);
    sample.values[1] += excess_of(path.radiance.y);
    sample.values[2] += excess_of(path.radiance.z);
    sample.segments = segments_of(world, &path);
    sample.last_direction = {path.ray.direction.x, path.ray.direction.y, path.ray.direction.z};
    return sample;
}

}  // namespace equilux
