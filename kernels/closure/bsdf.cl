// What a material gives the integrator: a closure, and flags that say all that a path must know of it. Only
// the functions of this file look at the closure itself.

typedef struct {
    mask is_layered;  // otherwise it is axial, or a graph's
    AxialClosure axial;
    LayeredClosure layered;
    GraphLobes graph;
    AlbedoTables tables;
    real choice;

    Vector albedo, mean_normal;  // for the denoiser
    Vector unlit_radiance;
    mask reflects;          // false where every path ends
    mask is_delta;          // it has no lobe that a light's sample could use
    mask is_one_wide_lobe;  // so a light's sample does as well alone as with MIS
    mask is_lit_from_behind;
    mask is_caster;            // its narrow lobes, if it has any, carry photons
    mask is_matte;             // it is nearer to chalk than to metal or glass
    mask has_interior;         // a medium lies behind the surface
    mask may_pass_freely;      // a path that goes through does not spend a bounce
    mask disperses;            // it depends on the context's place in the spectrum
    real diffuse_probability;  // that a sample is_diffuse
    mask is_spherical;         // a medium or hair, which scatters all around and has no normal to speak of
    real breadth;              // of a spherical lobe, from 0 to 1; a guide knows nothing of its shape
    mask has_written_passes;
} Bsdf;

INLINE mask is_graph(const Bsdf* bsdf) {
    return HAS_GRAPHS ? bsdf->graph.here : INTEGER(0);
}

INLINE mask is_spherical(const Bsdf* bsdf) {
    return HAS_VOLUMES || HAS_HAIR ? bsdf->is_spherical : INTEGER(0);
}

/// The normal that a sample which is_diffuse is drawn about.
INLINE Vector diffuse_axis(const Bsdf* bsdf, const ShadingPoint* point) {
    return choose(is_graph(bsdf), bsdf->graph.diffuse_normal, point->shading_normal);
}

INLINE BsdfValue bsdf_eval(const Bsdf* bsdf, const ShadingPoint* point, Vector direction) {
    BsdfValue value = {axial_weight(bsdf->axial, direction), axial_pdf(bsdf->axial, direction)};
    if (SPLITS_LOBES) value.diffuse = choose(bsdf->is_one_wide_lobe, value.weight, grey(0.0f));
    if (ANY(bsdf->is_layered)) {
        const BsdfValue layered = layered_eval(bsdf->tables, &bsdf->layered, point, direction);
        value.weight = choose(bsdf->is_layered, layered.weight, value.weight);
        value.pdf = bsdf->is_layered ? layered.pdf : value.pdf;
        value.narrow_share = bsdf->is_layered ? layered.narrow_share : REAL(0.0f);
        if (SPLITS_LOBES) value.diffuse = choose(bsdf->is_layered, layered.diffuse, value.diffuse);
    }
    if (ANY(is_graph(bsdf))) {
        const BsdfValue graph = graph_eval(&bsdf->graph, direction);
        value.weight = choose(is_graph(bsdf), graph.weight, value.weight);
        value.pdf = is_graph(bsdf) ? graph.pdf : value.pdf;
        value.narrow_share = is_graph(bsdf) ? graph.narrow_share : value.narrow_share;
        if (SPLITS_LOBES) value.diffuse = choose(is_graph(bsdf), graph.diffuse, value.diffuse);
    }
    return value;
}

INLINE BsdfSample choose_sample(mask here, BsdfSample one, BsdfSample other) {
    const BsdfSample sample = {choose(here, one.direction, other.direction),
                               here ? one.valid : other.valid,
                               here ? one.is_delta : other.is_delta,
                               choose(here, one.delta_weight, other.delta_weight),
                               here ? one.is_diffuse : other.is_diffuse,
                               here ? one.transmits : other.transmits,
                               one.path_flags,
                               one.roughness};
    return sample;
}

INLINE BsdfSample bsdf_sample(const Bsdf* bsdf, const ShadingPoint* point, real u, real turn) {
    const AxialClosure axial = bsdf->axial;
    BsdfSample sample = {
        choose(axial.is_sharp, axial.axis, direction_at(axial.axis, axial_angle(axial, u), turn)),
        !INTEGER(0), is_delta(axial), axial.weight, INTEGER(0)};
    if (ANY(bsdf->is_layered))
        sample = choose_sample(bsdf->is_layered, layered_sample(&bsdf->layered, point, u, turn, bsdf->choice),
                               sample);
    if (ANY(is_graph(bsdf)))
        sample = choose_sample(is_graph(bsdf), graph_sample(&bsdf->graph, u, turn, bsdf->choice), sample);
    return sample;
}

/// About what each kind of lobe scatters.
typedef struct {
    Vector diffuse, glossy, transmission;
} LobeColours;

INLINE LobeColours lobe_colours(const Bsdf* bsdf, const ShadingPoint* point, mask wanted) {
    const mask is_wide = bsdf->is_one_wide_lobe,
               may_pass = bsdf->has_interior || bsdf->axial.transmits || bsdf->axial.index > 0.0f;
    LobeColours colours = {choose(is_wide, bsdf->albedo, grey(0.0f)),
                           choose(is_wide, grey(0.0f), bsdf->albedo),
                           choose(!is_wide && may_pass, bsdf->albedo, grey(0.0f))};
    if (ANY(bsdf->is_layered)) {
        const LayeredClosure* layered = &bsdf->layered;
        const Split split =
            split_at(layered, clamped_unit(dot3(layered->ggx.normal, point->outgoing)), false);
        const Vector diffuse = along(along(layered->diffuse, layered->diffuse_behind, REAL(1.0f)),
                                     layered->sheen.colour, REAL(0.1f));
        colours.diffuse = choose(bsdf->is_layered, diffuse, colours.diffuse);
        colours.glossy = choose(bsdf->is_layered, along(split.reflected, grey(0.04f), layered->coat.weight),
                                colours.glossy);
        colours.transmission = choose(bsdf->is_layered, split.transmitted, colours.transmission);
    }
    Float4Lanes diffuse = to_lanes(colours.diffuse, REAL(0.0f)),
                glossy = to_lanes(colours.glossy, REAL(0.0f)),
                transmission = to_lanes(colours.transmission, REAL(0.0f));
    for (int lane = 0; HAS_GRAPHS && lane < LANES; ++lane) {
        if (!integer_in(wanted && is_graph(bsdf), lane)) continue;
        const Closures* closures = bsdf->graph.closures + lane;
        put_vector(&diffuse, lane, closures->diffuse_colour);
        put_vector(&glossy, lane, closures->glossy_colour);
        put_vector(&transmission, lane, closures->transmission_colour);
    }
    const LobeColours all = {from_lanes(diffuse), from_lanes(glossy), from_lanes(transmission)};
    return all;
}

/// The direction that its one wide lobe lies around.
INLINE Vector wide_lobe_axis(const Bsdf* bsdf) {
    return bsdf->axial.axis;
}

/// Of the lobe that gave the sample. Going by the sample's pdf instead would take the rare tails of sharp
/// lobes for rough.
INLINE real sampled_roughness(const Bsdf* bsdf, BsdfSample sample) {
    const Clearcoat coat = bsdf->layered.coat;
    real roughness = bsdf->layered.ggx.roughness;
    if (HAS_CLEARCOAT) roughness = coat.weight > 0.0f ? lesser(roughness, coat.ggx.roughness) : roughness;
    roughness = greater(roughness, sample.is_diffuse ? bsdf->diffuse_probability : REAL(0.0f));
    roughness = bsdf->is_layered ? roughness : bsdf->is_one_wide_lobe ? REAL(1.0f) : REAL(0.0f);
    return sample.is_delta ? REAL(0.0f) : is_graph(bsdf) ? sample.roughness : roughness;
}

/// The index of refraction that a ray in this direction goes into, over the one that it came through.
INLINE real index_crossed(const Bsdf* bsdf, const ShadingPoint* point, Vector direction) {
    const Glass glass = bsdf->layered.glass;
    const real axial = HAS_GLASS ? (bsdf->axial.index > 0.0f ? bsdf->axial.index : REAL(1.0f)) : REAL(1.0f);
    if (!HAS_SOLID_GLASS) return bsdf->is_layered ? REAL(1.0f) : axial;
    return is_graph(bsdf)      ? (crosses_surface(point, direction) ? bsdf->graph.index : REAL(1.0f))
           : !bsdf->is_layered ? axial
           : glass.refracts && crosses_surface(point, direction) ? glass.index
                                                                 : REAL(1.0f);
}

/// That a sample is from a lobe that carries photons.
INLINE real narrow_chance(const Bsdf* bsdf) {
    const LayeredClosure* layered = &bsdf->layered;
    const real chance = (has_narrow_microfacets(layered) ? layered->microfacet_chance : REAL(0.0f)) +
                        (has_narrow_coat(layered) ? layered->coat_chance : REAL(0.0f));
    return is_graph(bsdf)     ? bsdf->graph.narrow_chance
           : bsdf->is_layered ? chance
           : bsdf->is_caster  ? REAL(1.0f)
                              : REAL(0.0f);
}

/// From now on, only those lobes are sampled.
INLINE void keep_narrow_lobes(Bsdf* bsdf) {
    LayeredClosure* layered = &bsdf->layered;
    const real scale = fast_div(REAL(1.0f), narrow_chance(bsdf) + 1e-20f);
    layered->front_chance = layered->behind_chance = REAL(0.0f);
    layered->microfacet_chance *= has_narrow_microfacets(layered) ? scale : REAL(0.0f);
    layered->coat_chance *= has_narrow_coat(layered) ? scale : REAL(0.0f);
    for (int lane = 0; HAS_GRAPHS && lane < LANES; ++lane) {
        if (integer_in(is_graph(bsdf), lane)) keep_narrow_lobes_of(bsdf->graph.closures + lane);
    }
}

/// About the solid angle of the narrowest of them that is not a delta.
INLINE real narrow_lobe_width(const Bsdf* bsdf) {
    const LayeredClosure* layered = &bsdf->layered;
    real roughness = is_smooth(layered->ggx) ? REAL(1.0f) : layered->ggx.roughness;
    if (HAS_CLEARCOAT) {
        const mask counts = has_narrow_coat(layered) && !is_smooth(layered->coat.ggx);
        roughness = counts ? lesser(roughness, layered->coat.ggx.roughness) : roughness;
    }
    const real alpha = roughness * roughness;
    const real width = lesser(8.0f * PI * alpha * alpha, REAL(0.25f));
    return is_graph(bsdf) ? bsdf->graph.narrow_width : width;
}

INLINE ClearPassage clear_passage(const Bsdf* bsdf, const ShadingPoint* point) {
    const LayeredClosure* layered = &bsdf->layered;
    const real cosine = dot3(layered->ggx.normal, point->outgoing);
    const Split split = split_at(layered, cosine, true);
    ClearPassage passage = {
        scaled(split.transmitted, is_smooth(layered->ggx) ? layered->passage : REAL(0.0f)),
        choose(layered->glass.refracts,
               refracted_direction(layered->glass, point->outgoing, layered->ggx.normal, cosine),
               negated(point->outgoing)),
        average(split.reflected), layered->glass.refracts ? layered->glass.index : REAL(1.0f)};
    if (!ANY(is_graph(bsdf))) return passage;
    const ClearPassage graph = graph_passage(&bsdf->graph, point);
    passage.transmittance = choose(is_graph(bsdf), graph.transmittance, passage.transmittance);
    passage.direction = choose(is_graph(bsdf), graph.direction, passage.direction);
    passage.reflectance = is_graph(bsdf) ? graph.reflectance : passage.reflectance;
    passage.index = is_graph(bsdf) ? graph.index : passage.index;
    return passage;
}
