#pragma once

#include <array>

namespace equilux {

/// A lens's distortion, by the models of OpenCV's calib3d module.
struct Distortion {
    /// k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3 and s4 (Brown 1966). A fisheye has only its own k1 to k4
    /// (Kannala and Brandt 2006).
    std::array<double, 12> coefficients{};
    bool is_fisheye = false;

    /// Where the lens puts a point of the plane one unit ahead, whose x is to the right and whose y is down.
    /// kernels/integrator/distortion.cl has the inverse.
    std::array<double, 2> apply(double x, double y) const;

    friend bool operator==(const Distortion&, const Distortion&) = default;
};

}  // namespace equilux
