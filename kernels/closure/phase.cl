// How a medium spreads the light that it scatters. Each function takes the cosine from the way that the light
// was going.

#define FORWARD_BISECTIONS 16

/// With a `shape` of 0 it is Henyey and Greenstein's (1941), and with a positive one Draine's (2003), which
/// includes Rayleigh's. A negative one is Fournier and Forand's (1994): then it is minus their delta at 180
/// degrees, and `anisotropy` is their exponent.
typedef struct {
    real anisotropy, shape;
} Phase;

INLINE real fast_pow(real base, real exponent) {
    return fast_exp2(exponent * fast_log2(greater(base, REAL(1e-20f))));
}

ANY_WIDTH real henyey_greenstein_cosine(real g, real u) {
    const real t = 2.0f * u - 1.0f, below = 1.0f + g * t;
    return fast_div(2.0f * t + g * (t * t + 3.0f + g * (2.0f * t + g * (t * t - 1.0f))),
                    2.0f * below * below);
}
#if LANES > 1
ANY_WIDTH float henyey_greenstein_cosine(float g, float u) {
    return FIRST_LANE(henyey_greenstein_cosine(REAL(g), REAL(u)));
}
#endif

/// The terms of Fournier and Forand's function at `place`, the squared sine of half the angle.
typedef struct {
    real delta, power, backward;
} ForwardTerms;

INLINE ForwardTerms forward_terms(Phase phase, real place) {
    const real last = -phase.shape, last_power = fast_pow(last, phase.anisotropy), delta = last * place;
    // Both formulas are 0 / 0 where delta is 1.
    const real clear = fabs(delta - 1.0f) < 0.02f ? 1.0f + flip_sign(REAL(0.02f), delta - 1.0f) : delta;
    const ForwardTerms terms = {clear, fast_pow(clear, phase.anisotropy),
                                fast_div(1.0f - last_power, (last - 1.0f) * last_power)};
    return terms;
}

INLINE real forward_pdf(Phase phase, real cosine) {
    const real place = greater(0.5f - 0.5f * cosine, REAL(1e-8f));
    const ForwardTerms terms = forward_terms(phase, place);
    const real gap = 1.0f - terms.delta, lost = 1.0f - terms.power, slope = phase.anisotropy * gap;
    const real peak = slope - lost + fast_div(terms.delta * lost - slope, terms.delta) * -phase.shape;
    return greater(fast_div(peak, 4.0f * PI * gap * gap * terms.power) +
                       terms.backward * (3.0f * cosine * cosine - 1.0f) * (1.0f / (16.0f * PI)),
                   REAL(1e-9f));
}

/// By bisection of its cumulative distribution, in the logarithm of the angle.
INLINE real forward_cosine(Phase phase, real u) {
    real exponent = REAL(-12.0f);
    float step = 6.0f;
#pragma unroll 1
    for (int halving = 0; halving < FORWARD_BISECTIONS; ++halving, step *= 0.5f) {
        const real place = fast_exp2(exponent);
        const ForwardTerms terms = forward_terms(phase, place);
        const real within = fast_div(1.0f - terms.power * terms.delta - (1.0f - terms.power) * place,
                                     (1.0f - terms.delta) * terms.power) +
                            0.5f * terms.backward * (1.0f - 2.0f * place) * place * (1.0f - place);
        exponent += within < u ? REAL(step) : REAL(-step);
    }
    return 1.0f - 2.0f * fast_exp2(exponent);
}

INLINE mask is_forward_peaked(Phase phase) {
    return HAS_VOLUMES ? phase.shape < 0.0f : INTEGER(0);
}

INLINE real phase_pdf(Phase phase, real cosine) {
    const real g = phase.anisotropy, falloff = fast_rsqrt(1.0f + g * g - 2.0f * g * cosine);
    const real pdf = (1.0f - g * g) * (0.25f / PI) * falloff * falloff * falloff;
    return ANY(is_forward_peaked(phase)) ? (is_forward_peaked(phase) ? forward_pdf(phase, cosine) : pdf)
                                         : pdf;
}

/// Its value over its pdf. Draine's is sampled as Henyey and Greenstein's, which it is at most 3 times.
INLINE real phase_weight(Phase phase, real cosine) {
    const real g = phase.anisotropy, alpha = greater(phase.shape, REAL(0.0f));
    return fast_div(1.0f + alpha * cosine * cosine, 1.0f + alpha * (1.0f + 2.0f * g * g) * (1.0f / 3.0f));
}

INLINE real phase_cosine(Phase phase, real u) {
    const real cosine = henyey_greenstein_cosine(phase.anisotropy, u);
    return ANY(is_forward_peaked(phase)) ? (is_forward_peaked(phase) ? forward_cosine(phase, u) : cosine)
                                         : cosine;
}
