// The arithmetic that nodes share. With --exact, it gives the same bits on every device.

/// Rounded as a true division is, so that a pattern's edges fall where they should. 0 if `below` is.
INLINE float quotient(float above, float below) {
    const float inverse = fast_div(1.0f, below), rough = above * inverse;
    return below == 0.0f ? 0.0f : fma(fma(-rough, below, above), inverse, rough);
}

INLINE float luminance(float4 colour) {
    return dot_xyz(colour, make_float4(0.2126729f, 0.7151522f, 0.072175f, 0.0f));
}

INLINE float mean_xyz(float4 vector) {
    return (vector.x + vector.y + vector.z) * (1.0f / 3.0f);
}
