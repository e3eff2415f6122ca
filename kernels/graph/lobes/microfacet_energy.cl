// Adding a lobe of microfacets: its roughness, its albedo, and the light that bounces more than once.

// This is added to a lobe's albedo for its chance of being sampled, as a faint one may mirror a bright light.
#define LOBE_HIGHLIGHT_FAVOUR 0.03f
#define LOBE_MATCHED_INDEX 1e-3f  // a relative index this near to 1 bends nothing, however rough the surface

INLINE float lobe_index_planes(float index) {
    return lobe_clamp(safe_sqrt(fast_div(fabs(index - 1.0f), index + 1.0f)), 0.0f, 0.999999f) *
           (float)ALBEDO_FRESNEL_STEPS;
}

/// A node's microfacets, before the limits on their roughness.
typedef struct {
    int distribution;     // LOBE_BECKMANN, LOBE_PHONG, or 0 for GGX
    bool is_compensated;  // for the light that bounces more than once
    float4 normal, tangent;
    float alpha_x, alpha_y;
} LobeSurface;

/// Gives the lobe its roughness, and the flags that follow from that.
INLINE void shape_microfacet_lobe(const Closures* closures, Lobe* lobe, const LobeSurface* surface) {
    LobeMicrofacets* facets = &lobe->shape.microfacets;
    const bool transmits = lobe_type(lobe) >= LOBE_GLASS;
    const float least = greater(closures->least_roughness * closures->least_roughness, 1e-4f);
    facets->alpha_x = lobe_clamp(surface->alpha_x, least, 1.0f);
    facets->alpha_y = lobe_clamp(surface->alpha_y, least, 1.0f);
    if (greater(facets->alpha_x, facets->alpha_y) < DELTA_ROUGHNESS * DELTA_ROUGHNESS ||
        (transmits && fabs(facets->fresnel.dielectric.index - 1.0f) < LOBE_MATCHED_INDEX)) {
        facets->alpha_x = facets->alpha_y = 0.0f;
        lobe->kind |= LOBE_IS_DELTA;
    } else {
        lobe->kind |= surface->distribution;
    }
    if (facets->alpha_x != facets->alpha_y)
        facets->extra.tangent = lobe_triple(lobe_tangent(surface->tangent, surface->normal));
    const float narrow_alpha = NARROW_ROUGHNESS * NARROW_ROUGHNESS;
    if (transmits || facets->alpha_x * facets->alpha_y < narrow_alpha * narrow_alpha)
        lobe->kind |= LOBE_IS_NARROW;
    lobe->normal = lobe_triple(surface->normal);
}

/// The lobe has only its type and what its Fresnel term needs. `colour` multiplies `weight`, and tints each
/// further bounce too. Returns the share of the light that is left for a layer under it.
INLINE_ON_GPU float add_lobe_of_microfacets(Closures* closures, Lobe* lobe, const LobeSurface* surface,
                                            float4 weight, float4 colour) {
    const float view = dot_xyz(surface->normal, closures->outgoing);
    if (view < 1e-7f) return 1.0f;
    if (LIMITS_PATHS && (closures->omitted_caustics & NO_REFLECTIVE_CAUSTICS) && lobe_type(lobe) < LOBE_GLASS)
        return 1.0f;
    shape_microfacet_lobe(closures, lobe, surface);
    const LobeMicrofacets* facets = &lobe->shape.microfacets;
    const int type = lobe_type(lobe);
    const float roughness = LIMITS_PATHS && closures->is_blur_lossy
                                ? safe_sqrt(saturated(safe_sqrt(surface->alpha_x * surface->alpha_y)))
                                : lobe_roughness(lobe);
    const float planes = type >= LOBE_DIELECTRIC ? lobe_index_planes(facets->fresnel.dielectric.index) : 0.0f;

    float4 albedo;
    if (type == LOBE_DIELECTRIC && facets->fresnel.dielectric.film_thickness == 0.0f) {
        const float rise =
            lobe_table_at(lobe_table_row(closures, PLANE_FRESNEL_RISE, planes, roughness), view);
        albedo = lobe_towards_white(lobe_vector(&facets->fresnel.dielectric.head_on), rise);
    } else {
        const LobeSplit split = lobe_split(closures, lobe, view);
        albedo = split.reflected + split.passed;
        if (HAS_LOBE_PASSES && type >= LOBE_GLASS) {
            closures->glossy_colour = closures->glossy_colour + split.reflected * weight * colour;
            closures->transmission_colour = closures->transmission_colour + split.passed * weight * colour;
        }
    }

    // As in Turquin (2019), the single bounce is scaled up, by a colour from Kulla and Conty (2017).
    float4 boost = FLOAT4(1.0f);
    if (surface->is_compensated && !(lobe->kind & LOBE_IS_DELTA)) {
        const bool is_glass = type == LOBE_GLASS;
        const int plane = !is_glass                                 ? PLANE_GGX
                          : facets->fresnel.dielectric.index < 1.0f ? PLANE_FRESNEL_LEAVING
                                                                    : PLANE_FRESNEL_ENTERING;
        const LobeTableRow row = lobe_table_row(closures, plane, is_glass ? planes : 0.0f, roughness);
        const float kept = greater(1.0f - lobe_table_at(row, view), 0.01f);
        const float mean_loss = lobe_table_blend(row, row.row[ALBEDO_COSINE_STEPS + 1]);
        const float4 bounce = lobe_unit_colour(
            colour * (is_glass ? lobe_vector(&facets->extra.tint) : lobe_mean_reflectance(lobe)));
        const float4 again = lobe_ratio(bounce * (1.0f - mean_loss), bounce * -mean_loss + 1.0f);
        boost = again * fast_div(1.0f - kept, kept) + 1.0f;
        albedo = albedo * kept;
    }
    add_lobe(closures, lobe, weight * colour * boost, albedo, LOBE_HIGHLIGHT_FAVOUR);
    return lobe_layer_passage(albedo * boost);
}
