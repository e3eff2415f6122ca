#pragma once

#include <cstdint>
#include <vector>

namespace equilux {

/// Linear radiance. real4 run from the bottom up, and a pixel's channels lie together, colour first.
struct Image {
    /// Where each layer starts in a pixel. Colour is premultiplied by alpha; normals run from -1 to 1.
    static constexpr int alpha = 3, albedo = 4, normal = 7;

    int width = 0, height = 0;
    int channels = 3;  ///< 4 with alpha; 10 with albedo and normal too.
    std::vector<float> values;

    bool has_passes() const { return channels > albedo; }
    /// Layers bring an alpha channel with them, which counts only if something shows through.
    bool is_transparent() const;
};

/// The colour, with its alpha if it is transparent.
Image without_passes(Image image);

enum class Tonemap {
    Standard,  ///< Whatever is brighter than 1 is white.
    Filmic,    ///< An S-curve that keeps middle grey, and rolls highlights off towards white.
};

/// How radiance is turned into a picture.
struct Display {
    double exposure = 0;  ///< In stops.
    Tonemap tonemap = Tonemap::Standard;

    friend bool operator==(const Display&, const Display&) = default;
};

/// 8-bit RGB with rows from the top down: exposed, tone-mapped, and raised to 1/2.2. Transparency is black.
std::vector<std::uint8_t> to_display(const Image& image, const Display& display);

/// The same as RGBA, not premultiplied.
std::vector<std::uint8_t> to_display_with_alpha(const Image& image, const Display& display);

}  // namespace equilux
