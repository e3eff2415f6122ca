// What is done where a lobe's normal is not the surface's. It is what Cycles does with bump map correction
// on.

/// What a node's input means.
INLINE float4 lobe_normal(const Closures* closures, float4 given) {
    return dot_xyz(given, given) < 1e30f ? unit_or(given, closures->normal) : closures->normal;
}

/// The normal, tilted towards the face's just enough that its mirror reflection clears the face.
OUT_OF_LINE float4 lobe_reflecting_normal(const Closures* closures, float4 normal) {
    const float4 face = closures->true_normal, outgoing = closures->outgoing;
    const float up = greater(dot_xyz(outgoing, face), 1e-6f), clearance = lesser(0.9f * up, 0.01f);
    if (dot_xyz(lobe_reflection(outgoing, normal), face) >= clearance) return normal;
    // At a tilt of t, the reflection's height is up cos 2t + aside sin 2t.
    const float4 leaning = lobe_tangent(normal, face);
    const float aside = dot_xyz(outgoing, leaning), square = up * up + aside * aside;
    const float double_cosine =
        fast_div(clearance * up - aside * safe_sqrt(square - clearance * clearance), square);
    return face * safe_sqrt(0.5f + 0.5f * double_cosine) + leaning * safe_sqrt(0.5f - 0.5f * double_cosine);
}

/// Softens the edge of a bump's shadow on a diffuse lobe (Conty Estevez et al. 2019).
INLINE float lobe_bump_shadow(const Closures* closures, float4 normal, float4 direction) {
    const float tilt = dot_xyz(normal, closures->normal);
    if (tilt > 0.999999f) return 1.0f;
    if (tilt <= 0.0f) return 0.0f;
    const float spread = lesser(fast_div(0.125f, tilt * tilt + 1e-9f) - 0.125f, 1.0f);
    const float cosine = fabs(dot_xyz(direction, closures->normal));
    return fast_div(2.0f * cosine, cosine + safe_sqrt(spread + (1.0f - spread) * cosine * cosine) + 1e-9f);
}

INLINE bool lobe_goes_through(const Closures* closures, float4 direction) {
    return dot_xyz(direction, closures->normal) < 0.0f;
}

/// Whether a direction is on the side that the light goes to, both of the smooth surface and of the lobe.
/// Going by the face instead would shade a coarse mesh in steps.
INLINE bool lobe_reaches(const Closures* closures, const Lobe* lobe, float4 direction, bool transmits) {
    const float light = dot_xyz(direction, lobe_vector(&lobe->normal));
    if (closures->keeps_above_face && !transmits && dot_xyz(direction, closures->true_normal) < 0.0f)
        return false;
    return transmits ? light < 0.0f && lobe_goes_through(closures, direction)
                     : light > 0.0f && !lobe_goes_through(closures, direction);
}
