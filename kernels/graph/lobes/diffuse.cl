// Lambert's lobe, and the rough diffuse one: Fujii's form of Oren and Nayar's model, with the light that
// bounces more than once given back as in OpenPBR (Portsmouth et al. 2024).

#define OREN_NAYAR_PEAK (0.5f * PI - 2.0f / 3.0f)
#define OREN_NAYAR_MEAN_LOSS (OREN_NAYAR_PEAK - (2.0f * PI - 5.6f) / 3.0f)

/// What one bounce loses from a direction, over Fujii's B.
OUT_OF_LINE float oren_nayar_loss(float cosine) {
    const float sine = lobe_sine(cosine), angle = 2.0f * PI * atan2_turns(sine, cosine);
    const float rim = cosine * (sine + fast_div(1.0f, 1.0f + sine));  // (1 - sine^3) / cosine
    return OREN_NAYAR_PEAK - sine * (angle - sine * cosine + (2.0f / 3.0f) * (rim - 1.0f));
}

OUT_OF_LINE void add_diffuse_lobe(Closures* closures, float4 weight, float4 colour, float4 normal,
                                  float roughness) {
    Lobe lobe = new_lobe(LOBE_LAMBERT, normal);
    roughness = saturated(roughness);
    if (roughness > 1e-5f) {
        const float even = fast_div(1.0f, PI + roughness * OREN_NAYAR_PEAK), retro = roughness * even;
        const float mean_loss = retro * OREN_NAYAR_MEAN_LOSS;
        const float4 albedo = lobe_unit_colour(colour);
        const float4 again = lobe_ratio(albedo * albedo * (1.0f - mean_loss), albedo * -mean_loss + 1.0f);
        const float view_loss = oren_nayar_loss(saturated(dot_xyz(normal, closures->outgoing)));
        lobe.kind = LOBE_OREN_NAYAR;
        lobe.shape.oren_nayar.even = even;
        lobe.shape.oren_nayar.retro = retro;
        lobe.shape.oren_nayar.multiple =
            lobe_triple(again * (retro * view_loss * (1.0f / (PI * OREN_NAYAR_MEAN_LOSS))));
    }
    add_lobe(closures, &lobe, weight * colour, FLOAT4(1.0f), 0.0f);
}

/// `light` is the direction's cosine.
INLINE float4 oren_nayar_value(const Lobe* lobe, float4 outgoing, float4 direction, float light) {
    const float view = saturated(dot_xyz(lobe_vector(&lobe->normal), outgoing));
    float facing = dot_xyz(outgoing, direction) - light * view;
    if (facing > 0.0f) facing = fast_div(facing, greater(light, view) + 1e-20f);
    const float single = lobe->shape.oren_nayar.even + lobe->shape.oren_nayar.retro * facing;
    return (lobe_vector(&lobe->shape.oren_nayar.multiple) * oren_nayar_loss(light) + single) * light;
}
