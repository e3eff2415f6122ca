#pragma once

#include <array>

#include "engine/film/learned_table.hpp"
#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// The block's first sample of the pixel at (column, row) in it, traced by the kernels' source as the host's
/// C++ compiler built it: an answer that owes nothing to any OpenCL runtime.
std::array<float, kernel::COLOUR_CHANNELS> trace_on_host(const PackedScene& scene,
                                                         const kernel::KernelData& data,
                                                         const kernel::Block& block, int column, int row,
                                                         const LearnedTable* learned = nullptr);

}  // namespace equilux
