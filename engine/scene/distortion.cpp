#include "engine/scene/distortion.hpp"

#include <cmath>

namespace equilux {

std::array<double, 2> Distortion::apply(double x, double y) const {
    if (is_fisheye) {
        const auto& k = coefficients;
        const double radius = std::hypot(x, y), angle = std::atan(radius), t = angle * angle;
        const double scale =
            radius == 0 ? 1 : angle / radius * (1 + t * (k[0] + t * (k[1] + t * (k[2] + t * k[3]))));
        return {x * scale, y * scale};
    }
    const auto [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4] = coefficients;
    const double t = x * x + y * y;
    const double radial = (1 + t * (k1 + t * (k2 + t * k3))) / (1 + t * (k4 + t * (k5 + t * k6)));
    return {x * radial + 2 * p1 * x * y + p2 * (t + 2 * x * x) + t * (s1 + t * s2),
            y * radial + p1 * (t + 2 * y * y) + 2 * p2 * x * y + t * (s3 + t * s4)};
}

}  // namespace equilux
