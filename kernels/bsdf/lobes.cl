// The lobes of .scn materials and media. Each is symmetric about an axis and is sampled exactly, so one
// routine turns them all into directions, and their weight is the same in every direction.

typedef struct {
    Vector axis;
    mask sharp;  // exactly along the axis
    mask glossy;
    mask in_medium;  // with none of the three, it is diffuse
    real exponent;
} Lobe;

INLINE mask is_diffuse(Lobe lobe) {
    return !lobe.sharp && !lobe.glossy;
}

INLINE mask is_delta(Lobe lobe) {
    return lobe.sharp || (lobe.glossy && lobe.exponent < NARROWEST_GLOSSY);
}

INLINE real lobe_pdf(Lobe lobe, Vector direction) {
    const real cosine = dot3(lobe.axis, direction);
    real pdf = diffuse_pdf(cosine);
    if (HAS_GLOSSY && ANY(lobe.glossy)) {
        const Vector aside = along(direction, lobe.axis, -cosine);
        pdf = lobe.glossy ? pdf * glossy_relative_pdf(lobe.exponent, dot3(aside, aside)) : pdf;
    }
    return HAS_MEDIA ? (lobe.in_medium ? phase_pdf(cosine) : pdf) : pdf;
}

INLINE Angle sample_lobe(Lobe lobe, real u) {
    real sine_squared = u;
    if (HAS_GLOSSY && ANY(lobe.glossy))
        sine_squared = lobe.glossy ? glossy_sample_sine_squared(lobe.exponent, u) : u;
    Angle angle = diffuse_sample(sine_squared);
    if (HAS_MEDIA) {
        const real cosine = phase_sample_cosine(u);
        angle.cosine = lobe.in_medium ? cosine : angle.cosine;
        angle.sine_squared = lobe.in_medium ? 1.0f - cosine * cosine : angle.sine_squared;
    }
    return angle;
}
