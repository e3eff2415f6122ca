// The interpolations of appendix C of glTF 2.0.

#include "engine/scene/animation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace equilux {

namespace {

/// The weights of two quaternions in their spherical interpolation (Shoemake 1985).
std::array<double, 2> slerp_weights(std::span<const float> from, std::span<const float> to, double part) {
    const auto dot = [](std::span<const float> a, std::span<const float> b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{}, std::multiplies<double>{});
    };
    const double from_size = std::sqrt(dot(from, from)), to_size = std::sqrt(dot(to, to));
    const double cosine = dot(from, to) / (from_size * to_size), side = cosine < 0 ? -1 : 1;
    if (!(std::abs(cosine) < 1 - 1e-9)) return {1 - part, side * part};
    const double angle = std::acos(std::abs(cosine));
    return {std::sin(angle * (1 - part)) / (std::sin(angle) * from_size),
            side * std::sin(angle * part) / (std::sin(angle) * to_size)};
}

}  // namespace

void Keyframes::value_at(double time, std::span<double> numbers) const {
    const bool is_spline = interpolation == Interpolation::CubicSpline;
    const auto element = [&](std::size_t key, std::size_t part = 1) {
        return std::span(values).subspan((is_spline ? 3 * key + part : key) * width, width);
    };
    // A key that was meant for this very frame may have been rounded to just after it.
    const double slack = interpolation == Interpolation::Step ? std::abs(time) * 0x1p-22 : 0;
    const std::size_t next = std::ranges::upper_bound(times, time + slack) - times.begin();
    const std::size_t key = std::max<std::size_t>(next, 1) - 1;
    const std::span<const float> from = element(key);
    if (next == 0 || next == times.size() || interpolation == Interpolation::Step) {
        std::ranges::copy(from, numbers.begin());
        return;
    }
    const std::span<const float> to = element(next);
    const double span = double{times[next]} - times[key], t = (time - times[key]) / span;
    std::array weights{1 - t, t};
    if (is_spline) {
        weights = {1 - t * t * (3 - 2 * t), t * t * (3 - 2 * t)};
    } else if (is_rotation) {
        weights = slerp_weights(from, to, t);
    }
    for (std::size_t i = 0; i < width; ++i) {
        // A value that is held must not tremble, or it would be packed again for every frame.
        double value = from[i] == to[i] && !is_rotation ? from[i] : weights[0] * from[i] + weights[1] * to[i];
        if (is_rotation && std::ranges::equal(from, to)) value = from[i];
        if (is_spline) value += span * t * (1 - t) * ((1 - t) * element(key, 2)[i] - t * element(next, 0)[i]);
        numbers[i] = value;
    }
}

double Animation::duration() const {
    double last = 0;
    for (const Track& track : tracks) {
        for (const TrackInput& input : track.inputs) last = std::max<double>(last, input.keys->times.back());
    }
    return last;
}

void Animation::apply(Model& model, double time) const {
    std::vector<double> numbers;
    for (const Track& track : tracks) {
        numbers = track.numbers;
        for (const auto& [keys, first] : track.inputs)
            keys->value_at(time, std::span(numbers).subspan(first));
        apply_track(track, numbers, model);
    }
}

}  // namespace equilux
