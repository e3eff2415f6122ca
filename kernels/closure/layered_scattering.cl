// Evaluating and sampling the closure that layered.cl prepares.

/// What a microfacet does with the light that meets it.
typedef struct {
    Vector reflected, transmitted;
} Split;

INLINE Split split_at(const LayeredClosure* bsdf, real cosine, bool with_film) {
    Split split = {schlick(bsdf->head_on, bsdf->grazing, cosine), grey(0.0f)};
    const Glass glass = bsdf->glass;
    const bool has_glass = HAS_LAYERED_GLASS && ANY(glass.weight > 0.0f);
    Vector clear = has_glass ? glass_reflectance(glass, cosine) : grey(0.0f);
    if (HAS_IRIDESCENCE && with_film && ANY(bsdf->film.weight > 0.0f)) {
        const Vector change =
            film_change(bsdf->film, HAS_LAYERED_GLASS ? outer_cosine(glass, cosine) : cosine);
        split.reflected = clamped_colour(along(split.reflected, change, 1.0f - glass.weight));
        clear = with_total_reflection(glass, clamped_colour(along(clear, change, REAL(1.0f))), cosine);
    }
    if (has_glass) {
        split.reflected = along(split.reflected, clear, glass.weight);
        split.transmitted = scaled(times(minus(grey(1.0f), clear), glass.tint), glass.weight);
    }
    return split;
}

/// That a ray which has met a microfacet passes through it. A thin film is too costly to ask.
INLINE real transmission_chance(const LayeredClosure* bsdf, real cosine) {
    if (!HAS_LAYERED_GLASS) return REAL(0.0f);
    const Split split = split_at(bsdf, cosine, false);
    const real passed = average(split.transmitted);
    return lesser(fast_div(passed, passed + average(split.reflected) + 0.05f * bsdf->film.weight + 1e-20f),
                  1.0f - bsdf->glass.least_reflection);
}

/// The BSDF times the cosine, and the pdf, summed over lobes.
typedef struct {
    Vector value;
    real pdf;
    real narrow;  // the mean value of those that carry photons
    Vector diffuse;
} LobeSum;

/// `passage` is the incoming direction's, through the coat and the sheen.
INLINE void add_wide_lobes(AlbedoTables tables, LobeSum* sum, const LayeredClosure* bsdf, Vector direction,
                           real cosine, mask behind, real passage) {
    const AlbedoPair light = ggx_albedo(tables, bsdf->ggx, direction, cosine);
    Vector colour =
        scaled(choose(behind, bsdf->diffuse_behind, bsdf->diffuse), specular_passage(bsdf->layer, light));
    if (SPLITS_LOBES) sum->diffuse = along(sum->diffuse, colour, diffuse_pdf(cosine) * passage);
    colour = along(colour, choose(behind, bsdf->multiple_behind, bsdf->multiple), light.first);
    if (HAS_LAYERED_GLASS && ANY(bsdf->glass.multiple > 0.0f)) {
        const real share =
            bsdf->glass.multiple * glass_loss(tables, bsdf->glass, even_roughness(bsdf->ggx), cosine);
        colour = along(colour, choose(bsdf->glass.index < 1.0f, grey(1.0f), bsdf->glass.tint),
                       behind ? REAL(0.0f) : share);
    }
    sum->value = along(sum->value, colour, diffuse_pdf(cosine) * passage);
    sum->pdf += diffuse_pdf(cosine) * (behind ? bsdf->behind_chance : bsdf->front_chance);
}

INLINE void add_microfacet_lobe(LobeSum* sum, const LayeredClosure* bsdf, Vector outgoing, Vector direction,
                                mask behind, real passage) {
    const mask refracts = behind && bsdf->glass.refracts;
    if (HAS_FAR_SIDE)
        direction = choose(behind && !refracts, mirrored_in(direction, bsdf->ggx.normal), direction);
    const MicrofacetValue lobe =
        microfacet_eval(bsdf->ggx, HAS_ANISOTROPY, outgoing, direction, refracts, bsdf->glass.index);
    const Split split = split_at(bsdf, lobe.cosine, true);
    const real passes = transmission_chance(bsdf, lobe.cosine);
    const Vector colour = choose(behind, split.transmitted, split.reflected);
    const real strength = lobe.pdf * lobe.unshadowed * lesser(passage, bsdf->passage);
    sum->value = along(sum->value, colour, strength);
    if (LIGHT_PATHS) sum->narrow += has_narrow_microfacets(bsdf) ? average(colour) * strength : REAL(0.0f);
    sum->pdf += lobe.pdf * bsdf->microfacet_chance * (behind ? passes : 1.0f - passes);
}

INLINE BsdfValue layered_eval(AlbedoTables tables, const LayeredClosure* bsdf, const ShadingPoint* surface,
                              Vector direction) {
    const real signed_cosine = dot3(surface->shading_normal, direction);
    const mask behind =
        HAS_FAR_SIDE ? has_flag(surface, SURFACE_PERMEABLE) && signed_cosine < 0.0f : INTEGER(0);
    const real cosine = behind ? -signed_cosine : signed_cosine;
    LobeSum sum = {grey(0.0f), REAL(0.0f)};
    real passage = REAL(1.0f);
    if (HAS_CLEARCOAT && ANY(bsdf->coat.weight > 0.0f)) {
        const MicrofacetValue lobe =
            microfacet_eval(bsdf->coat.ggx, false, surface->outgoing, direction, INTEGER(0), REAL(1.0f));
        const mask counts = bsdf->coat.weight > 0.0f && !behind;
        const real value =
            counts ? lobe.pdf * lobe.unshadowed * clearcoat_reflectance(bsdf->coat, lobe.cosine) : REAL(0.0f);
        sum.value = triple(value, value, value);
        sum.narrow = has_narrow_coat(bsdf) ? value : REAL(0.0f);
        sum.pdf = counts ? lobe.pdf * bsdf->coat_chance : REAL(0.0f);
        passage = clearcoat_passage_along(tables, bsdf->coat, direction);
    }
    if (HAS_SHEEN && ANY(largest(bsdf->sheen.colour) > 0.0f)) {
        const AlbedoPair light = albedo_at(tables, INTEGER(PLANE_SHEEN), bsdf->sheen.roughness, cosine);
        const Vector sum_of_both = along(direction, surface->outgoing, REAL(1.0f));
        const real tilt = dot3(sum_of_both, bsdf->ggx.normal) *
                          fast_rsqrt(dot3_plus(sum_of_both, sum_of_both, REAL(1e-20f)));
        const real view = greater(dot3(bsdf->ggx.normal, surface->outgoing), REAL(0.0f));
        const real value =
            sheen_eval(bsdf->sheen, tilt, view, cosine, light.second) * lesser(passage, bsdf->coat_passage);
        sum.value = along(sum.value, bsdf->sheen.colour, signed_cosine > 0.0f ? value : REAL(0.0f));
        if (SPLITS_LOBES) sum.diffuse = scaled(bsdf->sheen.colour, signed_cosine > 0.0f ? value : REAL(0.0f));
        passage *= sheen_passage(bsdf->sheen, light.first);
    }
    add_wide_lobes(tables, &sum, bsdf, direction, cosine, behind, passage);
    if (ANY(!is_smooth(bsdf->ggx) && bsdf->microfacet_chance > 0.0f))
        add_microfacet_lobe(&sum, bsdf, surface->outgoing, direction, behind, passage);
    const real inverse_pdf = sum.pdf > 1e-20f ? fast_div(REAL(1.0f), sum.pdf) : REAL(0.0f);
    const BsdfValue value = {
        scaled(sum.value, inverse_pdf), sum.pdf,
        LIGHT_PATHS ? lesser(fast_div(sum.narrow, average(sum.value) + 1e-30f), REAL(1.0f)) : REAL(0.0f),
        scaled(sum.diffuse, inverse_pdf)};
    return value;
}

/// What a smooth surface's reflection or transmission multiplies the throughput by, over its chance.
INLINE Vector delta_weight(const LayeredClosure* bsdf, real cosine, mask on_coat, mask passes,
                           real passing_chance) {
    const Split split = split_at(bsdf, cosine, true);
    const real chance = bsdf->microfacet_chance * (passes ? passing_chance : 1.0f - passing_chance);
    const Vector base =
        scaled(choose(passes, split.transmitted, split.reflected), fast_div(bsdf->passage, chance + 1e-20f));
    const real coat = fast_div(clearcoat_reflectance(bsdf->coat, cosine), bsdf->coat_chance + 1e-20f);
    return choose(on_coat, triple(coat, coat, coat), base);
}

/// A direction drawn with layered_eval()'s pdf, or by a delta lobe. It is not valid where a microfacet sent
/// it to the wrong side.
INLINE BsdfSample layered_sample(const LayeredClosure* bsdf, const ShadingPoint* surface, real u, real turn,
                                 real choice) {
    const real wide_chance = bsdf->front_chance + bsdf->behind_chance,
               past_coat = wide_chance + bsdf->coat_chance;
    const mask wide = choice < wide_chance,
               wide_behind = HAS_FAR_SIDE ? wide && choice >= bsdf->front_chance : INTEGER(0);
    const mask on_coat = HAS_CLEARCOAT ? !wide && choice < past_coat : INTEGER(0);
    Ggx ggx = bsdf->ggx;
    if (HAS_CLEARCOAT) {
        ggx.normal = choose(on_coat, bsdf->coat.ggx.normal, ggx.normal);
        ggx.roughness = on_coat ? bsdf->coat.ggx.roughness : ggx.roughness;
        ggx.tangent = choose(on_coat, grey(0.0f), ggx.tangent);
    }

    // The cosine and the visible normals both start from a point of a spherical cap.
    const Vector view = normalised(stretched(ggx, HAS_ANISOTROPY, surface->outgoing));
    const real drop = wide ? 1.0f - safe_sqrt(1.0f - u) : u * visible_cap_depth(ggx, view);
    const Vector axis = choose(
        wide, choose(wide_behind, negated(surface->shading_normal), surface->shading_normal), ggx.normal);
    const Vector cap_point = direction_at(axis, sample_cone(drop, REAL(1.0f)), turn);
    const Vector microfacet = visible_microfacet(ggx, HAS_ANISOTROPY, view, cap_point);
    const real cosine = dot3(microfacet, surface->outgoing);
    Vector direction = negated(mirrored_in(surface->outgoing, microfacet));

    const real passing_chance = transmission_chance(bsdf, cosine);
    const mask passes =
        HAS_LAYERED_GLASS ? !wide && !on_coat && choice - past_coat < bsdf->microfacet_chance * passing_chance
                          : INTEGER(0);
    if (ANY(passes)) {
        const Vector through = choose(
            bsdf->glass.refracts, refracted_direction(bsdf->glass, surface->outgoing, microfacet, cosine),
            choose(is_smooth(ggx), negated(surface->outgoing), mirrored_in(direction, ggx.normal)));
        direction = choose(passes, through, direction);
    }

    BsdfSample sample = {0};
    sample.direction = choose(wide, cap_point, direction);
    const real side = dot3(direction, ggx.normal);
    sample.valid = wide || (passes ? side < 0.0f
                                   : side > 0.0f && !crosses_surface(surface, direction) &&
                                         (on_coat || bsdf->microfacet_chance > 0.0f));
    sample.is_delta = !wide && is_smooth(ggx);
    if (ANY(sample.is_delta))
        sample.delta_weight = delta_weight(bsdf, cosine, on_coat, passes, passing_chance);
    sample.is_diffuse = wide && !wide_behind;
    sample.transmits = passes;
    return sample;
}
