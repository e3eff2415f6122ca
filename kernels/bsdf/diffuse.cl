// Lambert's lobe, about the normal.

INLINE real diffuse_pdf(real cosine) {
    return greater(cosine, REAL(0.0f)) * (1.0f / PI);
}

INLINE Angle diffuse_sample(real u) {
    const Angle angle = {safe_sqrt(1.0f - u), u};
    return angle;
}
