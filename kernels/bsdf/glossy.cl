// OCLToys' glossy lobe, about the mirror direction: the sine of the angle is a uniform number to a power.

#define NARROWEST_GLOSSY 0.01f  // a smaller exponent makes a ring, too thin for a light's sample to fall on

INLINE real fast_pow(real base, real exponent) {
    return fast_exp2(exponent * fast_log2(greater(base, REAL(1e-20f))));
}

/// Over that of the diffuse lobe about the same axis.
INLINE real glossy_relative_pdf(real exponent, real sine_squared) {
    const real spread = fast_div(REAL(0.5f), exponent);
    return spread * fast_pow(sine_squared, spread - 1.0f);
}

INLINE real glossy_sample_sine_squared(real exponent, real u) {
    return fast_pow(u, 2.0f * exponent);
}
