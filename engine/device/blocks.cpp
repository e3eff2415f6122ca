#include "engine/device/blocks.hpp"

#include <algorithm>
#include <numeric>

#include "engine/schedule/tile_noise.hpp"

namespace equilux {

namespace {

/// SplitMix64's finaliser, so that neighbouring seeds share nothing.
std::uint64_t spread(std::uint64_t seed) {
    seed += 0x9e3779b97f4a7c15;
    seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
    seed = (seed ^ seed >> 27) * 0x94d049bb133111eb;
    return seed ^ seed >> 31;
}

}  // namespace

kernel::Block make_block(TileGrid image, TileRect area, SampleRange samples, std::uint64_t seed) {
    using kernel::uint;
    const std::uint64_t key = spread(seed);
    return {.x = static_cast<uint>(area.x),
            .y = static_cast<uint>(area.y),
            .width = static_cast<uint>(area.width),
            .height = static_cast<uint>(area.height),
            .first_sample = samples.first,
            .sample_count = samples.count(),
            .pixel_width = 1 / static_cast<float>(image.width),
            .pixel_height = 1 / static_cast<float>(image.height),
            .seed_low = static_cast<uint>(key),
            .seed_high = static_cast<uint>(key >> 32)};
}

void BlockCutter::note(const Job& job, const Span& span, const SpanCounts& counts) {
    segments_[span.tile] = static_cast<double>(counts.segments) /
                           static_cast<double>(job.size.pixels(span.tile) * span.samples.count());
}

void BlockCutter::append(std::vector<kernel::Block>& blocks, const Job& job, std::span<const Span> spans,
                         Grain grain) const {
    const double dearest = std::ranges::max(segments_);
    const auto cost_of = [&](std::uint32_t tile) {
        return path_cost(segments_[tile] > 0 ? segments_[tile] : dearest);
    };
    const auto work_in = [&](std::uint32_t tile, std::uint32_t depth) {
        return cost_of(tile) * static_cast<double>(job.size.pixels(tile) * depth);
    };
    double left = 0;
    for (const Span& span : spans) left += work_in(span.tile, span.samples.count());

    // The longest jobs go first, so that cheap ones fill the time that they take (Graham 1969).
    std::vector<std::size_t> slots(spans.size());
    std::iota(slots.begin(), slots.end(), 0);
    std::ranges::stable_sort(slots, std::greater{},
                             [&](std::size_t slot) { return cost_of(spans[slot].tile); });

    for (const std::size_t slot : slots) {
        const auto [tile, samples] = spans[slot];
        TileRect area = job.size.rect(tile);
        area.x += job.crop.left;
        area.y += job.crop.bottom;
        kernel::Block block = make_block(job.whole_size(), area, samples, job.seed);
        block.slot = static_cast<kernel::uint>(slot);
        while (block.first_sample < samples.end) {
            const auto depth = static_cast<std::uint32_t>(std::clamp<double>(
                left / (cost_of(tile) * grain.jobs), grain.shallowest, kernel::BLOCK_DEPTH_LIMIT));
            const std::uint32_t rest = samples.end - block.first_sample, pieces = (rest + depth - 1) / depth;
            block.sample_count = rest / pieces;
            blocks.push_back(block);
            block.first_sample += block.sample_count;
            left -= work_in(tile, block.sample_count);
        }
    }
}

}  // namespace equilux
