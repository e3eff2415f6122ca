#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "engine/film/image.hpp"
#include "engine/schedule/lease.hpp"
#include "engine/schedule/tiles.hpp"

namespace equilux {

/// The only record of a render: integer sums for each pixel, and the samples that each tile holds.
/// Any thread may use it at any time; each tile is locked by itself.
class Film {
public:
    struct TileState {
        RangeSet samples;
        WorkerId last_worker = 0;
    };

    /// A sum of 1 stands for a radiance of 2^unit_exponent.
    Film(TileGrid grid, int channels, int unit_exponent);

    /// `sums` holds one plane of tile_pixels values for each channel, in rows of tile_side.
    void merge(const Span& span, std::span<const std::uint64_t> sums, WorkerId worker);

    /// One tile's sums, laid out as merge() takes them, and exactly the samples that they hold.
    RangeSet copy_tile(std::uint32_t tile, std::span<std::uint64_t> sums) const;
    void restore_tile(std::uint32_t tile, RangeSet samples, std::span<const std::uint64_t> sums);

    /// Each pixel's mean; black where there is no sample yet.
    Image snapshot() const;
    std::vector<TileState> tile_states() const;
    /// The fewest samples that any pixel has.
    std::uint32_t spp() const;

    const TileGrid& grid() const { return grid_; }
    int channels() const { return channels_; }
    int unit_exponent() const { return unit_exponent_; }
    std::size_t values_per_tile() const { return static_cast<std::size_t>(channels_) * tile_pixels; }

private:
    struct Tile {
        mutable std::mutex mutex;
        TileState state;
    };

    TileGrid grid_;
    int channels_;
    int unit_exponent_;
    std::vector<Tile> tiles_;
    std::vector<std::uint64_t> sums_;
};

}  // namespace equilux
