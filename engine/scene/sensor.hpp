#pragma once

#include <array>
#include <string_view>

namespace equilux {

enum class PixelFilter { Box, Gaussian, BlackmanHarris };

inline constexpr std::array<std::string_view, 3> pixel_filter_names{"box", "gaussian", "blackman-harris"};

/// How the light that falls on the film becomes pixels.
struct Sensor {
    static constexpr double least_width = 0.01, most_width = 10;

    PixelFilter filter = PixelFilter::Box;
    /// In pixels. Blackman-Harris reaches this far to each side, and it is four of a Gaussian's standard
    /// deviations. A box is always one pixel.
    double filter_width = 1.5;
    double exposure = 1;  ///< Multiplies all light, after it is clamped.

    friend bool operator==(const Sensor&, const Sensor&) = default;
};

}  // namespace equilux
