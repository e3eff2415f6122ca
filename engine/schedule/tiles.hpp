#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace equilux {

inline constexpr int tile_side = 32;
inline constexpr int tile_pixels = tile_side * tile_side;
inline constexpr int image_side_limit = 32768;
inline constexpr std::uint32_t spp_limit = 1U << 24;

/// In pixels, from the image's bottom left.
struct TileRect {
    int x, y, width, height;
};

/// An image cut into squares, numbered in rows from the bottom left. Those on two edges may be cut short.
struct TileGrid {
    int width = 1, height = 1;

    int columns() const { return (width + tile_side - 1) / tile_side; }
    int rows() const { return (height + tile_side - 1) / tile_side; }
    std::uint32_t count() const { return static_cast<std::uint32_t>(columns() * rows()); }
    std::uint64_t pixels() const { return static_cast<std::uint64_t>(width) * height; }
    std::uint64_t pixels(std::uint32_t tile) const;
    TileRect rect(std::uint32_t tile) const;

    /// Calls `visit` with each of the up to eight tiles that touch it.
    void for_each_neighbour(std::uint32_t tile, const auto& visit) const {
        const int column = static_cast<int>(tile) % columns(), row = static_cast<int>(tile) / columns();
        for (int y = std::max(row - 1, 0); y < std::min(row + 2, rows()); ++y) {
            for (int x = std::max(column - 1, 0); x < std::min(column + 2, columns()); ++x) {
                if (x != column || y != row) visit(static_cast<std::uint32_t>(y * columns() + x));
            }
        }
    }

    /// Every tile, ordered so that any run of them is spread over the image. Otherwise a device that was
    /// dealt the empty sky would look fast.
    std::vector<std::uint32_t> scattered_order() const;

    friend bool operator==(const TileGrid&, const TileGrid&) = default;
};

}  // namespace equilux
