#pragma once

#include <vector>

#include "engine/render/worker.hpp"

namespace equilux {

/// Samples of a rectangle of an image of the given size, for slot 0.
kernel::Block make_block(TileGrid image, TileRect area, SampleRange samples, std::uint64_t seed);

/// Cuts the spans into blocks for a device that traces `lanes` paths at once. Span i adds to slot i.
void append_blocks(std::vector<kernel::Block>& blocks, const Job& job, std::span<const Span> spans,
                   int lanes);

}  // namespace equilux
