// Two kinds of sheen. A layer of fibres is a linearly transformed cosine (Zeltner et al. 2022), which
// scripts/fibre_layer.py fits. Velvet is that of Ashikhmin et al. (2000).

/// Returns its albedo at a weight of 1.
OUT_OF_LINE float add_fibres_lobe(Closures* closures, float4 weight, float4 normal, float roughness) {
    const float view = dot_xyz(normal, closures->outgoing), row = safe_sqrt(saturated(roughness));
    const float albedo = lobe_table_at(lobe_table_row(closures, PLANE_FIBRES, 0.0f, row), view);
    LobeTableRow transform = lobe_table_row(closures, PLANE_FIBRES + 1, 0.0f, row);
    Lobe lobe = new_lobe(LOBE_FIBRES, normal);
    lobe.shape.fibres.scale = lobe_table_at(transform, view);
    transform.across_planes = 1.0f;
    lobe.shape.fibres.shear =
        lobe_triple(lobe_tangent(closures->outgoing, normal) * -lobe_table_at(transform, view));
    add_lobe(closures, &lobe, weight * albedo, FLOAT4(1.0f), 0.0f);
    return albedo;
}

/// This is also its value.
INLINE float fibres_pdf(const Lobe* lobe, float4 direction, float light) {
    const float scale = lobe->shape.fibres.scale;
    const float4 aside = lobe_across(direction, lobe_vector(&lobe->normal)) * scale +
                         lobe_vector(&lobe->shape.fibres.shear) * light;
    const float squeeze = fast_div(scale, dot_xyz(aside, aside) + light * light + 1e-18f);
    return light * squeeze * squeeze * (1.0f / PI);
}

/// From a direction that was drawn by the cosine.
INLINE float4 fibres_direction(const Lobe* lobe, float4 drawn, float cosine) {
    const float4 normal = lobe_vector(&lobe->normal);
    const float4 lean = normal * (lobe->shape.fibres.scale - 1.0f) - lobe_vector(&lobe->shape.fibres.shear);
    return unit_or(drawn + lean * cosine, normal);
}

INLINE void add_velvet_lobe(Closures* closures, float4 weight, float4 normal, float roughness) {
    const float deviation = lobe_clamp(roughness, 0.01f, 1.0f);
    Lobe lobe = new_lobe(LOBE_VELVET, normal);
    lobe.shape.velvet_sharpness = fast_div(1.0f, deviation * deviation);
    add_lobe(closures, &lobe, weight, FLOAT4(0.25f), 0.0f);  // a rough guess at its albedo
}

INLINE float velvet_value(const Lobe* lobe, float4 outgoing, float4 direction, float light) {
    const float4 normal = lobe_vector(&lobe->normal), halfway = unit_or(outgoing + direction, normal);
    const float view = dot_xyz(normal, outgoing), tilt = dot_xyz(normal, halfway),
                met = dot_xyz(outgoing, halfway);
    if (view < 1e-6f || tilt > 0.99999f || met < 1e-5f) return 0.0f;
    const float sharpness = lobe->shape.velvet_sharpness,
                cosecant_squared = fast_div(1.0f, 1.0f - tilt * tilt);
    const float density =
        decay(tilt * tilt * cosecant_squared * sharpness) * sharpness * cosecant_squared * cosecant_squared;
    const float unshadowed = saturated(fast_div(2.0f * tilt * lesser(view, light), met));
    return fast_div(density * unshadowed, 4.0f * PI * view);
}
