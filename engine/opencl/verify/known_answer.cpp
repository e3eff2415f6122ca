#include "engine/opencl/verify/known_answer.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/opencl/runtime/blocks.hpp"
#include "engine/opencl/verify/host_tracer.hpp"

namespace equilux {

namespace {

using Sample = std::array<float, kernel::COLOUR_CHANNELS>;

constexpr float resolution = 1.0F / (1 << kernel::FRACTION_BITS);

bool agree(const Sample& a, const Sample& b, float tolerance) {
    return std::ranges::equal(
        a, b, [&](float x, float y) { return std::abs(x - y) <= tolerance * x + 2 * resolution; });
}

kernel::KernelData nudged(kernel::KernelData data, float step) {
    data.corner = {data.corner.x + step, data.corner.y - 0.7F * step, data.corner.z + 0.4F * step, 0};
    return data;
}

}  // namespace

KnownAnswer::KnownAnswer(const Job& job, int side, const LearnedTable* learned)
    : block_(make_block({side, side}, {0, 0, side, side}, {0, 1}, job.seed)) {
    const kernel::KernelData data = job.scene.kernel_data_for(job.size.width, job.size.height);
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            // Devices round differently, and some paths blow that up without limit. Those that a nudge
            // of the camera changes are left out.
            const Sample value = trace_on_host(job.scene, data, block_, column, row, learned);
            const bool steady = std::ranges::all_of(std::array{2e-6F, -3e-6F}, [&](float step) {
                return agree(
                    value, trace_on_host(job.scene, nudged(data, step), block_, column, row, learned), 5e-4F);
            });
            if (steady && std::ranges::max(value) < 1 / resolution)
                probes_.push_back({row * tile_side + column, value});
        }
    }
}

kernel::Block KnownAnswer::block(std::size_t slot) const {
    kernel::Block block = block_;
    block.slot = static_cast<kernel::uint>(slot);
    return block;
}

void KnownAnswer::check(std::span<const std::uint64_t> slot) const {
    std::size_t lit = 0, wrong = 0;
    for (const Probe& probe : probes_) {
        Sample found{};
        for (std::size_t channel = 0; channel < found.size(); ++channel) {
            found[channel] = static_cast<float>(slot[channel * tile_pixels + probe.place]) * resolution;
        }
        if (probe.value != Sample{}) ++lit;
        if (!agree(probe.value, found, 3e-3F)) ++wrong;
    }
    if (wrong > 3 + lit / 8) {
        throw WorkerUnfit(
            fmt::format("it computes wrongly: {} of {} known samples differ", wrong, probes_.size()));
    }
}

void check_tally(const kernel::Tally& tally, std::span<const kernel::Block> blocks,
                 std::span<const std::uint64_t> sums) {
    kernel::uint samples = 0;
    for (const kernel::Block& block : blocks) samples += block.width * block.height * block.sample_count;
    if (tally.samples != samples)
        throw WorkerUnfit("it computes wrongly: it left out some of a launch's samples");
    std::uint64_t low_halves = 0, high_halves = 0;
    for (const std::uint64_t sum : sums) {
        low_halves += sum;
        high_halves += sum >> 32;
    }
    if (tally.checksum != static_cast<kernel::uint>(low_halves + high_halves))
        throw WorkerUnfit("its results were corrupt: their checksum is wrong");
}

}  // namespace equilux
