// Evaluating and sampling a lobe of microfacets, which reflect, refract or both.

/// What a microfacet does with light, and the chance of following the reflection.
typedef struct {
    float4 reflected, passed;
    float reflection_chance;
} LobeSplit;

INLINE LobeSplit lobe_split(const Closures* closures, const Lobe* lobe, float cosine) {
    LobeSplit split = {lobe_reflectance(lobe, cosine), FLOAT4(0.0f), 1.0f};
    if (lobe_type(lobe) < LOBE_GLASS) return split;
    split.passed = (FLOAT4(1.0f) - split.reflected) * lobe_vector(&lobe->shape.microfacets.extra.tint);
    if (LIMITS_PATHS && (closures->omitted_caustics & NO_REFLECTIVE_CAUSTICS)) split.reflected = FLOAT4(0.0f);
    if (LIMITS_PATHS && (closures->omitted_caustics & NO_REFRACTIVE_CAUSTICS)) split.passed = FLOAT4(0.0f);
    const float reflected = mean_xyz(split.reflected), passed = mean_xyz(split.passed);
    if (passed > 1e-6f) {
        const float least = reflected > 0.0f ? closures->least_reflection : 0.0f;
        split.reflection_chance = greater(fast_div(reflected, reflected + passed), least);
    } else {
        split.passed = FLOAT4(0.0f);
    }
    return split;
}

/// Zero under total internal reflection.
INLINE float4 lobe_refraction(const Lobe* lobe, float4 outgoing, float4 facet) {
    const float bend = fast_div(1.0f, lobe->shape.microfacets.fresnel.dielectric.index);
    const float met = dot_xyz(outgoing, facet), square = 1.0f - bend * bend * (1.0f - met * met);
    return square > 0.0f ? facet * (bend * met - fast_sqrt(square)) - outgoing * bend : FLOAT4(0.0f);
}

INLINE float lobe_roughness(const Lobe* lobe) {
    const float alpha_x = lobe->shape.microfacets.alpha_x, alpha_y = lobe->shape.microfacets.alpha_y;
    return safe_sqrt(alpha_x == alpha_y ? alpha_x : safe_sqrt(alpha_x * alpha_y));
}

/// A delta's ray must also be on its own side of the face.
INLINE bool lobe_ray_leaves(const Closures* closures, const Lobe* lobe, float4 direction, bool refracts) {
    if (lobe->kind & LOBE_IS_DELTA && (dot_xyz(direction, closures->true_normal) < 0.0f) != refracts)
        return false;
    return lobe_reaches(closures, lobe, direction, refracts);
}

/// For a lobe that is not a delta.
INLINE LobeResponse lobe_microfacet_response(const Closures* closures, const Lobe* lobe, float4 direction) {
    LobeResponse response = lobe_response(0.0f, 0.0f);
    const bool refracts = lobe_goes_through(closures, direction) && lobe_type(lobe) >= LOBE_GLASS;
    if (!lobe_reaches(closures, lobe, direction, refracts)) return response;
    const float4 normal = lobe_vector(&lobe->normal), outgoing = closures->outgoing;
    const float view = dot_xyz(normal, outgoing), light = fabs(dot_xyz(normal, direction));
    const float index = refracts ? lobe->shape.microfacets.fresnel.dielectric.index : 1.0f;
    const float4 sum = outgoing + direction * index;
    const float scale = fast_rsqrt(dot_xyz(sum, sum) + 1e-20f);
    const float4 facet = sum * (dot_xyz(sum, normal) < 0.0f ? -scale : scale);
    const float met = dot_xyz(facet, outgoing), left = -dot_xyz(facet, direction);
    if (met < 1e-7f || (refracts && left <= 0.0f)) return response;

    float value;
    if (lobe->kind & LOBE_PHONG) {
        response.pdf = fast_div(phong_facet_pdf(lobe, facet), 4.0f * met);
        value = response.pdf * fast_div(light, greater(light, view));
    } else {
        const float jacobian = refracts ? met * left * (index * scale) * (index * scale) : 0.25f;
        const float density = 2.0f * lobe_density(lobe, facet) * jacobian;
        const float view_reach = lobe_reach(lobe, outgoing, view),
                    light_reach = lobe_reach(lobe, direction, light);
        response.pdf = fast_div(density, view * lobe_useful_cap(lobe, view) + view_reach);
        value = density * fast_div(light, light * view_reach + view * light_reach);
    }
    const LobeSplit split = lobe_split(closures, lobe, met);
    response.value = (refracts ? split.passed : split.reflected) * value;
    response.pdf *= refracts ? 1.0f - split.reflection_chance : split.reflection_chance;
    return response;
}

INLINE LobesSample lobe_microfacet_sample(const Closures* closures, const Lobe* lobe, float u, float turn,
                                          float choice) {
    const float4 outgoing = closures->outgoing;
    const bool is_delta = lobe->kind & LOBE_IS_DELTA;
    const float4 facet = is_delta ? lobe_vector(&lobe->normal) : lobe_facet(lobe, outgoing, u, turn);
    const float met = dot_xyz(facet, outgoing);
    LobesSample sample = {lobe_reflection(outgoing, facet), FLOAT4(0.0f), lobe_roughness(lobe)};
    if (met <= 0.0f) return sample;
    bool refracts = false;
    if (is_delta || lobe_type(lobe) >= LOBE_GLASS) {
        const LobeSplit split = lobe_split(closures, lobe, met);
        refracts = choice >= split.reflection_chance;
        const float chance =
            lobe->chance * (refracts ? 1.0f - split.reflection_chance : split.reflection_chance);
        if (refracts) sample.direction = lobe_refraction(lobe, outgoing, facet);
        if (is_delta)
            sample.delta_weight = lobe_vector(&lobe->weight) * (refracts ? split.passed : split.reflected) *
                                  fast_div(1.0f, chance + 1e-25f);
    }
    if (lobe_ray_leaves(closures, lobe, sample.direction, refracts))
        sample.path_flags =
            PATH_GLOSSY | (refracts ? PATH_TRANSMISSION : PATH_REFLECTION) | (is_delta ? PATH_SINGULAR : 0);
    sample.direction = unit_or(sample.direction, closures->normal);
    return sample;
}
