// The arithmetic that nodes share. With --exact, it gives the same bits on every device.

/// Rounded as a true division is, so that a pattern's edges fall where they should. 0 if `below` is.
INLINE float quotient(float above, float below) {
    const float inverse = fast_div(1.0f, below), rough = above * inverse;
    return below == 0.0f ? 0.0f : fma(fma(-rough, below, above), inverse, rough);
}

INLINE float luminance(float4 colour) {
    return dot_xyz(colour, make_float4(0.2126729f, 0.7151522f, 0.072175f, 0.0f));
}

INLINE float mean_xyz(float4 vector) {
    return (vector.x + vector.y + vector.z) * (1.0f / 3.0f);
}

INLINE float4 make_xyz(float x, float y, float z) {
    return make_float4(x, y, z, 0.0f);
}

/// `high` wins if the two are crossed, and a NaN counts as `low`.
INLINE float held_between(float value, float low, float high) {
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

/// What a node gives in place of a result that has overflowed.
INLINE float bounded(float value) {
    return fabs(value) <= FAR ? value : value > 0.0f ? FAR : value < 0.0f ? -FAR : 0.0f;
}

INLINE float4 bounded_xyz(float4 a) {
    return make_xyz(bounded(a.x), bounded(a.y), bounded(a.z));
}

INLINE float4 saturated_xyz(float4 a) {
    return make_xyz(saturated(a.x), saturated(a.y), saturated(a.z));
}

INLINE float4 positive_xyz(float4 a) {
    return make_xyz(held_between(a.x, 0.0f, FAR), held_between(a.y, 0.0f, FAR), held_between(a.z, 0.0f, FAR));
}

OUT_OF_LINE float4 quotient_xyz(float4 above, float4 below) {
    return make_xyz(quotient(above.x, below.x), quotient(above.y, below.y), quotient(above.z, below.z));
}

INLINE float4 floor_xyzw(float4 a) {
    return make_float4(floor(a.x), floor(a.y), floor(a.z), floor(a.w));
}

INLINE float dot_xyzw(float4 a, float4 b) {
    const float4 products = a * b;
    return (products.x + products.y) + (products.z + products.w);
}

INLINE float blend(float start, float end, float share) {
    return mul_add(end - start, share, start);
}

INLINE float4 blend_xyzw(float4 start, float4 end, float share) {
    return mul_add(end - start, FLOAT4(share), start);
}

/// From 0 to 1, with no slope at either end.
INLINE float smooth_step(float value) {
    const float t = saturated(value);
    return t * t * (3.0f - 2.0f * t);
}

/// With no curvature there either (Perlin 2002). The value must lie between 0 and 1.
INLINE float smoother_step(float t) {
    return t * t * t * (t * (t * 6.0f - 15.0f) + 10.0f);
}

INLINE float fraction_of(float value) {
    return value - floor(value);
}

INLINE float truncated(float value) {
    return value < 0.0f ? -floor(-value) : floor(value);
}

/// The floor of any value, held within the range of an int.
INLINE int whole_below(float value) {
    return (int)held_between(floor(value), -0x1p30f, 0x1p30f);
}

/// C's fmod, or 0 if `below` is.
OUT_OF_LINE float remainder_of(float above, float below) {
    const float size = fabs(below);
    float rest = fabs(above);
    // Each pass is exact, and takes away as many bits as a float has.
    for (int pass = 0; pass < 10 && fabs(rest) >= size; ++pass)
        rest = fma(-truncated(quotient(rest, size)), size, rest);
    if (!(fabs(rest) < size)) return 0.0f;
    if (rest < 0.0f) rest += size;
    return above < 0.0f ? -rest : rest;
}

/// Exact for a perfect square, and 0 for a negative value.
OUT_OF_LINE float square_root(float value) {
    const float rough = safe_sqrt(value);
    return rough > 0.0f ? fma(fma(-rough, rough, value), fast_div(0.5f, rough), rough) : 0.0f;
}

INLINE float length_xyz(float4 a) {
    return square_root(dot_xyz(a, a));
}

INLINE float exponential(float value) {
    return fast_exp2(value * 1.44269504f);
}

/// 0 where there is no real answer. Small whole powers are multiplied out, so that 10 squared is 100.
OUT_OF_LINE float raised_to(float base, float exponent) {
    if (base == 0.0f && exponent < 0.0f) return FAR;
    const bool is_whole = exponent == floor(exponent);
    if (is_whole && fabs(exponent) < 16.0f) {
        float product = 1.0f;
        for (int rest = (int)fabs(exponent); rest != 0; rest >>= 1, base *= base)
            if (rest & 1) product *= base;
        return exponent < 0.0f ? quotient(1.0f, product) : product;
    }
    if (base == 0.0f || (base < 0.0f && !is_whole)) return 0.0f;
    const float size = fast_exp2(exponent * fast_log2(fabs(base)));
    return base < 0.0f && fraction_of(0.5f * exponent) != 0.0f ? -size : size;
}

/// The cosine and sine of any angle in radians, as x and y.
OUT_OF_LINE float4 circle_point(float angle) {
    // 2 pi is taken away in two parts, of which the second is what a float lacks (Cody and Waite 1980).
    const float laps = floor(angle * (0.5f / PI) + 0.5f);
    const float turn = fma(laps, 1.7484555e-7f, fma(laps, -2.0f * PI, angle)) * (0.5f / PI);
    float sine, cosine;
    sine_and_cosine(bounded(turn - floor(turn + 0.5f)), &sine, &cosine);
    return make_xyz(cosine, sine, 0.0f);
}

/// C's atan2.
OUT_OF_LINE float angle_of(float y, float x) {
    return 2.0f * PI * atan2_turns(y, x);
}

/// The cosine for a sine, or the sine for a cosine.
INLINE float other_leg(float leg) {
    return safe_sqrt((1.0f - leg) * (1.0f + leg));
}
