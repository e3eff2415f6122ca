#include "engine/opencl/verify/host_tracer.hpp"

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

std::array<float, kernel::COLOUR_CHANNELS> trace_on_host(const PackedScene& scene,
                                                         const kernel::KernelData& data,
                                                         const kernel::Block& block, int column, int row,
                                                         const LearnedTable* learned) {
    using namespace kernel;
    const World world = world_of(scene, data, learned);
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
