#include <cfenv>

#define EXACT 1
#include "engine/host_kernels/host_kernels.hpp"
#include "engine/host_kernels/host_tracer.hpp"

namespace equilux::kernel {
namespace {

struct HostTracer : Kernels {
    using Kernels::Kernels;

    HostSample trace(const PackedScene& scene, const KernelData& data, const Block& block, int column,
                     int row, const LearnedTable* learned) {
        HostSample sample;
        World world = world_of(*scene.tables, data);
        world.learned = learned != nullptr ? learned->rows.data() : nullptr;
        world.steps = &sample.steps;
        const uint x = block.x + column, y = block.y + row;
        const Pixel pixel{static_cast<float>(x) * block.pixel_width,
                          static_cast<float>(y) * block.pixel_height, block.pixel_width, block.pixel_height};
        Path path{};
        start_path(world, &path, 1, pixel,
                   {phase_of(block.first_sample), pixel_shift(x, y, block.seed_low, block.seed_high)});
        while (advance(world, &path, 1) != 0) {
        }
        std::array<Sum, ALL_CHANNELS> sums{};
        add_path(sums.data(), &path, 1);
        for (int channel = 0; channel < scene.features.channels; ++channel)
            sample.values[channel] = fixed_point(sums[channel].whole, sums[channel].fraction);
        std::array<float, ALL_CHANNELS> values{};
        channel_values(&path, values.data());
        for (int channel = 0; channel < scene.features.channels; ++channel)
            sample.values[channel] += excess_of(values[channel]);
        sample.segments = path.segments;
        sample.last_direction = {path.ray.direction.x, path.ray.direction.y, path.ray.direction.z};
        return sample;
    }
};

}  // namespace
}  // namespace equilux::kernel

namespace equilux {

namespace {

/// A library built with fast math may have set the process to flush denormals.
void use_standard_arithmetic() {
    [[maybe_unused]] thread_local const int once = std::fesetenv(FE_DFL_ENV);
}

}  // namespace

void run_exact_kernel(const HostLaunch& launch, int work_item) {
    use_standard_arithmetic();
    kernel::run_kernel(launch, work_item);
}

HostSample trace_on_host(const PackedScene& scene, const kernel::KernelData& data, const kernel::Block& block,
                         int column, int row, const LearnedTable* learned) {
    use_standard_arithmetic();
    return kernel::HostTracer(scene.features).trace(scene, data, block, column, row, learned);
}

}  // namespace equilux
