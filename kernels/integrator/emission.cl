// The light that a ray finds: on the emitter that it hits, on the lamps that it passes, and in the
// environment. A sample of a light may find the same, so the two share it by multiple importance sampling
// (MIS), with the power heuristic (Veach and Guibas 1995).

#define LARGEST_PDF_RATIO 1e15f  // its square is finite

/// The share that falls to a strategy whose pdf is `ratio` times the other's.
INLINE real mis_weight(real ratio) {
    return fast_div(ratio * ratio, 1.0f + ratio * ratio);
}

/// The vertex that the ray left, as light_pick() saw it. Panes on the way are left out.
INLINE Receiver last_receiver(const Path* path) {
    const Vector point =
        HAS_CLEAR_GLASS ? along(path->ray.origin, path->ray.direction, -path->travelled) : path->ray.origin;
    const Receiver receiver = {point, path->receiver_normal, path->cell};
    return receiver;
}

/// What the path gets from the light `id`, whose own sample would have come this way with `light_pdf`.
/// `dimming` is what the way there does to its radiance, and the throughput does not hold yet.
INLINE Vector light_met(World world, const Path* path, integer id, Vector radiance, Vector dimming,
                        real light_pdf, real cosine, mask met) {
    LightVerdict verdict = {INTEGER(0)};
    if (HAS_LIGHT_RULES) verdict = light_verdict(world, id, path->unlit_by, path->segments - 2, met);
    const mask is_caustic =
        has_photons(world) ? met && ends_chain(path) && light_pdf > 0.0f && !verdict.has_rules : INTEGER(0);
    real kept = was_split(path) ? REAL(0.0f) : REAL(1.0f);
    if (ANY(is_caustic))
        kept *= share_of_light_met(world, path, average(radiance), is_sampled(world, id, is_caustic));
    mask shared = met && path->bsdf_pdf > 0.0f && light_pdf > 0.0f && !is_in_pane(path);
    if (HAS_LIGHT_RULES)
        shared = shared && !(verdict.has_rules && (as_integer(path->ray_flags) & (int)PATH_SINGULAR) != 0);
    if (ANY(shared)) light_pdf *= light_pmf(world, last_receiver(path), id, shared);
    const real ratio = lesser(fast_div(path->bsdf_pdf, light_pdf), REAL(LARGEST_PDF_RATIO));
    const real share = shared && light_pdf > 0.0f ? mis_weight(ratio) : REAL(1.0f);
    const real weight = share * kept * lighting_gain(world, path->lighting, id, cosine);
    const Vector light = carried(path, path->throughput, times(radiance, dimming), weight);
    const real gain = clamp_factor(world, light, path->segments > 2);
    return scaled(light,
                  HAS_LIGHT_RULES ? gain * ruled_gain(path, verdict, shared && light_pdf > 0.0f) : gain);
}

INLINE void gather_emission(World world, Path* path, const ShadingPoint* point, mask wanted) {
    const Emission emission = emission_of(world, point, wanted && !is_held_out(path, point));
    if (!ANY(emission.emits)) return;
    const real pdf = light_pdf(world, point, last_receiver(path).point, path->travelled, emission.emits);
    add_light(path, emission.emits,
              light_met(world, path, point->hit.id, emission.radiance, grey(1.0f), pdf, point->cosine,
                        emission.emits));
}

/// The lamps that have a size, within `distance`. They block nothing, and the camera sees only those whose
/// rules say so.
INLINE void gather_lamps(World world, Path* path, real distance, bool is_unshadowed, mask wanted) {
    if (!HAS_SIZED_LAMPS) return;
    const Vector origin = last_receiver(path).point;
    IntegerLanes node = {INTEGER(0)};
    if (!HAS_LIGHT_RULES) wanted = wanted && path->segments > 1;
    while (ANY(wanted)) {
        Float4Lanes met = to_lanes(grey(0.0f), REAL(0.0f));
        IntegerLanes id = {INTEGER(-1)};
        RealLanes ahead = {REAL(0.0f)};
        for (int lane = 0; lane < LANES; ++lane) {
            if (!integer_in(wanted, lane)) continue;
            const float4 from = float4_in(origin, lane), direction = float4_in(path->ray.direction, lane);
            const float start = real_in(path->travelled, lane), limit = real_in(distance, lane) + start;
            const bool is_glint = integer_in(has_footprint(path), lane);
            while ((id.lane[lane] = next_lamp_along(world, node.lane + lane, from, direction, limit,
                                                    is_glint ? WIDEST_GLINT : 0.0f)) >= 0) {
                const OneLightSample sample = glint_of_lamp(
                    world, path, lane, world.lamps + (id.lane[lane] - FIRST_LAMP), from, is_glint);
                if (!(sample.inverse_pdf > 0.0f && sample.distance > start && sample.distance <= limit))
                    continue;
                const float4 tint =
                    lamp_emission(world, world.lamps + (id.lane[lane] - FIRST_LAMP), from, sample.direction,
                                  sample.distance, history_in(graph_ray(path), lane));
                put_float4(&met, lane, HAS_GRAPHS ? sample.radiance * tint : sample.radiance,
                           fast_div(1.0f, sample.inverse_pdf));
                ahead.lane[lane] = sample.distance - start;
                break;
            }
        }
        wanted = id.all >= 0;
        const real gain =
            HAS_LAMP_GAIN ? (is_near_lamp(id.all, ahead.all) ? path->lamp_gain : REAL(1.0f)) : REAL(1.0f);
        Vector dimming = attenuated(world, triple(gain, gain, gain), path->media[0], ahead.all, true);
        if (!is_unshadowed) dimming = through_volumes(world, path, dimming, path->ray, ahead.all, wanted);
        add_light(path, wanted,
                  light_met(world, path, id.all, from_lanes(met), dimming, met.w.all, REAL(1.0f), wanted));
    }
}

INLINE void gather_environment(World world, Path* path, mask escapes) {
    const int transparent = CHANNELS > COLOUR_CHANNELS && world.data->sky.transparent;
    write_passes(path, escapes, REAL(transparent ? 0.0f : 1.0f), grey(0.0f), grey(0.0f));
    // Its pass has it even where the picture does not.
    const mask is_seen = HAS_LOBE_PASSES ? escapes && path->segments == 1 : INTEGER(0);
    if (transparent) {
        const mask through_glass = HAS_LAYERED_GLASS && world.data->sky.transparent == 2
                                       ? escapes && path->only_transmitted
                                       : INTEGER(0);
        path->passes.alpha =
            through_glass ? greater(1.0f - average(path->throughput), REAL(0.0f)) : path->passes.alpha;
        escapes = escapes && path->segments > 1 && !through_glass;
    }
    const mask is_shown = escapes;
    if (HAS_LOBE_PASSES) escapes = escapes || is_seen;
    if (!HAS_SKY || !ANY(escapes)) return;
    const mask is_glint = HAS_SKY_MAP ? escapes && has_footprint(path) : INTEGER(0);
    real depth = REAL(0.0f);
    Vector direction = path->ray.direction;
    if (ANY(is_glint)) direction = jitter_for_glint(world, path, &depth, is_glint);
    SkyView sky = look_at_sky(world, direction, graph_ray(path), escapes);
    if (ANY(depth > 0.0f)) sky.radiance = glint_of_sky(world, path, sky, depth);
    const real pdf = sky.inverse_pdf > 0.0f ? fast_div(REAL(1.0f), sky.inverse_pdf) : REAL(0.0f);
    const Vector light = light_met(world, path, sky.id, sky.radiance, grey(1.0f), pdf, REAL(1.0f), escapes);
    add_light(path, is_shown, light);
    if (!HAS_LOBE_PASSES) return;
    LobePasses* passes = &path->lobe_passes;
    passes->environment = choose(is_seen, light, passes->environment);
    passes->shown_environment = choose(is_seen && is_shown, light, passes->shown_environment);
}
