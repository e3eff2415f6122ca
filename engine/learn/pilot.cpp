#include "engine/learn/pilot.hpp"

#include <algorithm>
#include <cstring>

#include "engine/base/parallel.hpp"
#include "engine/device/blocks.hpp"
#include "engine/device/kernel_runner.hpp"
#include "engine/host_kernels/host_launch.hpp"
#include "kernels/learn/layout.h"

namespace equilux {

namespace {

constexpr int pixels_for_each_thread = 32;

/// A table under which samples train, with one cell for each class of normal.
std::vector<kernel::float4> training_rows(const kernel::AimTable& aims) {
    struct Rows {
        kernel::AimTable aims;
        kernel::LearnedHeader header{.value_scale = 1, .cell_count = kernel::NORMAL_CLASSES};
    };
    const Rows both{aims};
    std::vector<kernel::float4> rows(sizeof both / sizeof(kernel::float4));
    std::memcpy(rows.data(), &both, sizeof both);
    return rows;
}

std::vector<kernel::Block> blocks_for(const Job& job, int pixels, std::uint32_t spp) {
    const double aspect = static_cast<double>(job.whole_size().width) / job.whole_size().height;
    const int height = std::clamp(static_cast<int>(std::sqrt(pixels / aspect)), 1, pixels);
    const TileGrid grid{pixels / height, height};
    std::vector<kernel::Block> blocks;
    for (std::uint32_t tile = 0; tile < grid.count(); ++tile) {
        kernel::Block& block = blocks.emplace_back(make_block(grid, grid.rect(tile), {0, spp}, 0));
        block.trains = block.photon_period = 1;
        block.photon_count = pixels / kernel::PHOTON_GRAIN * kernel::PHOTON_GRAIN;
        block.photon_segments = kernel::PHOTON_SEGMENT_LIMIT;
        block.first_photon_word = kernel::PHOTON_TALLY_WORDS;
    }
    return blocks;
}

}  // namespace

std::vector<std::uint64_t> render_pilot(const Job& job, const kernel::AimTable& table, int pixels,
                                        std::uint32_t spp) {
    const std::vector<kernel::Block> blocks = blocks_for(job, pixels, spp);
    const std::vector<kernel::float4> rows = training_rows(table);
    std::vector<kernel::uint> photons(LaunchPhotons{.maps{blocks.front()}}.bytes() / sizeof(kernel::uint));
    std::vector<std::uint64_t> results(result_bytes(1, kernel::COLOUR_CHANNELS) / sizeof(std::uint64_t));
    std::vector<std::uint64_t> counters(
        kernel::AIM_COUNTERS +
        kernel::NORMAL_CLASSES * std::size_t{kernel::COUNTER_CLUSTERS + job.scene.data.cluster_count});
    const std::size_t work_items = std::clamp(pixels / pixels_for_each_thread, 1, host_threads());
    std::vector<kernel::uint> paused_jobs(2 * work_items);
    HostLaunch launch{.features = job.scene.features,
                      .data = job.kernel_data(),
                      .blocks = blocks,
                      .results = results.data(),
                      .slot_count = 1,
                      .learned = rows.data(),
                      .training = counters.data(),
                      .paused_jobs = paused_jobs.data(),
                      .step_budget = UINT32_MAX,
                      .photons = photons.data()};
    launch.features.channels = kernel::COLOUR_CHANNELS;
    launch.features.learns = launch.features.light_paths = true;
    std::ranges::transform(job.scene.tables->all(), launch.tables.begin(), &Table::data);
    for (const std::size_t maps : {1, 0}) {
        launch.maps = std::span(blocks).first(maps);
        visit_in_parallel(work_items, work_items,
                          [&](std::size_t item) { run_exact_kernel(launch, static_cast<int>(item)); });
    }
    return counters;
}

}  // namespace equilux
