#include "engine/scene/texture_image.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "kernels/types.h"

namespace equilux {

namespace {

static_assert(static_cast<int>(TexelFormat::Shorts) == kernel::TEXELS_SHORTS &&
              static_cast<int>(TexelFormat::Floats) == kernel::TEXELS_FLOATS &&
              static_cast<int>(TexelFormat::Tiles) == kernel::TEXELS_TILES &&
              udim_columns == kernel::UDIM_COLUMNS);

template <typename Value>
Value stored_at(const Texel* words) {
    Value value;
    std::memcpy(&value, words, sizeof value);
    return value;
}

float finite_texel(float value) {
    constexpr float greatest_half = 65504, limit = 1e15F;
    if (std::isnan(value)) return 0;
    return std::isinf(value) ? std::copysign(greatest_half, value) : std::clamp(value, -limit, limit);
}

std::size_t entry_of_tile(int udim) {
    return 1 + static_cast<std::size_t>(udim - first_udim) * kernel::TILE_WORDS;
}

}  // namespace

Rgba TexelGrid::at(std::size_t index) const {
    const Texel* texel = words + index * words_per_texel(format);
    const auto scaled = [](auto codes, float full) {
        return Rgba{codes[0] / full, codes[1] / full, codes[2] / full, codes[3] / full};
    };
    if (format == TexelFormat::Floats) return stored_at<Rgba>(texel);
    return format == TexelFormat::Bytes ? scaled(*texel, 255)
                                        : scaled(stored_at<std::array<std::uint16_t, 4>>(texel), 65535);
}

Rgb TexelGrid::light_at(std::size_t index) const {
    if (format == TexelFormat::Bytes) {
        const auto& levels = srgb_levels();
        return {levels[words[index][0]], levels[words[index][1]], levels[words[index][2]]};
    }
    const auto [red, green, blue, alpha] = at(index);
    if (format == TexelFormat::Shorts) return {decode_srgb(red), decode_srgb(green), decode_srgb(blue)};
    return {std::max(red, 0.0F), std::max(green, 0.0F), std::max(blue, 0.0F)};
}

std::vector<TexelGrid> TextureImage::grids() const {
    if (format != TexelFormat::Tiles) return {{width, height, format, texels.data()}};
    std::vector<TexelGrid> tiles;
    for (int udim = first_udim; udim < first_udim + stored_at<int>(texels.data()); ++udim) {
        if (const TexelGrid tile = tile_in(texels.data(), udim); tile.size() > 0) tiles.push_back(tile);
    }
    return tiles;
}

void append_floats(TextureImage& image, std::span<const float> rgba) {
    const std::size_t first = image.texels.size();
    image.texels.resize(first + rgba.size());
    for (std::size_t i = 0; i < rgba.size(); ++i)
        image.texels[first + i] = std::bit_cast<Texel>(finite_texel(rgba[i]));
}

TextureImage float_image(int width, int height, std::span<const float> rgba) {
    TextureImage image{width, height, {}, TexelFormat::Floats};
    append_floats(image, rgba);
    return image;
}

TextureImage short_image(int width, int height, std::span<const std::uint16_t> rgba) {
    TextureImage image{width, height, Texels(rgba.size() / 2), TexelFormat::Shorts};
    std::memcpy(image.texels.data(), rgba.data(), rgba.size_bytes());
    return image;
}

TextureImage byte_image(int width, int height, std::span<const std::uint8_t> rgba) {
    TextureImage image{width, height, Texels(rgba.size() / 4)};
    std::memcpy(image.texels.data(), rgba.data(), rgba.size_bytes());
    return image;
}

TextureImage tiled_image(std::map<int, TextureImage> tiles) {
    if (tiles.empty()) throw InputError("a set of UDIM tiles needs at least one tile");
    const int last = tiles.rbegin()->first;
    std::size_t words = 0;
    for (const auto& [udim, tile] : tiles) {
        if (udim < first_udim || udim > last_udim)
            throw InputError(
                fmt::format("found UDIM tile {}, expected {} to {}", udim, first_udim, last_udim));
        words += tile.texels.size();
    }
    words += entry_of_tile(last + 1);
    if (words > std::numeric_limits<kernel::uint>::max())
        throw InputError("a set of UDIM tiles is over the limit of 16 GiB");

    TextureImage set{.format = TexelFormat::Tiles};
    set.texels.reserve(words);
    set.texels.resize(entry_of_tile(last + 1));
    set.texels[0] = std::bit_cast<Texel>(last + 1 - first_udim);
    for (auto& [udim, tile] : tiles) {
        Texel* entry = &set.texels[entry_of_tile(udim)];
        entry[kernel::TILE_OFFSET] = std::bit_cast<Texel>(static_cast<kernel::uint>(set.texels.size()));
        entry[kernel::TILE_WIDTH] = std::bit_cast<Texel>(tile.width);
        entry[kernel::TILE_HEIGHT] = std::bit_cast<Texel>(tile.height);
        entry[kernel::TILE_FORMAT] = std::bit_cast<Texel>(tile.format);
        set.width = std::max(set.width, tile.width);
        set.height = std::max(set.height, tile.height);
        set.texels.insert(set.texels.end(), tile.texels.begin(), tile.texels.end());
        tile = {};  // so that the set never takes twice its memory
    }
    return set;
}

TexelGrid tile_in(const Texel* words, int udim) {
    if (udim < first_udim || udim >= first_udim + stored_at<int>(words)) return {};
    const Texel* entry = words + entry_of_tile(udim);
    return {stored_at<int>(entry + kernel::TILE_WIDTH), stored_at<int>(entry + kernel::TILE_HEIGHT),
            stored_at<TexelFormat>(entry + kernel::TILE_FORMAT),
            words + stored_at<kernel::uint>(entry + kernel::TILE_OFFSET), udim};
}

void store_channel(Texel* words, TexelFormat format, int channel, double value) {
    if (format == TexelFormat::Floats) {
        words[channel] = std::bit_cast<Texel>(finite_texel(static_cast<float>(value)));
    } else if (format == TexelFormat::Shorts) {
        const auto code = static_cast<std::uint16_t>(std::lrint(65535 * std::clamp(value, 0.0, 1.0)));
        std::memcpy(&words[channel / 2][channel % 2 * sizeof code], &code, sizeof code);
    } else {
        (*words)[channel] = static_cast<std::uint8_t>(std::lrint(255 * std::clamp(value, 0.0, 1.0)));
    }
}

}  // namespace equilux
