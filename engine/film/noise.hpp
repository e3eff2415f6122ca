#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/schedule/tile_noise.hpp"
#include "engine/schedule/tiles.hpp"

namespace equilux {

/// As much of the display as noise is measured through.
struct NoiseScale {
    float brightness = 0;         ///< What radiance is multiplied by; 0 if noise is not measured.
    std::uint32_t rolls_off = 0;  ///< 1 if highlights are compressed, so that their noise still shows.

    friend bool operator==(const NoiseScale&, const NoiseScale&) = default;
};

/// Estimates a tile's error by how far its displayed pixels have moved since an earlier, smaller count of
/// samples. At twice the count, the squared move is the variance itself, even if early samples were noisier.
struct NoiseMeter {
    TileNoise noise;
    /// The planes of colour, and of alpha if any, as displayed at noise.samples. Empty if there are none yet.
    std::vector<std::uint16_t> baseline;

    /// `sums` hold `count` samples, and a colour sum of 1 stands for a radiance of 2^unit_exponent.
    /// noise.segments must be up to date.
    void measure(std::span<const std::uint64_t> sums, std::uint32_t count, int unit_exponent,
                 NoiseScale display, TileRect rect);
};

/// How many values a baseline has.
std::size_t baseline_size(int channels);

}  // namespace equilux
