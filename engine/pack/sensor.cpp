#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr double gaussian_reach = 1.5;  // in widths, which is six standard deviations

/// The share of the filter's weight that lies to the left of `x`, in widths from its middle.
double weight_before(PixelFilter filter, double x) {
    using std::numbers::pi;
    if (filter == PixelFilter::Gaussian) return std::erfc(-4 * x / std::numbers::sqrt2) / 2;
    // The four terms of Harris (1978), integrated.
    const double waves =
        0.48829 * std::sin(pi * x) + 0.14128 * std::sin(2 * pi * x) / 2 + 0.01168 * std::sin(3 * pi * x) / 3;
    return 0.5 + x / 2 + waves / (2 * pi * 0.35875);
}

double quantile(PixelFilter filter, double share) {
    double high = filter == PixelFilter::Gaussian ? gaussian_reach : 1, low = -high;
    for (int step = 0; step < 30; ++step) {
        const double middle = (low + high) / 2;
        (weight_before(filter, middle) < share ? low : high) = middle;
    }
    return low;
}

}  // namespace

void pack_sensor(const Sensor& sensor, PackedScene& packed, Tables& tables) {
    const bool filters = sensor.filter != PixelFilter::Box;
    packed.features.sensor = filters || sensor.exposure != 1;
    packed.data.exposure = static_cast<float>(sensor.exposure);
    packed.data.filter_row = filters ? static_cast<int>(tables.camera_steps.size()) : -1;
    // The outermost steps stop short, or they would spread their weight evenly over a long, faint tail.
    const auto place = [&](int row) {
        constexpr double rows = kernel::FILTER_ROWS;
        const double share = std::clamp<double>(row, 0.1, rows - 0.1) / rows;
        return static_cast<float>(0.5 + sensor.filter_width * quantile(sensor.filter, share));
    };
    for (int row = 0; filters && row < kernel::FILTER_ROWS; ++row)
        append(tables.camera_steps, kernel::float4{place(row), place(row + 1) - place(row), 0, 0});
}

}  // namespace equilux
