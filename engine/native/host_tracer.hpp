#pragma once

#include <array>
#include <cstdint>

#include "engine/film/learned_table.hpp"
#include "engine/pack/packed_scene.hpp"

namespace equilux {

struct HostSample {
    std::array<std::uint64_t, kernel::ALL_CHANNELS> values{};  ///< As the sums hold them.
    std::uint32_t steps = 0;                                   ///< Through the BVH.
    int segments = 0;
    std::array<float, 3> last_direction{};
};

/// The block's first sample of the pixel at (column, row) in it, traced in exact arithmetic by the kernels'
/// source as the host's C++ compiler built it: an answer that owes nothing to any OpenCL runtime.
HostSample trace_on_host(const PackedScene& scene, const kernel::KernelData& data, const kernel::Block& block,
                         int column, int row, const LearnedTable* learned = nullptr);

}  // namespace equilux
