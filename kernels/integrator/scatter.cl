// How a path leaves a vertex: by its BSDF, by the guide of its cell, or aimed at a sphere that makes
// caustics.

/// Frosted glass would lose light under a lower depth, so that is made up to about this inside it.
#define LEAST_DEPTH_IN_GLASS 14
#define MOST_REGULARISED 0.6f

/// Whether a bounce does not count against the depth: it passes through glass, or is reflected inside it.
INLINE mask is_free_bounce(World world, const ShadingPoint* point, BsdfSample sample, integer segments) {
    if (!HAS_LAYERED_GLASS || !is_glass_free(world)) return INTEGER(0);
    const mask within = has_flag(point, SURFACE_SOLID) && !point->from_outside && !sample.is_diffuse;
    return (sample.transmits || (within && segments + world.data->segment_limit <= LEAST_DEPTH_IN_GLASS)) &&
           segments < world.data->segment_limit + FREE_CROSSINGS;
}

/// Notes what the next vertex must know of this one. `passes_on` is for a way that a shadow ray would take
/// too.
INLINE void leave_vertex(Path* path, const Vertex* vertex, BsdfSample sample, real pdf, mask passes_on) {
    const ShadingPoint* point = vertex->point;
    const Receiver receiver = receiver_at(vertex);
    path->receiver_normal = choose(passes_on, path->receiver_normal, receiver.normal);
    path->cell = passes_on ? path->cell : receiver.cell;
    path->bsdf_pdf = passes_on ? path->bsdf_pdf : sample.is_delta ? REAL(0.0f) : pdf;
    path->travelled = passes_on ? path->travelled + point->hit.distance : REAL(0.0f);
    path->lighting = choose_lighting(passes_on, path->lighting, vertex->lighting);
    if (KEEPS_HISTORY) add_to_history(path, point, vertex->bsdf, sample);
    if (HAS_LIGHT_RULES) path->unlit_by = vertex->unlit_by;
    if (HAS_SHADOWLESS) leave_shadowless(path, point, sample, passes_on);
    enter_medium(path, point, vertex->bsdf, sample.direction);
    if (HAS_LAYERED_GLASS)
        path->only_transmitted = path->only_transmitted && sample.transmits && sample.is_delta;
}

/// Aims the next ray; false where the path ends. At the depth's limit, only a bounce that is free goes on.
INLINE mask scatter(World world, Path* path, const Vertex* vertex, mask at_depth_limit, mask wanted) {
    const ShadingPoint* point = vertex->point;
    const Bsdf* bsdf = vertex->bsdf;
    const Cell cell = vertex->cell;
    const real u = draw(path->sampler, DRAW_BOUNCE_RADIUS), turn = draw_turn(path->sampler, DRAW_BOUNCE_TURN);

    // A ray that was not aimed weighs more for it, and that must not compound.
    const mask aimed = CAUSTIC_TARGETS > 0 ? bsdf->is_one_wide_lobe && path->segments_left > 1 &&
                                                 path->caustic_weight < 1.5f * film_exposure(world.data)
                                           : INTEGER(0);
    const Mixture mixture = mix_caustic_targets(world, wide_lobe_axis(bsdf), point->position, aimed);
    const mask is_guidable = LEARNS ? is_spherical(bsdf) : INTEGER(0);
    const real own =
        is_guidable ? fast_div(fabs(u - cell.guided_fraction), 1.000001f - cell.guided_fraction) : u;
    BsdfSample sample = bsdf_sample(
        bsdf, point, CAUSTIC_TARGETS > 0 ? lesser(fast_div(u, mixture.lobe_probability), REAL(1.0f)) : own,
        turn);
    if (ANY(aimed))
        sample.direction = aim_at_target(world, mixture, point->position, sample.direction, u, turn);

    const mask guided = LEARNS ? wanted && (is_guidable ? u < cell.guided_fraction
                                                        : sample.is_diffuse && cell.guided_fraction > 0.0f)
                               : INTEGER(0);
    if (ANY(guided)) {
        sample.direction =
            choose(guided, guided_direction(world, cell, diffuse_axis(bsdf, point), u, turn, guided),
                   sample.direction);
        sample.valid = sample.valid || guided;
        if (HAS_GRAPHS)
            sample.path_flags =
                guided && !is_guidable ? INTEGER(PATH_DIFFUSE | PATH_REFLECTION) : sample.path_flags;
    }

    BsdfValue value = limited_eval(world, path, vertex, sample.direction);
    if (LIMITS_PATHS)
        sample.valid =
            sample.valid && !(sample.is_delta && omits_caustic(world, path, vertex, sample.direction));
    const mask passes_on = shadows_cross_glass(world) ? follows_shadow_ray(path, point, sample) : INTEGER(0);
    const mask keeps_diffuse =
        HAS_LIGHT_RULES
            ? keep_one_kind(&value, uniform_from(scramble(draw_bits(path->sampler, DRAW_BOUNCE_TURN))))
            : INTEGER(0);
    if (HAS_LOBE_PASSES)
        note_shares(&path->lobe_passes.of_bounce, path, point, sample.direction, value, sample.is_delta,
                    wanted);
    carry_footprint(world, path, vertex, sample, wanted);
    follow_chain(path, vertex, sample, value, passes_on);
    // With --regularise, no surface after this bounce is smoother. Photons make that needless.
    if (REGULARISES && !LIGHT_PATHS)
        path->least_roughness =
            greater(path->least_roughness,
                    filters_glossy(world) ? filtered_roughness(world, sample, value.pdf)
                                          : lesser(sampled_roughness(bsdf, sample), REAL(MOST_REGULARISED)));
    if (LEARNS) {
        const real pdf =
            guided_pdf(world, cell, point, bsdf, sample.direction, value.pdf, wanted && !sample.is_delta);
        value.weight = scaled(value.weight, pdf > 1e-20f ? fast_div(value.pdf, pdf) : REAL(0.0f));
        value.pdf = pdf;
    }
    path->caustic_weight *=
        aimed ? fast_div(value.pdf, mixture_pdf(world, mixture, point->position, sample.direction, value.pdf))
              : REAL(1.0f);
    path->throughput = times(path->throughput, choose(sample.is_delta, sample.delta_weight, value.weight));
    leave_vertex(path, vertex, sample, at_depth_limit ? REAL(0.0f) : value.pdf, passes_on);
    if (HAS_LIGHT_RULES || HAS_LOBE_VISIBILITY) {
        const mask is_diffuse = HAS_LIGHT_RULES  ? keeps_diffuse && !sample.is_delta
                                : is_graph(bsdf) ? (sample.path_flags & (int)PATH_DIFFUSE) != 0
                                                 : sample.is_diffuse || bsdf->is_one_wide_lobe;
        path->lobe_rule = lobe_rule_towards(point, sample.direction, is_diffuse);
    }
    const mask is_free = is_free_bounce(world, point, sample, path->segments);
    if (HAS_LAYERED_GLASS) path->segments_left = is_free ? path->segments_left + 1 : path->segments_left;
    if (LIMITS_PATHS)
        path->segments_left =
            is_past_limits(world, path) ? min(path->segments_left, INTEGER(1)) : path->segments_left;
    path->ray.origin = ray_origin_from(point, sample.direction);
    path->ray.direction = sample.direction;

    const real survival = bounce_survival(path, vertex);
    if (trains(world)) {
        const integer bin =
            sample.is_diffuse || is_guidable ? guide_bin(cell.index, sample.direction) : INTEGER(-1);
        log_bounce(world, path->segments, cell, bin, fast_div(vertex->weight, survival), !bsdf->is_delta,
                   wanted);
    }
    const mask survives = survives_roulette(path, survival);
    return sample.valid && (passes_on || !is_ghost(path)) && (!aimed || value.pdf > 1e-20f) && survives &&
           (is_free || !at_depth_limit);
}
