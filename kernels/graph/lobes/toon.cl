// A toon lobe is an even cone about the normal or the mirror direction, whose rim fades with the angle.

INLINE float4 toon_axis(const Lobe* lobe, float4 outgoing) {
    const float4 normal = lobe_vector(&lobe->normal);
    return lobe_type(lobe) == LOBE_GLOSSY_TOON ? lobe_reflection(outgoing, normal) : normal;
}

/// `size` and `blur` are in right angles.
INLINE void add_toon_lobe(Closures* closures, int type, float4 weight, float4 normal, float size,
                          float blur) {
    if (type == LOBE_GLOSSY_TOON && dot_xyz(normal, closures->outgoing) <= 0.0f) return;
    Lobe lobe = new_lobe(type, normal);
    lobe.shape.toon.size = size = 0.25f * lobe_clamp(size, 1e-4f, 1.0f);
    lobe.shape.toon.blur = blur = 0.25f * saturated(blur);
    float sine, cosine;
    sine_and_cosine(0.5f * lesser(size + blur, 0.25f), &sine, &cosine);
    lobe.shape.toon.depth = 2.0f * sine * sine;
    add_lobe(closures, &lobe, weight, FLOAT4(1.0f), 0.0f);
}

INLINE LobeResponse toon_response(const Lobe* lobe, float4 outgoing, float4 direction) {
    const float4 axis = toon_axis(lobe, outgoing), aside = cross_xyz(axis, direction);
    const float angle = atan2_turns(safe_sqrt(dot_xyz(aside, aside)), dot_xyz(axis, direction));
    const float size = lobe->shape.toon.size, blur = lobe->shape.toon.blur;
    if (angle >= lesser(size + blur, 0.25f)) return lobe_response(0.0f, 0.0f);
    const float pdf = fast_div(0.5f / PI, lobe->shape.toon.depth);
    return lobe_response(angle < size ? pdf : pdf * saturated(1.0f - fast_div(angle - size, blur)), pdf);
}
