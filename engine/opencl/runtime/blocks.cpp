#include "engine/opencl/runtime/blocks.hpp"

#include <algorithm>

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

void append_blocks(std::vector<kernel::Block>& blocks, const Job& job, std::span<const Span> spans,
                   int lanes) {
    constexpr std::uint64_t shallowest = 4;
    std::uint64_t left = 0;
    for (const Span& span : spans) left += job.size.pixels(span.tile) * span.samples.count();

    for (std::size_t slot = 0; slot < spans.size(); ++slot) {
        const auto [tile, samples] = spans[slot];
        TileRect area = job.size.rect(tile);
        area.x += job.crop.left;
        area.y += job.crop.bottom;
        kernel::Block block = make_block(job.whole_size(), area, samples, job.seed);
        block.slot = static_cast<kernel::uint>(slot);
        while (block.first_sample < samples.end) {
            // Deep blocks keep the lanes of a warp or vector level with each other. They get shallower
            // towards the end, so that the whole device finishes together.
            const std::uint64_t depth = std::clamp<std::uint64_t>(
                left / (2 * static_cast<std::uint64_t>(lanes)), shallowest, kernel::BLOCK_DEPTH_LIMIT);
            const std::uint64_t rest = samples.end - block.first_sample, pieces = (rest + depth - 1) / depth;
            block.sample_count = static_cast<kernel::uint>(rest / pieces);
            blocks.push_back(block);
            block.first_sample += block.sample_count;
            left -= job.size.pixels(tile) * block.sample_count;
        }
    }
}

}  // namespace equilux
