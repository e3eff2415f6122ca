#pragma once

#include <cstdint>
#include <vector>

namespace equilux {

/// Linear radiance. Rows run from the bottom up, and a pixel's channels lie together, colour first.
struct Image {
    int width = 0, height = 0;
    int channels = 3;
    std::vector<float> values;
};

/// How radiance is turned into a picture.
struct Display {
    double exposure = 0;  ///< In stops.
};

/// 8-bit RGB with rows from the top down: exposed, clamped, and raised to 1/2.2.
std::vector<std::uint8_t> to_display(const Image& image, const Display& display);

}  // namespace equilux
