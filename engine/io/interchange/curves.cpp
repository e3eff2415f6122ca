#include "engine/io/interchange/curves.hpp"

#include <algorithm>
#include <cmath>

#include "engine/io/import.hpp"

namespace equilux {

namespace {

/// Builds a Hermite spline, which can stand for any of the spans.
class Spline {
public:
    explicit Spline(const CurveKey& first) { add(first.time, first.value, 0); }

    void curve_to(double time, double value, double slope_out, double slope_in) {
        keys.values.back() = moderate(slope_out);
        add(time, value, slope_in);
    }

    void line_to(double time, double value) {
        const double slope = (value - keys.values[keys.values.size() - 2]) / (time - keys.times.back());
        curve_to(time, value, slope, slope);
    }

    /// A little early, since the time of a key that was set on a frame may round to just after it.
    void jump_to(double time, double value) {
        const double early = time - std::abs(time) * 0x1p-21;
        curve_to(early, keys.values[keys.values.size() - 2], 0, 0);
        add(early, value, 0);
        add(time, value, 0);
    }

    Keyframes keys{.interpolation = Interpolation::CubicSpline};

private:
    static float moderate(double slope) { return is_moderate(slope) ? static_cast<float>(slope) : 0; }

    void add(double time, double value, double slope_in) {
        keys.times.push_back(
            std::max(static_cast<float>(time), keys.times.empty() ? -INFINITY : keys.times.back()));
        keys.values.insert(keys.values.end(), {moderate(slope_in), moderate(value), 0});
    }
};

void add_bezier(Spline& spline, const CurveKey& from, const CurveKey& to) {
    const double span = to.time - from.time;
    const double out = std::clamp(from.out.time, 0.0, span), in = std::clamp(to.in.time, 0.0, span);
    if (std::abs(3 * out - span) + std::abs(3 * in - span) <= 1e-3 * span)
        return spline.curve_to(to.time, to.value, from.out.value / out, to.in.value / in);
    // With handles of other lengths, time does not run evenly along the curve.
    constexpr int pieces = 32;
    for (int piece = 1; piece <= pieces; ++piece) {
        const double t = static_cast<double>(piece) / pieces, s = 1 - t;
        const auto between = [&](double first, double out_step, double in_step, double last) {
            return s * s * (s * first + 3 * t * (first + out_step)) +
                   t * t * (3 * s * (last - in_step) + t * last);
        };
        spline.line_to(between(from.time, out, in, to.time),
                       between(from.value, from.out.value, to.in.value, to.value));
    }
}

}  // namespace

std::shared_ptr<const Keyframes> curve_keyframes(std::span<const CurveKey> keys) {
    const auto is_sound = [](const CurveKey& key) {
        return is_moderate(key.time) && is_moderate(key.value) && !std::isnan(key.in.time + key.out.time);
    };
    if (keys.empty() || !std::ranges::all_of(keys, is_sound) ||
        !std::ranges::is_sorted(keys, {}, &CurveKey::time))
        return nullptr;
    Spline spline(keys.front());
    for (std::size_t i = 1; i < keys.size(); ++i) {
        const CurveKey &from = keys[i - 1], &to = keys[i];
        if (from.span == CurveKey::Span::Held) spline.jump_to(to.time, to.value);
        if (from.span == CurveKey::Span::HeldFromNext)
            spline.curve_to(from.time + 1e-4 * (to.time - from.time), to.value, 0, 0);
        if (from.span == CurveKey::Span::Bezier) add_bezier(spline, from, to);
        if (from.span == CurveKey::Span::Linear || from.span == CurveKey::Span::HeldFromNext)
            spline.line_to(to.time, to.value);
    }
    return std::make_shared<const Keyframes>(std::move(spline.keys));
}

}  // namespace equilux
