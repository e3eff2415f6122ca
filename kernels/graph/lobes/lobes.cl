// Evaluating and sampling the sum of a graph's lobes.

INLINE bool lobe_is_cosine(const Lobe* lobe) {
    return lobe->kind <= LOBE_OREN_NAYAR;
}

INLINE bool lobe_is_guided(const Closures* closures, const Lobe* lobe) {
    return lobe_is_cosine(lobe) && lobe_triple_is(&lobe->normal, closures->diffuse_normal);
}

OUT_OF_LINE void finish_closures(Closures* closures) {
    float total = 0.0f, most_diffuse = 0.0f, most_refracting = 0.0f, index = 1.0f, narrow_width = 0.25f;
    float4 normals = FLOAT4(0.0f), diffuse_normal = closures->normal;
    bool has_rough_lobe = false, has_far_side = false, is_all_hair = true;
    const int count = closures->count;
#pragma unroll 1
    for (int i = 0; i < count; ++i) {
        const Lobe* lobe = &closures->lobes[i];
        const LobeMicrofacets* facets = &lobe->shape.microfacets;
        const bool refracts = lobe_type(lobe) >= LOBE_GLASS;
        total += lobe->chance;
        is_all_hair = is_all_hair && lobe_is_hair(lobe);
        normals = normals + lobe_vector(&lobe->normal) * lobe->chance;
        if (lobe_is_cosine(lobe) && lobe->chance > most_diffuse) {
            most_diffuse = lobe->chance;
            diffuse_normal = lobe_vector(&lobe->normal);
        }
        if (refracts && lobe->chance > most_refracting) {
            most_refracting = lobe->chance;
            index = facets->fresnel.dielectric.index;
        }
        if (lobe->kind & LOBE_IS_DELTA) continue;
        has_rough_lobe = true;
        if (refracts || lobe->kind == LOBE_TRANSLUCENT || lobe_is_hair(lobe)) has_far_side = true;
        if (lobe->kind & LOBE_IS_NARROW)
            narrow_width = lesser(narrow_width, 8.0f * PI * facets->alpha_x * facets->alpha_y);
    }
    closures->albedo = lobe_unit_colour(closures->albedo);
    closures->mean_normal = unit_or(normals, closures->normal);
    closures->diffuse_normal = diffuse_normal;
    closures->index = index;
    closures->narrow_width = narrow_width;
    closures->has_rough_lobe = has_rough_lobe;
    closures->has_far_side = has_far_side;
    if (HAS_HAIR) closures->is_all_hair = is_all_hair && count > 0;

    const float scale = fast_div(1.0f, total + 1e-30f);
    float diffuse_chance = 0.0f, narrow_chance = 0.0f;
#pragma unroll 1
    for (int i = 0; i < count; ++i) {
        Lobe* lobe = &closures->lobes[i];
        lobe->chance = count == 1 ? 1.0f : lobe->chance * scale;
        if (lobe_is_guided(closures, lobe)) diffuse_chance += lobe->chance;
        if (lobe->kind & LOBE_IS_NARROW) narrow_chance += lobe->chance;
    }
    closures->diffuse_chance = diffuse_chance;
    closures->narrow_chance = narrow_chance;
}

/// Of a lobe with no microfacets that is not Lambert's. `light` is the direction's cosine, and positive.
OUT_OF_LINE LobeResponse uncommon_lobe_response(const Lobe* lobe, float4 outgoing, float4 direction,
                                                float light) {
    LobeResponse response = lobe_response(0.0f, light * (1.0f / PI));
    if (lobe->kind == LOBE_OREN_NAYAR) {
        response.value = oren_nayar_value(lobe, outgoing, direction, light);
    } else if (lobe->kind == LOBE_FIBRES) {
        const float pdf = fibres_pdf(lobe, direction, light);
        response = lobe_response(pdf, pdf);
    } else if (lobe->kind == LOBE_VELVET) {
        response = lobe_response(velvet_value(lobe, outgoing, direction, light), 0.5f / PI);
    } else {
        response = toon_response(lobe, outgoing, direction);
    }
    return response;
}

/// Of a lobe with no microfacets. One that is drawn by the cosine keeps its pdf on the wrong side of the
/// surface, since its samples are never refused: a guide may yet replace them.
INLINE LobeResponse wide_lobe_response(const Closures* closures, const Lobe* lobe, float4 direction) {
    const float4 normal = lobe_vector(&lobe->normal);
    const bool transmits = lobe->kind == LOBE_TRANSLUCENT;
    const float light = fabs(dot_xyz(normal, direction)), cosine_pdf = light * (1.0f / PI);
    if (!lobe_reaches(closures, lobe, direction, transmits))
        return lobe_response(0.0f,
                             lobe_is_cosine(lobe) && dot_xyz(normal, direction) > 0.0f ? cosine_pdf : 0.0f);
    LobeResponse response = lobe_response(cosine_pdf, cosine_pdf);
    if (lobe->kind != LOBE_LAMBERT && !transmits)
        response = uncommon_lobe_response(lobe, closures->outgoing, direction, light);
    if (lobe->kind <= LOBE_DIFFUSE_TOON)
        response.value = response.value * lobe_bump_shadow(closures, normal, direction);
    return response;
}

OUT_OF_LINE LobesValue evaluate_lobes(const Closures* closures, float4 direction) {
    LobesValue sum = {FLOAT4(0.0f), 0.0f, 0.0f, FLOAT4(0.0f)};
    for (int i = 0; i < closures->count; ++i) {
        const Lobe* lobe = &closures->lobes[i];
        if (lobe->kind & LOBE_IS_DELTA) continue;
        const LobeResponse response =
            lobe_type(lobe) >= LOBE_METAL ? lobe_microfacet_response(closures, lobe, direction)
            : lobe_is_hair(lobe)          ? hair_response(lobe, closures->outgoing, direction)
                                          : wide_lobe_response(closures, lobe, direction);
        const float4 value = response.value * lobe_vector(&lobe->weight);
        sum.value = sum.value + value;
        sum.pdf += response.pdf * lobe->chance;
        if (SPLITS_LOBES && lobe->kind <= LOBE_VELVET) sum.diffuse = sum.diffuse + value;
        if (lobe->kind & LOBE_IS_NARROW) sum.narrow_share += mean_xyz(value);
    }
    if (sum.narrow_share > 0.0f)
        sum.narrow_share = saturated(fast_div(sum.narrow_share, mean_xyz(sum.value) + 1e-30f));
    return sum;
}

INLINE LobesSample wide_lobe_sample(const Closures* closures, const Lobe* lobe, float u, float turn) {
    const bool transmits = lobe->kind == LOBE_TRANSLUCENT;
    float4 axis = lobe_vector(&lobe->normal) * (transmits ? -1.0f : 1.0f);
    float cosine = safe_sqrt(1.0f - u), sine_squared = u;
    if (lobe->kind >= LOBE_DIFFUSE_TOON) {
        const float depth = lobe->kind == LOBE_VELVET ? u : u * lobe->shape.toon.depth;
        axis = toon_axis(lobe, closures->outgoing);
        cosine = 1.0f - depth;
        sine_squared = depth * (2.0f - depth);
    }
    LobesSample sample = {lobe_around(axis, cosine, safe_sqrt(sine_squared), turn), FLOAT4(0.0f), 1.0f, 0,
                          lobe_is_guided(closures, lobe)};
    if (lobe->kind == LOBE_FIBRES) sample.direction = fibres_direction(lobe, sample.direction, cosine);
    if (lobe_is_cosine(lobe) || lobe_reaches(closures, lobe, sample.direction, transmits))
        sample.path_flags =
            (lobe->kind == LOBE_GLOSSY_TOON ? PATH_GLOSSY : PATH_DIFFUSE) |
            (lobe_goes_through(closures, sample.direction) ? PATH_TRANSMISSION : PATH_REFLECTION);
    return sample;
}

/// `u` and `choice` are in [0, 1), and `turn` in [-1/2, 1/2].
OUT_OF_LINE LobesSample sample_lobes(const Closures* closures, float u, float turn, float choice) {
    // The last lobe that has a chance takes what rounding leaves over.
    int chosen = -1;
    float within = 0.0f;
#pragma unroll 1
    for (int i = 0; i < closures->count && choice >= 0.0f; ++i) {
        if (closures->lobes[i].chance == 0.0f) continue;
        chosen = i;
        within = choice;
        choice -= closures->lobes[i].chance;
    }
    const LobesSample none = {closures->normal, FLOAT4(0.0f)};
    if (chosen < 0) return none;
    const Lobe* lobe = &closures->lobes[chosen];
    if (lobe_type(lobe) < LOBE_METAL && !lobe_is_hair(lobe)) return wide_lobe_sample(closures, lobe, u, turn);
    within = lobe_clamp(fast_div(within, lobe->chance), 0.0f, 0.99999994f);
    return lobe_is_hair(lobe) ? hair_sample(lobe, closures->outgoing, u, turn, within)
                              : lobe_microfacet_sample(closures, lobe, u, turn, within);
}

/// What light meets as it comes out from under a surface: white, and matte.
OUT_OF_LINE void make_exit_closures(Closures* closures, float4 normal, float4 smooth, float4 face) {
    closures->outgoing = closures->true_normal = face;
    closures->normal = smooth;
    start_closures(closures);
    add_diffuse_lobe(closures, FLOAT4(1.0f), FLOAT4(1.0f), normal, 0.0f);
    finish_closures(closures);
}

/// From now on, only the lobes that carry photons are sampled, and count for the pdf.
OUT_OF_LINE void keep_narrow_lobes_of(Closures* closures) {
    const float scale = fast_div(1.0f, closures->narrow_chance + 1e-30f);
    for (int i = 0; i < closures->count; ++i)
        closures->lobes[i].chance *= closures->lobes[i].kind & LOBE_IS_NARROW ? scale : 0.0f;
    closures->diffuse_chance = 0.0f;
    closures->narrow_chance = closures->narrow_chance > 0.0f ? 1.0f : 0.0f;
}

/// Where several lobes bend the ray differently, the direction is that of the one that passes most.
OUT_OF_LINE LobesPassage passage_through_lobes(const Closures* closures) {
    LobesPassage passage = {FLOAT4(0.0f), -closures->outgoing, 0.0f};
    float most = 0.0f, total_weight = 1e-30f;
    for (int i = 0; i < closures->count; ++i) {
        const Lobe* lobe = &closures->lobes[i];
        if (lobe_type(lobe) < LOBE_GLASS || !(lobe->kind & LOBE_IS_DELTA)) continue;
        const float4 normal = lobe_vector(&lobe->normal), weight = lobe_vector(&lobe->weight);
        const float4 direction = lobe_refraction(lobe, closures->outgoing, normal);
        const LobeSplit split = lobe_split(closures, lobe, dot_xyz(normal, closures->outgoing));
        passage.reflectance += mean_xyz(weight) * mean_xyz(split.reflected);
        total_weight += mean_xyz(weight);
        if (!lobe_ray_leaves(closures, lobe, direction, true)) continue;
        const float4 passed = weight * split.passed;
        passage.transmittance = passage.transmittance + passed;
        if (mean_xyz(passed) > most) {
            most = mean_xyz(passed);
            passage.direction = direction;
        }
    }
    passage.reflectance = fast_div(passage.reflectance, total_weight);
    return passage;
}
