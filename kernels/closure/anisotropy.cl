// KHR_materials_anisotropy: microfacets that are rougher along a tangent, as on brushed metal.

/// `tangent` need not be of unit length or across the normal.
INLINE Ggx with_anisotropy(Ggx ggx, Vector tangent, real anisotropy) {
    const Vector across = along(tangent, ggx.normal, -dot3(tangent, ggx.normal));
    const mask stretches = anisotropy > DELTA_ROUGHNESS && dot3(across, across) > 1e-8f;
    ggx.roughness = stretches ? greater(ggx.roughness, REAL(DELTA_ROUGHNESS)) : ggx.roughness;
    ggx.tangent = choose(stretches, normalised(across), grey(0.0f));
    ggx.anisotropy = stretches ? anisotropy : REAL(0.0f);
    return ggx;
}

/// The roughness with the same mean square slope, for the tables that know no anisotropy.
INLINE real even_roughness(Ggx ggx) {
    if (!HAS_ANISOTROPY) return ggx.roughness;
    const real across = alpha_of(ggx), along_tangent = tangent_alpha_of(ggx);
    return ggx.anisotropy > 0.0f
               ? fast_sqrt(fast_sqrt(0.5f * (across * across + along_tangent * along_tangent)))
               : ggx.roughness;
}

INLINE integer anisotropic_plane(integer anisotropy_step, integer azimuth_step) {
    return PLANE_ANISOTROPIC + anisotropy_step * (ALBEDO_AZIMUTH_STEPS + 1) + azimuth_step;
}

/// PLANE_GGX's pair for a direction, with the loss that the anisotropy makes.
INLINE AlbedoPair ggx_albedo(AlbedoTables tables, Ggx ggx, Vector direction, real cosine) {
    AlbedoPair pair = albedo_at(tables, INTEGER(PLANE_GGX), even_roughness(ggx), cosine);
    if (!HAS_ANISOTROPY || !ANY(ggx.anisotropy > 0.0f)) return pair;
    const real inverse_sine = fast_rsqrt(greater(1.0f - cosine * cosine, REAL(1e-6f)));
    const TablePlace azimuth =
                         table_place(fabs(dot3(direction, ggx.tangent)) * inverse_sine, ALBEDO_AZIMUTH_STEPS),
                     strength = table_place(ggx.anisotropy, ALBEDO_ANISOTROPY_STEPS);
    real loss = REAL(0.0f);
    for (int step = 0; step < 2; ++step) {
        const AlbedoPair ends =
            albedo_at(tables, anisotropic_plane(strength.cell + step, azimuth.cell), ggx.roughness, cosine);
        loss += between_reals(ends.first, ends.second, azimuth.across) *
                (step == 0 ? 1.0f - strength.across : strength.across);
    }
    pair.first = ggx.anisotropy > 0.0f ? loss : pair.first;
    return pair;
}

INLINE AlbedoPair mean_ggx_albedo(AlbedoTables tables, Ggx ggx) {
    AlbedoPair pair = albedo_mean(tables, INTEGER(PLANE_GGX), even_roughness(ggx));
    if (!HAS_ANISOTROPY || !ANY(ggx.anisotropy > 0.0f)) return pair;
    // The last azimuth of one anisotropy is paired with the first of the next.
    const TablePlace strength = table_place(ggx.anisotropy, ALBEDO_ANISOTROPY_STEPS);
    const AlbedoPair ends =
        albedo_mean(tables, anisotropic_plane(strength.cell, INTEGER(ALBEDO_AZIMUTH_STEPS)), ggx.roughness);
    pair.first = ggx.anisotropy > 0.0f ? between_reals(ends.first, ends.second, strength.across) : pair.first;
    return pair;
}
