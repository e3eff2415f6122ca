// A lobe is the spread of directions in which light leaves a vertex. Each is symmetric about an axis and
// is sampled exactly, so its density is also its value.

#define ANISOTROPY (-0.5f)

typedef struct {
    Vector axis;
    mask sharp;      // exactly along the axis
    mask glossy;     // sin(angle) = U^exponent
    mask in_medium;  // Henyey-Greenstein; with none of the three, cosine-distributed
    real exponent;
} Lobe;

typedef struct {
    real cosine;
    real sine_squared;  // kept apart, since a narrow lobe's cosine rounds to 1
} Angle;

INLINE mask is_diffuse(Lobe lobe) {
    return !lobe.sharp && !lobe.glossy;
}

/// As its exponent nears 0 a glossy lobe becomes a ring, too thin for a sampled light to fall on.
INLINE mask has_density(Lobe lobe) {
    return !lobe.sharp && !(lobe.glossy && lobe.exponent < 0.01f);
}

INLINE real fast_pow(real base, real exponent) {
    return fast_exp2(exponent * fast_log2(greater(base, REAL(1e-20f))));
}

/// Per unit of solid angle.
INLINE real lobe_pdf(Lobe lobe, Vector direction) {
    const real cosine = dot3(lobe.axis, direction);
    real pdf = greater(cosine, REAL(0.0f)) * (1.0f / PI);
    if (HAS_GLOSSY && ANY(lobe.glossy)) {
        const Vector aside = along(direction, lobe.axis, -cosine);
        const real spread = fast_div(REAL(0.5f), lobe.exponent);
        pdf = lobe.glossy ? pdf * spread * fast_pow(dot3(aside, aside), spread - 1.0f) : pdf;
    }
    if (HAS_MEDIA) {
        const real falloff = fast_rsqrt(1.0f + ANISOTROPY * ANISOTROPY - 2.0f * ANISOTROPY * cosine);
        const real phase = (1.0f - ANISOTROPY * ANISOTROPY) / (4.0f * PI) * falloff * falloff * falloff;
        pdf = lobe.in_medium ? phase : pdf;
    }
    return pdf;
}

INLINE Angle sample_lobe(Lobe lobe, real u) {
    Angle angle;
    angle.sine_squared = u;
    if (HAS_GLOSSY && ANY(lobe.glossy)) {
        angle.sine_squared = lobe.glossy ? fast_pow(u, 2.0f * lobe.exponent) : u;
    }
    angle.cosine = safe_sqrt(1.0f - angle.sine_squared);
    if (HAS_MEDIA) {
        const real term =
            fast_div(REAL(1.0f - ANISOTROPY * ANISOTROPY), 1.0f - ANISOTROPY + 2.0f * ANISOTROPY * u);
        const real cosine = (1.0f + ANISOTROPY * ANISOTROPY - term * term) * (0.5f / ANISOTROPY);
        angle.cosine = lobe.in_medium ? cosine : angle.cosine;
        angle.sine_squared = lobe.in_medium ? 1.0f - cosine * cosine : angle.sine_squared;
    }
    return angle;
}

/// 1 - cos(angle), from the squared sine of an acute angle, without cancellation.
INLINE real cone_depth(real sine_squared) {
    return fast_div(sine_squared, 1.0f + safe_sqrt(1.0f - sine_squared));
}

/// Uniform in a cone, whose solid angle is 2 pi depth.
INLINE Angle sample_cone(real depth, real u) {
    const real drop = depth * u;
    const Angle angle = {1.0f - drop, drop * (2.0f - drop)};
    return angle;
}

INLINE Vector direction_at(Vector axis, Angle angle, real turn) {
    return around(axis, angle.cosine, safe_sqrt(angle.sine_squared), turn);
}
