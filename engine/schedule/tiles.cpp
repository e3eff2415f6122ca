#include "engine/schedule/tiles.hpp"

#include <algorithm>
#include <numeric>

namespace equilux {

std::uint64_t TileGrid::pixels(std::uint32_t tile) const {
    const TileRect area = rect(tile);
    return static_cast<std::uint64_t>(area.width) * area.height;
}

TileRect TileGrid::rect(std::uint32_t tile) const {
    const int x = static_cast<int>(tile) % columns() * tile_side;
    const int y = static_cast<int>(tile) / columns() * tile_side;
    return {x, y, std::min(tile_side, width - x), std::min(tile_side, height - y)};
}

std::vector<std::uint32_t> TileGrid::scattered_order() const {
    // The order of a Bayer dither matrix.
    std::vector<std::uint32_t> rank(count());
    for (std::uint32_t tile = 0; tile < count(); ++tile) {
        const std::uint32_t x = tile % columns(), y = tile / columns();
        for (int bit = 0; bit < 10; ++bit)
            rank[tile] = rank[tile] << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    }
    std::vector<std::uint32_t> order(count());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t tile) { return rank[tile]; });
    return order;
}

}  // namespace equilux
