// The integrator: one light path, a segment at a time.

#define ROULETTE_BELOW 0.4f  // the throughput under which a path may be ended

/// Carries the ray through its medium. Where it scatters, the hit is brought forward to that point.
INLINE mask cross_medium(Path* path, Hit* hit) {
    const real depth = -0.69314718f * fast_log2(1.0f - draw(path->sampler, DRAW_FLIGHT));
    const mask scatters = path->scattering > 0.0f && depth < path->scattering * hit->distance;
    hit->distance = scatters ? fast_div(greater(depth, REAL(0.0f)), path->scattering) : hit->distance;
    path->throughput = scaled(path->throughput, survival(path->scattering + path->absorption, hit->distance));
    return scatters;
}

INLINE void write_passes(World world, Path* path, mask wanted, real alpha, Vector albedo, Vector normal) {
    const mask first =
        CHANNELS > COLOUR_CHANNELS ? wanted && path->segments_left == world.data->segment_limit : INTEGER(0);
    path->alpha = first ? alpha : path->alpha;
    path->albedo = choose(first, albedo, path->albedo);
    path->normal = choose(first, normal, path->normal);
}

INLINE void leave_scene(World world, Path* path, mask leaves) {
    const int transparent = CHANNELS > COLOUR_CHANNELS && world.data->sky.transparent;
    write_passes(world, path, leaves, REAL(transparent ? 0.0f : 1.0f), grey(0.0f), grey(0.0f));
    if (transparent) leaves = leaves && path->segments_left < world.data->segment_limit;
    if (!HAS_SKY || !ANY(leaves)) return;
    const Float4Lanes sky = look_at_sky(world, path->ray.direction, leaves);
    meet_emitter(world, path, leaves, from_lanes(sky), REAL(world.data->sky.chance), sky.w.all, REAL(1.0f));
}

INLINE void gather_emission(World world, Path* path, Surface surface, Facet facet, real distance,
                            mask on_emitter) {
    if (ANY(on_emitter)) {
        const real solid_angle = solid_angle_of(surface.sphere, path->ray.origin);
        meet_emitter(world, path, on_emitter, surface.colour, surface.detail.x, solid_angle, surface.cosine);
    }
    const mask glows = HAS_EMISSIVE_TRIANGLES ? facet.present && largest(facet.emission) > 0.0f : INTEGER(0);
    if (ANY(glows)) {
        const real solid_angle = fast_div(surface.cosine, distance * distance);
        meet_emitter(world, path, glows, facet.emission, facet.light_density, solid_angle, REAL(1.0f));
    }
}

/// Switches the medium of a ray that crosses a surface, and makes a scattering event look like a bounce.
INLINE void bounce_in_media(const KernelData* data, Path* path, Surface* surface, Bounce* bounce, mask scatters) {
    const mask crosses = bounce->transmitted && !scatters;
    const real scattering = surface->from_outside ? surface->detail.z : REAL(data->scattering);
    const real absorption = surface->from_outside ? surface->detail.w : REAL(data->absorption);
    path->scattering = crosses ? scattering : path->scattering;
    path->absorption = crosses ? absorption : path->absorption;
    bounce->lobe.axis = choose(scatters, path->ray.direction, bounce->lobe.axis);
    bounce->lobe.sharp = bounce->lobe.sharp && !scatters;
    bounce->lobe.glossy = bounce->lobe.glossy && !scatters;
    bounce->lobe.in_medium = scatters;
    surface->normal = choose(scatters, grey(0.0f), surface->normal);
    surface->clearance = scatters ? REAL(0.0f) : surface->clearance;
}

INLINE mask survives_roulette(Path* path) {
    const real strength = largest(path->throughput) * (1.0f / ROULETTE_BELOW);
    const real chance = lesser(strength, REAL(1.0f));
    path->throughput = scaled(path->throughput, fast_div(REAL(1.0f), chance));
    return draw(path->sampler, DRAW_ROULETTE) < chance && chance > 1e-30f;
}

/// Aims the next ray; false where it would carry nothing.
INLINE mask leave_vertex(World world, Path* path, Surface surface, Lobe lobe, Facet facet) {
    const real u = draw(path->sampler, DRAW_BOUNCE_RADIUS), turn = draw_turn(path->sampler, DRAW_BOUNCE_TURN);
    // A ray that was not aimed weighs more for it, and that must not compound.
    const mask aimed = CAUSTIC_TARGETS > 0
                            ? is_diffuse(lobe) && path->segments_left > 1 && path->caustic_weight < 1.5f
                            : INTEGER(0);
    const Mixture mixture = mix_caustic_targets(world, lobe, surface.point, aimed);
    const Vector spread = CAUSTIC_TARGETS > 0 ? sample_mixture(world, mixture, lobe, surface.point, u, turn)
                                          : direction_at(lobe.axis, sample_lobe(lobe, u), turn);
    const real pdf = lobe_pdf(lobe, spread);
    path->ray.direction = choose(lobe.sharp, lobe.axis, spread);
    path->pdf = has_density(lobe) ? pdf : REAL(0.0f);
    path->caustic_weight *=
        aimed ? fast_div(pdf, mixture_pdf(world, mixture, surface.point, spread, pdf)) : REAL(1.0f);
    mask carries_light = !aimed || pdf > 1e-20f;
    if (ANY(facet.present)) {
        Vector direction;
        const mask valid = sample_facet(facet, u, turn, draw(path->sampler, DRAW_LOBE), &direction);
        const Response response = respond_on(facet, surface.normal, direction);
        path->ray.direction = choose(facet.present, direction, path->ray.direction);
        path->pdf = facet.present ? response.pdf : path->pdf;
        path->throughput = choose(facet.present, times(path->throughput, response.tint), path->throughput);
        carries_light = carries_light && (valid || !facet.present);
    }
    path->ray.origin = departure(surface, path->ray.direction);
    return carries_light;
}

/// Shades the end of a segment. Returns the lanes that go on.
INLINE mask shade(World world, Path* path, Hit hit, mask alive) {
    const KernelData* data = world.data;
    const mask scatters = HAS_MEDIA ? cross_medium(path, &hit) : INTEGER(0);
    const mask leaves = alive && hit.id < 0 && !scatters;
    leave_scene(world, path, leaves);
    alive = alive && !leaves;
    if (!ANY(alive)) return alive;

    Surface surface = surface_at(world, path->ray, hit);
    const Facet facet = facet_at(world, path->ray, hit, alive && !scatters, &surface);
    const mask on_emitter = HAS_SPHERES ? alive && !scatters && surface.kind == KIND_EMITTER : INTEGER(0);
    gather_emission(world, path, surface, facet, hit.distance, on_emitter);
    write_passes(world, path, alive, REAL(1.0f),
                choose(scatters, grey(1.0f), choose(facet.present, facet.colour, surface.colour)),
                choose(scatters, grey(0.0f), choose(facet.present, facet.normal, surface.normal)));

    const mask matte =
        facet.present ? facet.metallic + facet.transmission < 0.5f : surface.kind == KIND_MATTE;
    path->after_matte = scatters ? path->after_matte : INTEGER(data->classic) && matte;
    path->segments_left -= 1;
    const integer segments_left = path->after_matte ? path->segments_left + 1 : path->segments_left;
    alive = alive && !on_emitter && segments_left > 0;
    if (!ANY(alive)) return alive;

    Bounce bounce = choose_bounce(surface, path->ray.direction, alive, draw(path->sampler, DRAW_LOBE));
    const mask tinted = bounce.tinted && !scatters && !facet.present;
    path->throughput = choose(tinted, times(path->throughput, surface.colour), path->throughput);
    if (HAS_MEDIA) bounce_in_media(data, path, &surface, &bounce, scatters);

    // A last segment can only find a light, and the light's own sample does that without another ray.
    const mask ends_here = path->segments_left == (data->classic ? 0 : 1) && is_diffuse(bounce.lobe) &&
                           INTEGER(data->samples_every_light);
    const mask sees_lights = alive && has_density(bounce.lobe) && INTEGER(data->light_count) > 0;
    if (ANY(sees_lights))
        sample_direct_light(world, path, surface, bounce.lobe, facet, sees_lights, ends_here);

    alive = alive && !ends_here;
    if (!ANY(alive)) return alive;
    const mask carries_light = leave_vertex(world, path, surface, bounce.lobe, facet);
    const mask survives = survives_roulette(path);
    return alive && carries_light && survives;
}

/// The nearest listed sphere on the next segment.
INLINE Hit begin_segment(World world, Path* path) {
    next_bounce(&path->sampler);
    path->ray.direction = normalised(path->ray.direction);
    return nearest_listed(world, path->ray);
}

INLINE bits salt_of(const Path* path) {
    return draw_bits(path->sampler, DRAW_FLIGHT);
}

/// Traces one segment and shades its end. Returns the lanes that go on.
INLINE mask advance(World world, Path* path, mask alive) {
    Hit hit = begin_segment(world, path);
    if (!HAS_BVH) return shade(world, path, hit, alive);
    hit = search_bvh(world, path->ray, hit, alive, INTEGER(-1), false, salt_of(path));
    path->shadow.pending = INTEGER(0);
    alive = shade(world, path, hit, alive);
    const Shadow shadow = path->shadow;
    if (!ANY(shadow.pending)) return alive;
    hit = search_bvh(world, shadow.ray, no_hit(shadow.distance), shadow.pending, shadow.light, true,
                     ~salt_of(path));
    gather_light(path, shadow.pending && hit.id < 0, shadow.radiance);
    return alive;
}
