// Three-component vectors and directions, one per lane.

#define PI 3.14159265f
#define FAR 1e30f

typedef struct {
    real x, y, z;
} Vector;

INLINE Vector triple(real x, real y, real z) {
    const Vector result = {x, y, z};
    return result;
}

INLINE Vector splat(float4 row) {
    return triple(REAL(row.x), REAL(row.y), REAL(row.z));
}

INLINE Vector grey(float level) {
    return triple(REAL(level), REAL(level), REAL(level));
}

INLINE Vector xyz(real4 rows) {
    return triple(rows.x, rows.y, rows.z);
}

INLINE Vector minus(Vector a, Vector b) {
    return triple(a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE Vector times(Vector a, Vector b) {
    return triple(a.x * b.x, a.y * b.y, a.z * b.z);
}

INLINE Vector scaled(Vector a, real factor) {
    return triple(a.x * factor, a.y * factor, a.z * factor);
}

INLINE Vector negated(Vector a) {
    return triple(-a.x, -a.y, -a.z);
}

/// start + step * distance
INLINE Vector along(Vector start, Vector step, real distance) {
    return triple(mul_add(step.x, distance, start.x), mul_add(step.y, distance, start.y),
                  mul_add(step.z, distance, start.z));
}

INLINE real dot3_plus(Vector a, Vector b, real start) {
    return mul_add(a.z, b.z, mul_add(a.y, b.y, mul_add(a.x, b.x, start)));
}

INLINE real dot3(Vector a, Vector b) {
    return mul_add(a.z, b.z, mul_add(a.y, b.y, a.x * b.x));
}

INLINE Vector normalised(Vector a) {
    return scaled(a, fast_rsqrt(dot3(a, a)));
}

INLINE Vector choose(mask condition, Vector a, Vector b) {
    return triple(condition ? a.x : b.x, condition ? a.y : b.y, condition ? a.z : b.z);
}

INLINE real between_reals(real start, real end, real fraction) {
    return mul_add(end - start, fraction, start);
}

INLINE Vector mixed(Vector start, Vector end, real fraction) {
    return along(start, minus(end, start), fraction);
}

/// With its part along the unit vector `normal` reversed.
INLINE Vector mirrored_in(Vector a, Vector normal) {
    return along(a, normal, -2.0f * dot3(a, normal));
}

INLINE real clamped_unit(real value) {
    const real positive = greater(value, REAL(0.0f));
    return lesser(positive, REAL(1.0f));
}

INLINE Vector clamped_colour(Vector a) {
    return triple(clamped_unit(a.x), clamped_unit(a.y), clamped_unit(a.z));
}

INLINE real average(Vector a) {
    return (a.x + a.y + a.z) * (1.0f / 3.0f);
}

INLINE real largest(Vector a) {
    const real partial = greater(a.x, a.y);
    return greater(partial, a.z);
}

/// value, negated where `sign` is negative
ANY_WIDTH real flip_sign(real value, real sign) {
    // Devices differ in the sign that they give a NaN.
    if (EXACT) return sign < 0.0f ? -value : value;
    return as_real(as_bits(value) ^ (as_bits(sign) & 0x80000000u));
}

ANY_WIDTH real safe_sqrt(real value) {
#if EXACT
    const real rough = rough_rsqrt(value), root = value * rough;
    return value > 0.0f ? fabs(root * root_correction(root, rough)) : REAL(0.0f);
#else
    return fast_sqrt(greater(value, REAL(0.0f)));
#endif
}

/// a x^3 + b x^2 + c x + d
INLINE real cubic(real x, real a, float b, float c, float d) {
    return mul_add(mul_add(mul_add(a, x, REAL(b)), x, REAL(c)), x, REAL(d));
}

/// For a turn in [-1/2, 1/2].
ANY_WIDTH void sine_and_cosine(real turn, real* sine, real* cosine) {
#if ON_CPU || EXACT
    // Taylor series of half the angle: a CPU's library spends most of its time reducing the range.
    const real angle = PI * turn, square = angle * angle;
    const real odd = cubic(square, REAL(-2.50521e-8f), 2.755732e-6f, -1.984127e-4f, 8.333333e-3f);
    const real even = cubic(square, REAL(2.08768e-9f), -2.755732e-7f, 2.480159e-5f, -1.388889e-3f);
    const real half_sine = mul_add(mul_add(odd, square, REAL(-0.16666667f)), square, REAL(1.0f)) * angle;
    const real half_cosine = cubic(square, even, 0.04166667f, -0.5f, 1.0f);
    *sine = 2.0f * half_sine * half_cosine;
    *cosine = mul_add(half_cosine, half_cosine, -(half_sine * half_sine));
#else
    *sine = native_sin(2.0f * PI * turn);
    *cosine = native_cos(2.0f * PI * turn);
#endif
}

/// atan2(y, x), in turns. The polynomial is Abramowitz and Stegun's 4.4.49.
ANY_WIDTH real atan2_turns(real y, real x) {
    const real slope = fast_div(lesser(fabs(x), fabs(y)), greater(fabs(x), fabs(y)) + 1e-30f),
               square = slope * slope;
    const real tail = cubic(square, REAL(0.0028662257f), -0.0161657367f, 0.0429096138f, -0.07528964f);
    const real head = cubic(square, tail, 0.1065626393f, -0.1420889944f, 0.1999355085f);
    const real eighth =
        mul_add(mul_add(head, square, REAL(-0.3333314528f)), square, REAL(1.0f)) * slope * (0.5f / PI);
    const real quarter = fabs(y) > fabs(x) ? 0.25f - eighth : eighth;
    return flip_sign(x < 0.0f ? 0.5f - quarter : quarter, y);
}

ALSO_FOR_FLOAT(safe_sqrt)
#if LANES > 1
ANY_WIDTH float flip_sign(float value, float sign) {
    return FIRST_LANE(flip_sign(REAL(value), REAL(sign)));
}

ANY_WIDTH float atan2_turns(float y, float x) {
    return FIRST_LANE(atan2_turns(REAL(y), REAL(x)));
}

ANY_WIDTH void sine_and_cosine(float turn, float* sine, float* cosine) {
    real sines, cosines;
    sine_and_cosine(REAL(turn), &sines, &cosines);
    *sine = FIRST_LANE(sines);
    *cosine = FIRST_LANE(cosines);
}
#endif

/// The direction at a given angle from the unit vector `axis`, turned around it.
INLINE Vector around(Vector axis, real cosine, real sine, real turn) {
    real x, y;
    sine_and_cosine(turn, &y, &x);
    x *= sine;
    y *= sine;
    // Reflects (x, y, -+cosine) in the plane that swaps the z axis with `axis`, which needs no basis.
    // A wall's normal has a z of 0 but for rounding, which must not decide the pole.
    const real pole = flip_sign(REAL(1.0f), HAS_TRIANGLES ? axis.z + 0.003f : axis.z);
    const real side = mul_add(axis.x, x, axis.y * y);
    const real slide = cosine - fast_div(side, mul_add(pole, axis.z, REAL(1.0f)));
    return triple(mul_add(axis.x, slide, x), mul_add(axis.y, slide, y),
                  mul_add(axis.z, cosine, -(pole * side)));
}
