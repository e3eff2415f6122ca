#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace equilux {

/// A tile's latest estimate of its own error, in displayed values from 0 to 1.
struct TileNoise {
    static constexpr std::uint32_t first_boundary = 8, second_boundary = 2 * first_boundary;

    std::uint32_t samples = 0;  ///< How many it held then.
    float mean_square = -1;     ///< Over the tile; negative until two boundaries have been compared.
    float worst_square = -1;    ///< Over its noisiest quarter.
    float segments = 0;         ///< For each sample.

    bool known() const { return mean_square >= 0; }
    /// The count at which it is estimated next: a power of two, and so a whole lattice of the sampler.
    std::uint32_t next_boundary() const {
        return samples == 0 ? first_boundary : std::bit_ceil(samples + (samples + 1) / 2);
    }
};

/// What a sample of that many segments costs. The last is not shaded, so it costs about half as much as the
/// others.
inline double path_cost(double segments) {
    return std::max(1.0, segments) - 0.5;
}

}  // namespace equilux
