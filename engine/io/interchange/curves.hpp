#pragma once

#include <span>

#include "engine/scene/animation.hpp"

namespace equilux {

/// A key of an FBX or COLLADA curve, in which each span has an interpolation of its own.
struct CurveKey {
    enum class Span { Held, HeldFromNext, Linear, Bezier };
    /// A Bezier span's control point, as its distance from the key: forwards going out, and backwards coming
    /// in.
    struct Handle {
        double time = 0, value = 0;
    };

    double time = 0, value = 0;
    Span span = Span::Linear;  ///< To the next key.
    Handle in, out;
};

/// Null unless there are keys, all of them finite and in order.
std::shared_ptr<const Keyframes> curve_keyframes(std::span<const CurveKey> keys);

}  // namespace equilux
