// The integrator: one light path, a segment at a time.

/// Shades the end of a segment. Returns the lanes that go on.
INLINE mask shade(World world, Path* path, Hit hit, mask alive) {
    const KernelData* data = world.data;
    const mask scatters = HAS_MEDIA ? cross_medium(path, &hit) : INTEGER(0);
    const mask escapes = alive && hit.id < 0 && !scatters;
    gather_environment(world, path, escapes);
    alive = alive && !escapes;
    if (!ANY(alive)) return alive;

    const SurfaceInteraction surface = interaction_at(world, path->ray, hit, alive, scatters);
    gather_emission(world, path, &surface, alive);
    const BsdfContext context = {draw(path->sampler, DRAW_LOBE), REAL(1.0f), REAL(0.0f),
                                 fabs(path->place_in_spectrum)};
    const Bsdf bsdf = bsdf_at(world, &surface, context, alive);
    if (HAS_UNLIT) add_light(path, alive, carried(path, path->throughput, bsdf.unlit_radiance, REAL(1.0f)));
    if (HAS_DISPERSION) narrow_spectrum(path, alive && bsdf.disperses);
    write_passes(world, path, alive, REAL(1.0f), bsdf.albedo, surface.shading_normal);

    path->after_matte = scatters ? path->after_matte : INTEGER(data->classic) && bsdf.is_matte;
    path->segments_left -= 1;
    alive = alive && bsdf.reflects && (path->after_matte ? path->segments_left + 1 : path->segments_left) > 0;
    if (!ANY(alive)) return alive;
    if (HAS_MEDIA) change_medium(world, path, &surface, bsdf.scn.transmits);

    // A last segment can only find a light, and the light's own sample does that without another ray.
    const mask ends_here = !HAS_TRIANGLES
                               ? path->segments_left == (data->classic ? 0 : 1) &&
                                     is_diffuse(bsdf.scn.lobe) && INTEGER(data->samples_every_light)
                               : INTEGER(0);
    const mask sees_lights = alive && !bsdf.is_delta && INTEGER(data->light_count) > 0;
    if (ANY(sees_lights)) sample_direct_light(world, path, &surface, &bsdf, sees_lights, ends_here);

    alive = alive && !ends_here;
    if (!ANY(alive)) return alive;
    const mask carries_light = scatter(world, path, &surface, &bsdf);
    const mask survives = survives_roulette(path);
    return alive && carries_light && survives;
}

/// The nearest listed sphere on the next segment.
INLINE Hit begin_segment(World world, Path* path) {
    next_bounce(&path->sampler);
    path->ray.direction = normalised(path->ray.direction);
    return nearest_listed(world, path->ray);
}

/// Traces one segment and shades its end. Returns the lanes that go on.
INLINE mask advance(World world, Path* path, mask alive) {
    Hit hit = begin_segment(world, path);
    if (!HAS_BVH) return shade(world, path, hit, alive);
    hit = search_bvh(world, path->ray, hit, alive, INTEGER(-1), false, salt_of(path));
    path->shadow.pending = INTEGER(0);
    alive = shade(world, path, hit, alive);
    const ShadowRay shadow = path->shadow;
    if (!ANY(shadow.pending)) return alive;
    hit = search_bvh(world, shadow.ray, no_hit(shadow.distance), shadow.pending, shadow.light, true,
                     shadow_salt_of(path));
    add_light(path, shadow.pending && hit.id < 0, shadow.radiance);
    return alive;
}
