#pragma once

#include <algorithm>
#include <cmath>

namespace equilux {

/// Linear, with sRGB's primaries.
struct Rgb {
    float r = 0, g = 0, b = 0;

    bool is_black() const { return r == 0 && g == 0 && b == 0; }
    friend bool operator==(const Rgb&, const Rgb&) = default;
};

inline float decode_srgb(float encoded) {
    const float value = std::clamp(encoded, 0.0F, 1.0F);
    return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

inline float encode_srgb(float linear) {
    const float value = std::clamp(linear, 0.0F, 1.0F);
    return value <= 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

}  // namespace equilux
