#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/scene/rgb.hpp"
#include "engine/scene/texel_memory.hpp"

namespace equilux {

using Texel = std::array<std::uint8_t, 4>;
using Texels = std::vector<Texel, TexelAllocator<Texel>>;
using Rgba = std::array<float, 4>;

enum class TexelFormat { Bytes, Shorts, Floats, Tiles };

/// Of four bytes. Not for tiles.
constexpr std::size_t words_per_texel(TexelFormat format) {
    return std::size_t{1} << static_cast<unsigned>(format);
}

/// UDIM numbers count tiles from the bottom left, in rows of ten.
constexpr int first_udim = 1001, last_udim = 2000, udim_columns = 10;

/// A view of a plain image, or of one tile.
struct TexelGrid {
    int width = 0;
    int height = 0;
    TexelFormat format = TexelFormat::Bytes;
    const Texel* words = nullptr;
    int udim = first_udim;

    std::size_t size() const { return static_cast<std::size_t>(width) * height; }
    /// As it is stored, with whole numbers scaled to run from 0 to 1.
    Rgba at(std::size_t index) const;
    /// As an emission map gives it: decoded from sRGB unless it is a float, and never negative.
    Rgb light_at(std::size_t index) const;
};

/// RGBA with straight alpha, top row first. Floats are linear and finite. For bytes and shorts, the texture
/// that uses them decides the colour space.
///
/// It is stored as the kernels read it, so a texel of shorts takes two of `texels`, and one of floats four.
/// A set of tiles is a directory, which kernels/types.h describes, and then each tile's texels.
struct TextureImage {
    int width = 0;  ///< Of tiles, the greatest.
    int height = 0;
    Texels texels;
    TexelFormat format = TexelFormat::Bytes;

    /// Its tiles, or else itself.
    std::vector<TexelGrid> grids() const;
};

/// From four values for each texel. A NaN becomes 0, and an infinity the greatest half float.
TextureImage float_image(int width, int height, std::span<const float> rgba);
TextureImage short_image(int width, int height, std::span<const std::uint16_t> rgba);
TextureImage byte_image(int width, int height, std::span<const std::uint8_t> rgba);
/// Adds whole texels to an image of floats, as float_image() does.
void append_floats(TextureImage& image, std::span<const float> rgba);

/// From plain images of any sizes and formats, by their UDIM numbers. Throws InputError if there is none, or
/// a number is out of range.
TextureImage tiled_image(std::map<int, TextureImage> tiles);

/// The tile of a set whose directory starts at `words`. It has no texels if the set lacks it.
TexelGrid tile_in(const Texel* words, int udim);

/// Stores one channel of the texel at `words`. The inverse of TexelGrid::at().
void store_channel(Texel* words, TexelFormat format, int channel, double value);

/// Calls `visit` with a texel's channels, on a scale of 0 to 255 at any depth.
auto with_levels(const TexelGrid& grid, std::size_t index, const auto& visit) {
    if (grid.format == TexelFormat::Bytes) return visit(grid.words[index]);
    Rgba levels = grid.at(index);
    for (float& level : levels) level = 255 * std::clamp(level, 0.0F, 1.0F);
    return visit(levels);
}

/// These give `test` what with_levels() does.
bool any_texel(const TextureImage& image, const auto& test) {
    for (const TexelGrid& grid : image.grids()) {
        for (std::size_t i = 0; i < grid.size(); ++i) {
            if (with_levels(grid, i, test)) return true;
        }
    }
    return false;
}

std::size_t count_texels(const TextureImage& image, const auto& test) {
    std::size_t count = 0;
    for (const TexelGrid& grid : image.grids()) {
        for (std::size_t i = 0; i < grid.size(); ++i) count += with_levels(grid, i, test) ? 1 : 0;
    }
    return count;
}

}  // namespace equilux
