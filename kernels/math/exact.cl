// The arithmetic of --exact, and of the host's build. It uses only what IEEE 754 and OpenCL both require to
// be correctly rounded: +, -, * and fma, never contracted and with denormals kept. So every device gets the
// same bits. Each function is within a few units in the last place.
//
// A CPU's fast arithmetic also has its division and square root, which are correctly rounded too. So the
// built-in device gets the same bits as an OpenCL CPU.

#if LANES == 1
#define ALSO_FOR_FLOAT(name)
#else
#define ALSO_FOR_FLOAT(name)                  \
    ANY_WIDTH float name(float value) {       \
        return FIRST_LANE(name(REAL(value))); \
    }
#endif

#if EXACT || ON_CPU
#define lesser(a, b) ((a) < (b) ? (a) : (b))
#define greater(a, b) ((a) > (b) ? (a) : (b))
#endif

#if EXACT
#define fast_div(above, below) ((above) * fast_recip(below))

/// Infinite for 0, and 0 beyond 1e37.
ANY_WIDTH real fast_recip(real value) {
    // The guess times the value lies between low = 1 / sqrt(2) and high = (1 + sqrt(2))^2 / 8. The first step
    // is the best line over that range, whose root is low + high, and the second is Newton's.
    const real guess = as_real(0x7eb504f3u - as_bits(value));
    const real close = guess * mul_add(-value, guess, REAL(1.4356602f)) * 1.940909f;
    const real result = mul_add(close, mul_add(-value, close, REAL(1.0f)), close);
    return fabs(value) > 1e37f ? REAL(0.0f) : result;
}

/// sqrt(2 / value), to 1 part in 1,000. The guess squared, times the value, lies between 3/4 and 27/32.
INLINE real rough_rsqrt(real value) {
    const real guess = as_real(0x5f200000u - (as_bits(value) >> 1));
    return guess * mul_add(-(value * guess), guess, REAL(2.3822f));
}

/// The factor that corrects a rough root or its reciprocal: the binomial series of 1 / sqrt(2 - error).
INLINE real root_correction(real rough_root, real rough_reciprocal) {
    const real error = mul_add(-rough_root, rough_reciprocal, REAL(2.0f));
    return mul_add(mul_add(error, REAL(0.06629126f), REAL(0.1767767f)), error, REAL(0.70710678f));
}

/// For a value that is positive and finite.
ANY_WIDTH real fast_rsqrt(real value) {
    const real rough = rough_rsqrt(value);
    return rough * root_correction(value * rough, rough);
}

ANY_WIDTH real fast_sqrt(real value) {
    const real rough = rough_rsqrt(value), root = value * rough;
    return value >= 0.0f ? fabs(root * root_correction(root, rough)) : REAL(NAN);
}

ALSO_FOR_FLOAT(fast_recip)
ALSO_FOR_FLOAT(fast_rsqrt)
ALSO_FOR_FLOAT(fast_sqrt)
#elif ON_CPU
#define fast_sqrt sqrt
#define fast_rsqrt(value) (1.0f / sqrt(value))
#define fast_div(above, below) ((above) / (below))
#endif

#if EXACT || ON_CPU
ANY_WIDTH real fast_exp2(real value) {
    const float rounds_to_whole = 0x1.8p23f;  // adding it leaves a rounded integer in a float's low bits
    value = value < -127.0f ? REAL(-127.0f) : value > 128.0f ? REAL(128.0f) : value;
    const real whole = value + rounds_to_whole, rest = value - (whole - rounds_to_whole);
    // Taylor series, whose terms are ln(2)^n / n!.
    real series = mul_add(rest, REAL(1.540353e-4f), REAL(1.3333558e-3f));
    series = mul_add(mul_add(series, rest, REAL(9.618129e-3f)), rest, REAL(0.05550411f));
    series = mul_add(mul_add(series, rest, REAL(0.2402265f)), rest, REAL(0.69314718f));
    return mul_add(series, rest, REAL(1.0f)) * as_real((as_bits(whole) + 127u) << 23);
}

ANY_WIDTH real fast_log2(real value) {
    const integer exponent = as_integer(as_bits(value) - as_uint(0.70710678f)) >> 23;
    const real mantissa = as_real(as_bits(value) - (as_bits(exponent) << 23));
    // The series of 2 artanh(ratio) / ln(2).
    const real ratio = fast_div(mantissa - 1.0f, mantissa + 1.0f), square = ratio * ratio;
    real series = mul_add(square, REAL(0.41219858f), REAL(0.57707802f));
    series = mul_add(mul_add(series, square, REAL(0.96179669f)), square, REAL(2.88539008f));
    const real result = mul_add(series, ratio, to_real(exponent));
    return value > 0.0f ? result : value == 0.0f ? REAL(-INFINITY) : REAL(NAN);
}

ALSO_FOR_FLOAT(fast_exp2)
ALSO_FOR_FLOAT(fast_log2)
#endif
