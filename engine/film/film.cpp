#include "engine/film/film.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/types.h"

namespace equilux {

Film::Film(TileGrid grid, int channels, int unit_exponent)
    : grid_(grid),
      channels_(channels),
      unit_exponent_(unit_exponent),
      tiles_(grid.count()),
      sums_(grid.count() * values_per_tile()) {}

void Film::merge(const Span& span, std::span<const std::uint64_t> sums, WorkerId worker) {
    Tile& tile = tiles_[span.tile];
    const std::scoped_lock lock(tile.mutex);
    std::uint64_t* totals = &sums_[span.tile * values_per_tile()];
    std::transform(sums.begin(), sums.end(), totals, totals, std::plus{});
    tile.state.samples.add(span.samples);
    tile.state.last_worker = worker;
}

RangeSet Film::copy_tile(std::uint32_t tile, std::span<std::uint64_t> sums) const {
    const std::scoped_lock lock(tiles_[tile].mutex);
    std::copy_n(&sums_[tile * values_per_tile()], values_per_tile(), sums.begin());
    return tiles_[tile].state.samples;
}

void Film::restore_tile(std::uint32_t tile, RangeSet samples, std::span<const std::uint64_t> sums) {
    const std::scoped_lock lock(tiles_[tile].mutex);
    std::ranges::copy(sums, &sums_[tile * values_per_tile()]);
    tiles_[tile].state.samples = std::move(samples);
}

Image Film::snapshot() const {
    Image image{grid_.width, grid_.height, channels_, std::vector<float>(grid_.pixels() * channels_)};
    for (std::uint32_t index = 0; index < grid_.count(); ++index) {
        const std::scoped_lock lock(tiles_[index].mutex);
        const std::uint32_t count = tiles_[index].state.samples.count();
        if (count == 0) continue;
        const double colour_scale = std::ldexp(1.0, unit_exponent_) / count;
        const double layer_scale = std::ldexp(1.0, -kernel::FRACTION_BITS) / count;
        const TileRect rect = grid_.rect(index);
        for (int y = 0; y < rect.height; ++y) {
            const std::uint64_t* sums = &sums_[index * values_per_tile() + y * tile_side];
            float* value =
                &image.values[(static_cast<std::size_t>(rect.y + y) * grid_.width + rect.x) * channels_];
            for (int x = 0; x < rect.width; ++x) {
                for (int channel = 0; channel < channels_; ++channel) {
                    const auto sum = static_cast<double>(sums[channel * tile_pixels + x]);
                    const double mean =
                        sum * (channel < kernel::COLOUR_CHANNELS ? colour_scale : layer_scale);
                    *value++ = static_cast<float>(channel < kernel::NORMAL_CHANNEL ? mean : 2 * mean - 1);
                }
            }
        }
    }
    return image;
}

std::vector<Film::TileState> Film::tile_states() const {
    std::vector<TileState> states;
    states.reserve(tiles_.size());
    for (const Tile& tile : tiles_) {
        const std::scoped_lock lock(tile.mutex);
        states.push_back(tile.state);
    }
    return states;
}

std::uint32_t Film::spp() const {
    std::uint32_t fewest = spp_limit;
    for (const Tile& tile : tiles_) {
        const std::scoped_lock lock(tile.mutex);
        fewest = std::min(fewest, tile.state.samples.count());
    }
    return fewest;
}

}  // namespace equilux
