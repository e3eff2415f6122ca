#include <cfenv>

#define EXACT 1
#include "engine/host_kernels/host_kernels.hpp"
#include "engine/host_kernels/host_tracer.hpp"

namespace equilux::kernel {
namespace {

struct HostTracer : Kernels {
    using Kernels::Kernels;

    HostSample trace(const PackedScene& scene, const KernelData& data, const Block& block, int column,
                     int row, const LearnedTable* learned, std::span<const uint> photons) {
        HostSample sample;
        WorldData world = world_of(*scene.tables, data);
        if (learned != nullptr) use_learned_table(&world, learned->rows.data());
        world.photons = const_cast<uint*>(photons.data());
        Footprint footprint{};
        world.footprint = &footprint;
        use_block(&world, &block);
        world.steps = &sample.steps;
        const uint x = block.x + column, y = block.y + row;
        const Pixel pixel{static_cast<float>(x) * block.pixel_width,
                          static_cast<float>(y) * block.pixel_height, block.pixel_width, block.pixel_height};
        Path path{};
        start_path(world, &path, 1, pixel,
                   {phase_of(block.first_sample), pixel_shift(x, y, block.seed_low, block.seed_high),
                    static_cast<int>(block.first_sample)});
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

    std::vector<uint> trace_maps(const PackedScene& scene, const KernelData& data, const Block& block,
                                 const LearnedTable& learned) {
        std::vector<uint> photons(block.first_photon_word +
                                  std::size_t{block.sample_count} * block.photon_count * PHOTON_WORDS);
        WorldData world = world_of(*scene.tables, data);
        use_learned_table(&world, learned.rows.data());
        world.photons = photons.data();
        run_photon_jobs(world, &block, 1);
        return photons;
    }

    PhotonStart start_at(const PackedScene& scene, const ViewCone& view, const Aim& aim, Float3 place,
                         uint light) {
        const WorldData world = world_of(*scene.tables, scene.data);
        const auto random = static_cast<uint>(place[2] * 0x1p32F);
        const CasterPoint point = caster_point(world, aim, random, scramble(random), place[0], place[1], 0);
        const ViewSize size = view_size(&view, point.position);
        PhotonStart start{to_vec3(point.position), point.area, (point.flags & SURFACE_STRONG_CASTER) != 0,
                          size.seen, size.whole};
        if (light == 0) return start;
        int id = 0;
        const LightSample sample = light_for_caster(world, xyz(point.position), {0, light}, &id, 1);
        start.irradiance = average(sample.radiance) * sample.inverse_pdf;
        if (start.irradiance > 0) start.radiance = sample.is_delta != 0 ? INFINITY : average(sample.radiance);
        return start;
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
                         int column, int row, const LearnedTable* learned,
                         std::span<const kernel::uint> photons) {
    use_standard_arithmetic();
    return kernel::HostTracer(scene.features).trace(scene, data, block, column, row, learned, photons);
}

std::vector<kernel::uint> trace_photons_on_host(const PackedScene& scene, const kernel::KernelData& data,
                                                const kernel::Block& block, const LearnedTable& learned) {
    use_standard_arithmetic();
    return kernel::HostTracer(scene.features).trace_maps(scene, data, block, learned);
}

PhotonStart photon_start(const PackedScene& scene, const kernel::ViewCone& view, const kernel::Aim& aim,
                         Float3 place, std::uint32_t light) {
    use_standard_arithmetic();
    return kernel::HostTracer(scene.features).start_at(scene, view, aim, place, light);
}

}  // namespace equilux
