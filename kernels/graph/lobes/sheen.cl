// Two kinds of sheen. A layer of fibres is a linearly transformed cosine (Zeltner et al. 2022), whose albedo
// and matrix here are the fits that MaterialX publishes. Velvet is that of Ashikhmin et al. (2000).

INLINE float fibres_albedo(float cosine, float r) {
    const float width = fast_div(r * (0.0206607f + 1.58491f * r), 0.0379424f + r * (1.32227f + r));
    const float middle =
        fast_div(r * (-0.193854f + r * (-1.14885f + r * (1.7932f - 0.95943f * r * r))), 0.046391f + r);
    const float base =
        fast_div(r * (0.000654023f + r * (-0.0207818f + 0.119681f * r)), 1.26264f + r * (-1.92021f + r));
    const float deviations = fast_div(cosine - middle, width);
    return saturated(fast_div(0.39894228f * lobe_decay(0.5f * deviations * deviations), width) + base);
}

/// Returns its albedo at a weight of 1.
OUT_OF_LINE float add_fibres_lobe(Closures* closures, float4 weight, float4 normal, float roughness) {
    const float r = lobe_clamp(roughness, 0.01f, 1.0f), view = saturated(dot_xyz(normal, closures->outgoing));
    const float albedo = fibres_albedo(view, r);
    const float shear = fast_div(safe_sqrt(1.0f - view) * (r - 1.0f) * r * r * r,
                                 0.0000254053f + view * (1.71228f - 1.71506f * r) + 1.34174f * r * r);
    Lobe lobe = new_lobe(LOBE_FIBRES, normal);
    lobe.shape.fibres.scale =
        fast_div((2.58126f * view + 0.813703f * r) * r, 1.0f + view * (0.310327f * view + 2.60994f * r));
    lobe.shape.fibres.shear = lobe_triple(lobe_tangent(closures->outgoing, normal) * shear);
    add_lobe(closures, &lobe, weight * albedo, FLOAT4(1.0f), 0.0f);
    return albedo;
}

/// This is also its value.
INLINE float fibres_pdf(const Lobe* lobe, float4 direction, float light) {
    const float scale = lobe->shape.fibres.scale;
    const float4 aside = lobe_across(direction, lobe_vector(lobe->normal)) * scale +
                         lobe_vector(lobe->shape.fibres.shear) * light;
    const float squeeze = fast_div(scale, dot_xyz(aside, aside) + light * light + 1e-18f);
    return light * squeeze * squeeze * (1.0f / PI);
}

/// From a direction that was drawn by the cosine.
INLINE float4 fibres_direction(const Lobe* lobe, float4 drawn, float cosine) {
    const float4 normal = lobe_vector(lobe->normal);
    const float4 lean = normal * (lobe->shape.fibres.scale - 1.0f) - lobe_vector(lobe->shape.fibres.shear);
    return unit_or(drawn + lean * cosine, normal);
}

INLINE void add_velvet_lobe(Closures* closures, float4 weight, float4 normal, float roughness) {
    const float deviation = lobe_clamp(roughness, 0.01f, 1.0f);
    Lobe lobe = new_lobe(LOBE_VELVET, normal);
    lobe.shape.velvet_sharpness = fast_div(1.0f, deviation * deviation);
    add_lobe(closures, &lobe, weight, FLOAT4(0.25f), 0.0f);  // a rough guess at its albedo
}

INLINE float velvet_value(const Lobe* lobe, float4 outgoing, float4 direction, float light) {
    const float4 normal = lobe_vector(lobe->normal), halfway = unit_or(outgoing + direction, normal);
    const float view = dot_xyz(normal, outgoing), tilt = dot_xyz(normal, halfway),
                met = dot_xyz(outgoing, halfway);
    if (view < 1e-6f || tilt > 0.99999f || met < 1e-5f) return 0.0f;
    const float sharpness = lobe->shape.velvet_sharpness,
                cosecant_squared = fast_div(1.0f, 1.0f - tilt * tilt);
    const float density = lobe_decay(tilt * tilt * cosecant_squared * sharpness) * sharpness *
                          cosecant_squared * cosecant_squared;
    const float unshadowed = saturated(fast_div(2.0f * tilt * lesser(view, light), met));
    return fast_div(density * unshadowed, 4.0f * PI * view);
}
