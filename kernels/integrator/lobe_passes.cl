// The passes that sort light by the kind of lobe that the camera's ray met. A light's sample there has its
// own shares, and all that comes after the bounce has those of the bounce's direction.

/// The SURFACE_ flag of what a ray in this direction does not see.
INLINE integer lobe_rule_towards(const ShadingPoint* point, Vector direction, mask is_diffuse) {
    const integer rule = crosses_surface(point, direction) ? INTEGER(SURFACE_NO_TRANSMISSION)
                         : is_diffuse                      ? INTEGER(SURFACE_NO_DIFFUSE)
                                                           : INTEGER(SURFACE_NO_GLOSSY);
    return HAS_PHASE ? (point->hit.in_medium ? INTEGER(SURFACE_NO_SCATTER) : rule) : rule;
}

INLINE real share_of(real part, real whole) {
    return whole > 1e-20f ? clamped_unit(fast_div(part, whole)) : REAL(0.0f);
}

/// Notes them only at the first vertex.
INLINE void note_shares(LobeShares* shares, const Path* path, const ShadingPoint* point, Vector direction,
                        BsdfValue value, mask is_delta, mask wanted) {
    wanted = wanted && path->passes.bounces == 1;
    const Vector diffuse =
        triple(share_of(value.diffuse.x, value.weight.x), share_of(value.diffuse.y, value.weight.y),
               share_of(value.diffuse.z, value.weight.z));
    shares->diffuse =
        choose(wanted, choose(is_delta || point->hit.in_medium, grey(0.0f), diffuse), shares->diffuse);
    shares->rest = wanted ? lobe_rule_towards(point, direction, INTEGER(0)) : shares->rest;
}

/// `beneath` is the colour of what goes under the surface.
INLINE void write_lobe_colours(Path* path, const ShadingPoint* point, const Bsdf* bsdf, Vector beneath,
                               mask wanted) {
    wanted = wanted && path->segments == 1 && !point->hit.in_medium;
    if (!HAS_LOBE_PASSES || !ANY(wanted)) return;
    const LobeColours colours = lobe_colours(bsdf, point, wanted);
    LobePasses* passes = &path->lobe_passes;
    passes->diffuse_colour = choose(
        wanted, times(path->throughput, along(colours.diffuse, beneath, REAL(1.0f))), passes->diffuse_colour);
    passes->glossy_colour = choose(wanted, times(path->throughput, colours.glossy), passes->glossy_colour);
    passes->transmission_colour =
        choose(wanted, times(path->throughput, colours.transmission), passes->transmission_colour);
}

/// What falls to the lobes that are not diffuse, if they are of this kind.
INLINE Vector rest_of(LobeShares shares, int rule, Vector light) {
    return choose(shares.rest == rule, minus(light, times(light, shares.diffuse)), grey(0.0f));
}

INLINE void put_lobe_light(real* values, const LobePasses* passes, int rule, Vector sampled, Vector direct,
                           Vector indirect) {
    put_channels(values,
                 along(rest_of(passes->of_sample, rule, sampled), rest_of(passes->of_bounce, rule, direct),
                       REAL(1.0f)),
                 3);
    put_channels(values + 3, rest_of(passes->of_bounce, rule, indirect), 3);
}

/// The finished path's value in each of the film's channels.
INLINE void channel_values(const Path* path, real values[ALL_CHANNELS]) {
    put_film_passes(path, values);
    if (!HAS_LOBE_PASSES) return;
    const LobePasses* passes = &path->lobe_passes;
    const mask caught = path->passes.caught;
    const Vector emitted = triple(values[EMITTED_CHANNEL], values[EMITTED_CHANNEL + 1],
                                  values[EMITTED_CHANNEL + 2]),
                 all_direct =
                     triple(values[DIRECT_CHANNEL], values[DIRECT_CHANNEL + 1], values[DIRECT_CHANNEL + 2]);
    const Vector sampled = choose(caught, grey(0.0f), passes->sampled_light),
                 direct = minus(all_direct, sampled),
                 indirect = choose(caught, grey(0.0f), minus(minus(path->radiance, emitted), all_direct));
    put_channels(values + EMISSION_CHANNEL, minus(emitted, passes->shown_environment), 3);
    put_channels(values + ENVIRONMENT_CHANNEL, passes->environment, 3);
    put_channels(values + DIFFUSE_COLOUR_CHANNEL, passes->diffuse_colour, 3);
    put_channels(values + GLOSSY_COLOUR_CHANNEL, passes->glossy_colour, 3);
    put_channels(values + TRANSMISSION_COLOUR_CHANNEL, passes->transmission_colour, 3);
    put_channels(values + DIFFUSE_DIRECT_CHANNEL,
                 along(times(sampled, passes->of_sample.diffuse), times(direct, passes->of_bounce.diffuse),
                       REAL(1.0f)),
                 3);
    put_channels(values + DIFFUSE_INDIRECT_CHANNEL, times(indirect, passes->of_bounce.diffuse), 3);
    put_lobe_light(values + GLOSSY_DIRECT_CHANNEL, passes, SURFACE_NO_GLOSSY, sampled, direct, indirect);
    put_lobe_light(values + TRANSMISSION_DIRECT_CHANNEL, passes, SURFACE_NO_TRANSMISSION, sampled, direct,
                   indirect);
    put_lobe_light(values + VOLUME_DIRECT_CHANNEL, passes, SURFACE_NO_SCATTER, sampled, direct, indirect);
}
