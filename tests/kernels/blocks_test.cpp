#include <doctest/doctest.h>

#include <algorithm>
#include <utility>

#include "engine/device/blocks.hpp"

namespace equilux::test {
namespace {

/// Four tiles, of which the last two are cut short. Tile 1's paths are ten times as dear as the others'.
struct UnevenPicture {
    Job job{.size{64, 40}};
    std::vector<Span> spans{{3, {5, 305}}, {0, {0, 1}}, {1, {7, 307}}, {2, {0, 2000}}, {0, {64, 364}}};
    BlockCutter cutter;

    UnevenPicture() {
        cutter.begin(job);
        for (std::uint32_t tile = 0; tile < job.size.count(); ++tile)
            cutter.note(job, {tile, {0, 2}}, {.segments = job.size.pixels(tile) * (tile == 1 ? 11 : 2)});
    }

    std::vector<kernel::Block> blocks(BlockCutter::Grain grain) const {
        std::vector<kernel::Block> all;
        cutter.append(all, job, spans, grain);
        return all;
    }
};

TEST_CASE_FIXTURE(UnevenPicture, "blocks hold every sample of their spans once, whatever the grain") {
    for (const BlockCutter::Grain grain : {BlockCutter::Grain{1, 4}, {3e4, 4}, {3e4, 1}, {1e9, 1}}) {
        std::vector<Span> left = spans;
        for (const kernel::Block& block : blocks(grain)) {
            Span& span = left.at(block.slot);
            const TileRect rect = job.size.rect(span.tile);
            REQUIRE((std::cmp_equal(block.x, rect.x) && std::cmp_equal(block.y, rect.y)));
            REQUIRE((block.sample_count > 0 && block.sample_count <= kernel::BLOCK_DEPTH_LIMIT));
            REQUIRE(block.first_sample == span.samples.first);
            span.samples.first += block.sample_count;
        }
        for (const Span& span : left) CHECK(span.samples.first == span.samples.end);
    }
}

TEST_CASE_FIXTURE(UnevenPicture,
                  "the dearest tile goes first in shallower blocks, until another job begins") {
    const std::vector<kernel::Block> known = blocks({3e4, 1});
    CHECK(spans[known.front().slot].tile == 1);
    const auto cheap = std::ranges::find(known, 0U, &kernel::Block::slot);
    CHECK(cheap->sample_count > 2 * known.front().sample_count);
    CHECK(known.back().sample_count == 1);

    cutter.begin(job);
    CHECK(blocks({3e4, 1}).front().slot == 0);
}

}  // namespace
}  // namespace equilux::test
