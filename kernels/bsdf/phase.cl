// The phase function of media, about the ray's direction (Henyey and Greenstein 1941).

#define ANISOTROPY (-0.5f)

INLINE real phase_pdf(real cosine) {
    const real falloff = fast_rsqrt(1.0f + ANISOTROPY * ANISOTROPY - 2.0f * ANISOTROPY * cosine);
    return (1.0f - ANISOTROPY * ANISOTROPY) * (0.25f / PI) * falloff * falloff * falloff;
}

INLINE real phase_sample_cosine(real u) {
    const real term =
        fast_div(REAL(1.0f - ANISOTROPY * ANISOTROPY), 1.0f - ANISOTROPY + 2.0f * ANISOTROPY * u);
    return (1.0f + ANISOTROPY * ANISOTROPY - term * term) * (0.5f / ANISOTROPY);
}
