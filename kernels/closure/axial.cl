// The closures that are symmetric about an axis and sampled exactly, so that their weight is the same in
// every direction: Lambert's, a delta, OCLToys' glossy lobe, and the phase function of Henyey and Greenstein
// (1941).

#define NARROWEST_GLOSSY 0.01f  // a smaller exponent makes a ring, too thin for a light's sample to fall on

typedef struct {
    Vector axis;
    Vector weight;
    mask is_sharp, is_glossy, is_phase;  // with none of the three, it is Lambert's
    real exponent;    // the sine of a glossy lobe's angle is a uniform number to this power
    real anisotropy;  // of a phase function; not 0
    mask transmits;   // its axis is on the far side of the surface
    real index;       // beyond the surface over that before it, if it refracts; otherwise 0
} AxialClosure;

INLINE mask is_wide(AxialClosure closure) {
    return !closure.is_sharp && !closure.is_glossy;
}

INLINE mask is_delta(AxialClosure closure) {
    return closure.is_sharp || (closure.is_glossy && closure.exponent < NARROWEST_GLOSSY);
}

INLINE real diffuse_pdf(real cosine) {
    return greater(cosine, REAL(0.0f)) * (1.0f / PI);
}

INLINE Angle diffuse_sample(real u) {
    const Angle angle = {safe_sqrt(1.0f - u), u};
    return angle;
}

INLINE real fast_pow(real base, real exponent) {
    return fast_exp2(exponent * fast_log2(greater(base, REAL(1e-20f))));
}

INLINE real axial_pdf(AxialClosure closure, Vector direction) {
    const real cosine = dot3(closure.axis, direction);
    real pdf = diffuse_pdf(cosine);
    if (HAS_GLOSSY && ANY(closure.is_glossy)) {
        const Vector aside = along(direction, closure.axis, -cosine);
        const real spread = fast_div(REAL(0.5f), closure.exponent);
        pdf = closure.is_glossy ? pdf * (spread * fast_pow(dot3(aside, aside), spread - 1.0f)) : pdf;
    }
    if (!HAS_MEDIA) return pdf;
    const real g = closure.anisotropy, falloff = fast_rsqrt(1.0f + g * g - 2.0f * g * cosine);
    return closure.is_phase ? (1.0f - g * g) * (0.25f / PI) * falloff * falloff * falloff : pdf;
}

INLINE Angle axial_angle(AxialClosure closure, real u) {
    real sine_squared = u;
    if (HAS_GLOSSY && ANY(closure.is_glossy))
        sine_squared = closure.is_glossy ? fast_pow(u, 2.0f * closure.exponent) : u;
    Angle angle = diffuse_sample(sine_squared);
    if (!HAS_MEDIA) return angle;
    const real g = closure.anisotropy, term = fast_div(1.0f - g * g, 1.0f - g + 2.0f * g * u);
    const real cosine = fast_div(1.0f + g * g - term * term, 2.0f * g);
    angle.cosine = closure.is_phase ? cosine : angle.cosine;
    angle.sine_squared = closure.is_phase ? 1.0f - cosine * cosine : angle.sine_squared;
    return angle;
}
