// The nodes that work on numbers.

// clang-format off
#define MATH_OPERATIONS                                                                                     \
    MATH_ADD, MATH_SUBTRACT, MATH_MULTIPLY, MATH_DIVIDE, MATH_MULTIPLY_ADD, MATH_POWER, MATH_LOGARITHM,     \
    MATH_SQRT, MATH_INVERSE_SQRT, MATH_ABSOLUTE, MATH_EXPONENT, MATH_MINIMUM, MATH_MAXIMUM, MATH_LESS_THAN, \
    MATH_GREATER_THAN, MATH_SIGN, MATH_COMPARE, MATH_SMOOTH_MIN, MATH_SMOOTH_MAX, MATH_ROUND, MATH_FLOOR,   \
    MATH_CEIL, MATH_TRUNC, MATH_FRACT, MATH_MODULO, MATH_FLOORED_MODULO, MATH_WRAP, MATH_SNAP,              \
    MATH_PINGPONG, MATH_SINE, MATH_COSINE, MATH_TANGENT, MATH_ARCSINE, MATH_ARCCOSINE, MATH_ARCTANGENT,     \
    MATH_ARCTAN2, MATH_SINH, MATH_COSH, MATH_TANH, MATH_RADIANS, MATH_DEGREES
// clang-format on
enum { MATH_OPERATIONS };

/// Quilez's cubic one, which rounds the corner where the two are within `reach` of each other.
INLINE float smooth_minimum(float a, float b, float reach) {
    const float overlap = quotient(greater(reach - fabs(a - b), 0.0f), reach);
    return lesser(a, b) - overlap * overlap * overlap * reach * (1.0f / 6.0f);
}

INLINE float hyperbolic(int operation, float value) {
    const float size = lesser(fabs(value), 80.0f), rising = exponential(size);
    const float cosine = 0.5f * rising + fast_div(0.5f, rising), square = size * size;
    // Near 0 the difference would lose its digits, so a Taylor series takes over.
    const float sine =
        size < 0.25f ? size + size * square * (1.0f / 6.0f + square * (1.0f / 120.0f)) : rising - cosine;
    if (operation == MATH_COSH) return cosine;
    const float result = operation == MATH_SINH ? sine : quotient(sine, cosine);
    return value < 0.0f ? -result : result;
}

INLINE float unbounded_math(int operation, float a, float b, float c) {
    // clang-format off
    switch (operation) {
        case MATH_ADD: return a + b;
        case MATH_SUBTRACT: return a - b;
        case MATH_MULTIPLY: return a * b;
        case MATH_DIVIDE: return quotient(a, b);
        case MATH_MULTIPLY_ADD: return a * b + c;
        case MATH_POWER: return raised_to(a, b);
        case MATH_LOGARITHM: return a > 0.0f && b > 0.0f ? quotient(fast_log2(a), fast_log2(b)) : 0.0f;
        case MATH_SQRT: return square_root(a);
        case MATH_INVERSE_SQRT: return quotient(1.0f, square_root(a));
        case MATH_ABSOLUTE: return fabs(a);
        case MATH_EXPONENT: return exponential(a);
        case MATH_MINIMUM: return lesser(a, b);
        case MATH_MAXIMUM: return greater(a, b);
        case MATH_LESS_THAN: return a < b ? 1.0f : 0.0f;
        case MATH_GREATER_THAN: return a > b ? 1.0f : 0.0f;
        case MATH_SIGN: return a > 0.0f ? 1.0f : a < 0.0f ? -1.0f : 0.0f;
        case MATH_COMPARE: return fabs(a - b) <= greater(c, 0x1p-23f) ? 1.0f : 0.0f;
        case MATH_SMOOTH_MIN: return smooth_minimum(a, b, c);
        case MATH_SMOOTH_MAX: return -smooth_minimum(-a, -b, c);
        case MATH_ROUND: return floor(a + 0.5f);
        case MATH_FLOOR: return floor(a);
        case MATH_CEIL: return -floor(-a);
        case MATH_TRUNC: return truncated(a);
        case MATH_FRACT: return fraction_of(a);
        case MATH_MODULO: return remainder_of(a, b);
        case MATH_FLOORED_MODULO: return b == 0.0f ? 0.0f : a - floor(quotient(a, b)) * b;
        case MATH_WRAP: return b == c ? c : a - floor(quotient(a - c, b - c)) * (b - c);
        case MATH_SNAP: return floor(quotient(a, b)) * b;
        case MATH_PINGPONG: return fabs(fraction_of(quotient(a - b, 2.0f * b)) * 2.0f * b - b);
        case MATH_SINE: return circle_point(a).y;
        case MATH_COSINE: return circle_point(a).x;
        case MATH_TANGENT: {
            const float4 point = circle_point(a);
            // No float is a right angle, so the cosine is 0 only by rounding.
            return fast_div(point.y, point.x == 0.0f ? -0x1p-24f : point.x);
        }
        case MATH_ARCSINE: return angle_of(a, other_leg(a));
        case MATH_ARCCOSINE: return angle_of(other_leg(a), a);
        case MATH_ARCTANGENT: return angle_of(a, 1.0f);
        case MATH_ARCTAN2: return angle_of(a, b);
        case MATH_RADIANS: return a * (PI / 180.0f);
        case MATH_DEGREES: return a * (180.0f / PI);
        default: return hyperbolic(operation, a);
    }
    // clang-format on
}

OUT_OF_LINE float math_result(int operation, float a, float b, float c) {
    return bounded(unbounded_math(operation, a, b, c));
}

// clang-format off
#define Math_SOCKETS(MODE, IN, OUT)                                         \
    MODE(operation, MATH_ADD, MATH_OPERATIONS) MODE(use_clamp, OFF, SWITCH) \
    IN(Number, value, 0.5) IN(Number, value2, 0.5) IN(Number, value3, 0.5) OUT(Number, value)
// clang-format on
DECLARE_NODE(Math)
INLINE void run_math(MathNode in, MathOutputs* out) {
    const float result = math_result(in.operation, in.value, in.value2, in.value3);
    out->value = in.use_clamp ? saturated(result) : result;
}

// clang-format off
#define MixNumber_SOCKETS(MODE, IN, OUT)                   \
    MODE(clamp_factor, ON, SWITCH) IN(Number, factor, 0.5) \
    IN(Number, a, 0) IN(Number, b, 0) OUT(Number, result)
// clang-format on
DECLARE_NODE(MixNumber)
INLINE void run_mix_number(MixNumberNode in, MixNumberOutputs* out) {
    const float share = in.clamp_factor ? saturated(in.factor) : in.factor;
    out->result = bounded(in.a * (1.0f - share) + in.b * share);
}

INLINE float held_in_range(float value, float one_end, float other_end) {
    return held_between(value, lesser(one_end, other_end), greater(one_end, other_end));
}

#define CLAMP_TYPES CLAMP_MINMAX, CLAMP_RANGE
enum { CLAMP_TYPES };
// clang-format off
#define Clamp_SOCKETS(MODE, IN, OUT)            \
    MODE(clamp_type, CLAMP_MINMAX, CLAMP_TYPES) \
    IN(Number, value, 1) IN(Number, min_, 0) IN(Number, max_, 1) OUT(Number, result)
// clang-format on
DECLARE_NODE(Clamp)
INLINE void run_clamp(ClampNode in, ClampOutputs* out) {
    out->result = in.clamp_type == CLAMP_RANGE ? held_in_range(in.value, in.min_, in.max_)
                                               : held_between(in.value, in.min_, in.max_);
}

#define RANGE_CURVES RANGE_LINEAR, RANGE_STEPPED, RANGE_SMOOTHSTEP, RANGE_SMOOTHERSTEP
enum { RANGE_CURVES };

OUT_OF_LINE float eased_share(int curve, float share, float steps) {
    if (curve == RANGE_STEPPED) return steps > 0.0f ? quotient(floor(share * (steps + 1.0f)), steps) : 0.0f;
    if (curve == RANGE_SMOOTHSTEP) return smooth_step(share);
    return curve == RANGE_SMOOTHERSTEP ? smoother_step(saturated(share)) : share;
}

// clang-format off
#define MapRange_SOCKETS(MODE, IN, OUT)                                                           \
    MODE(interpolation_type, RANGE_LINEAR, RANGE_CURVES) MODE(clamp_, ON, SWITCH)                 \
    IN(Number, value, 1) IN(Number, from_min, 0) IN(Number, from_max, 1) IN(Number, to_min, 0)    \
    IN(Number, to_max, 1) IN(Number, steps, 4) OUT(Number, result)
// clang-format on
DECLARE_NODE(MapRange)
INLINE void run_map_range(MapRangeNode in, MapRangeOutputs* out) {
    const float width = in.from_max - in.from_min;
    const float share = eased_share(in.interpolation_type, quotient(in.value - in.from_min, width), in.steps);
    const float result = width == 0.0f ? 0.0f : bounded(blend(in.to_min, in.to_max, share));
    out->result = in.clamp_ ? held_in_range(result, in.to_min, in.to_max) : result;
}

#define MATH_NODES(NODE) \
    NODE(math, Math) NODE(mix_number, MixNumber) NODE(clamp, Clamp) NODE(map_range, MapRange)
