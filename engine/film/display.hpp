#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/film/image.hpp"

namespace equilux {

enum class Tonemap {
    Standard,  ///< Whatever is brighter than 1 is white.
    Filmic,    ///< An S-curve that keeps middle grey, and rolls highlights off towards white.
    Agx,       ///< A longer curve, on which bright colours fade to white without changing their hue.
    Neutral,   ///< Khronos PBR Neutral: a product keeps its base colour, and only highlights are compressed.
};

/// In the order of Tonemap.
inline constexpr std::array<std::string_view, 4> tonemap_names{"standard", "filmic", "agx", "neutral"};

enum class Encoding {
    Srgb,
    Gamma22,  ///< SmallptGPU's, which scenes of spheres alone keep.
};

/// How radiance is turned into a picture.
struct Display {
    double exposure = 0;  ///< In stops.
    Tonemap tonemap = Tonemap::Standard;
    bool auto_exposure = false;  ///< Adds metered_exposure() to `exposure`.
    Encoding encoding = Encoding::Srgb;

    friend bool operator==(const Display&, const Display&) = default;
};

/// The stops that bring the picture's typical brightness to middle grey, or fewer if much of it would then be
/// white. Black and transparent parts do not count, and a picture with nothing else gives 0.
double metered_exposure(const Image& image);

/// 8-bit RGB with rows from the top down: exposed, tone-mapped and encoded. Transparency is black.
std::vector<std::uint8_t> to_display(const Image& image, const Display& display);

/// The same as RGBA, not premultiplied.
std::vector<std::uint8_t> to_display_with_alpha(const Image& image, const Display& display);

/// From the scene's linear colour to the screen's linear colour, in which 1 is white.
std::array<float, 3> apply_tonemap(Tonemap tonemap, std::array<float, 3> colour);

}  // namespace equilux
