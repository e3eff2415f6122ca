// The closures that are symmetric about an axis: Lambert's, a delta, OCLToys' glossy lobe, and a medium's
// phase function.

#define NARROWEST_GLOSSY 0.01f  // a smaller exponent makes a ring, too thin for a light's sample to fall on

typedef struct {
    Vector axis;
    Vector weight;
    mask is_sharp, is_glossy, is_phase;  // with none of the three, it is Lambert's
    real exponent;  // the sine of a glossy lobe's angle is a uniform number to this power
    Phase phase;
    mask transmits;  // its axis is on the far side of the surface
    real index;      // beyond the surface over that before it, if it refracts; otherwise 0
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

INLINE real axial_pdf(AxialClosure closure, Vector direction) {
    const real cosine = dot3(closure.axis, direction);
    real pdf = diffuse_pdf(cosine);
    if (HAS_GLOSSY && ANY(closure.is_glossy)) {
        const Vector aside = along(direction, closure.axis, -cosine);
        const real spread = fast_div(REAL(0.5f), closure.exponent);
        pdf = closure.is_glossy ? pdf * (spread * fast_pow(dot3(aside, aside), spread - 1.0f)) : pdf;
    }
    if (!HAS_PHASE) return pdf;
    return closure.is_phase ? phase_pdf(closure.phase, cosine) : pdf;
}

/// Its value over its pdf.
INLINE Vector axial_weight(AxialClosure closure, Vector direction) {
    return HAS_VOLUMES ? scaled(closure.weight, phase_weight(closure.phase, dot3(closure.axis, direction)))
                       : closure.weight;
}

INLINE Angle axial_angle(AxialClosure closure, real u) {
    real sine_squared = u;
    if (HAS_GLOSSY && ANY(closure.is_glossy))
        sine_squared = closure.is_glossy ? fast_pow(u, 2.0f * closure.exponent) : u;
    Angle angle = diffuse_sample(sine_squared);
    if (!HAS_PHASE) return angle;
    const real cosine = phase_cosine(closure.phase, u);
    angle.cosine = closure.is_phase ? cosine : angle.cosine;
    angle.sine_squared = closure.is_phase ? 1.0f - cosine * cosine : angle.sine_squared;
    return angle;
}
