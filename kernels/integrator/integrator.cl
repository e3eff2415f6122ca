// The integrator: one light path, a segment at a time.

INLINE BsdfContext context_at(World world, const Path* path, const SurfaceInteraction* surface,
                              HitKind kind) {
    // Light that a shadow ray brings through this glass must not come again through a rougher copy of it.
    const mask stays_smooth = (kind.flags & TRIANGLE_CLEAR) != 0 && path->bsdf_pdf > 0.0f;
    const BsdfContext context = {
        draw(path->sampler, DRAW_LOBE), index_of_solid(world, solid_around(path, surface, kind)),
        REGULARISES ? (stays_smooth ? REAL(0.0f) : path->least_roughness) : REAL(0.0f),
        fabs(path->place_in_spectrum)};
    return context;
}

/// False if none is left. A lone lane's mask becomes a constant, which NVIDIA's compiler would not work out.
INLINE bool keep_lanes(mask* alive, mask wanted) {
    *alive = *alive && wanted;
    if (!ANY(*alive)) return false;
    if (LANES == 1) *alive = !INTEGER(0);
    return true;
}

/// Takes a path on from a surface, or from a point in a medium. Returns the lanes that go on.
INLINE mask bounce(World world, Path* path, SurfaceInteraction surface, Bsdf bsdf, HitKind kind, mask alive) {
    const KernelData* data = world.data;
    const mask scatters = surface.in_medium;
    // Clearing all of the last shadow ray frees a GPU's registers.
    const ShadowRay none = {0};
    if (HAS_BVH && LANES == 1) path->shadow = none;
    if (HAS_UNLIT) add_light(path, alive, carried(path, path->throughput, bsdf.unlit_radiance, REAL(1.0f)));
    if (HAS_DISPERSION) narrow_spectrum(path, alive && bsdf.disperses);
    write_passes(path, alive, REAL(1.0f), bsdf.albedo, surface.shading_normal);
    if (HAS_CATCHER) meet_catcher(world, path, kind, alive);

    path->was_after_matte = path->after_matte;
    path->after_matte = scatters ? path->after_matte : INTEGER(data->classic) && bsdf.is_matte;
    path->segments_left -= 1;
    const mask spent = (path->after_matte ? path->segments_left + 1 : path->segments_left) <= 0;
    const mask at_depth_limit = HAS_MESH_GLASS ? spent && surface.is_permeable : INTEGER(0);
    if (!keep_lanes(&alive, bsdf.reflects && (!spent || at_depth_limit))) return alive;
    note_bounce(path, alive);
    if (HAS_MEDIA) change_medium(world, path, &surface, bsdf.scn.transmits);

    const Prospects prospects = prospects_at(world, path, &surface, &bsdf, alive);

    // A last segment can only find a light, and the light's own sample does that without another ray.
    const mask ends_here = !HAS_LIGHT_TREE
                               ? path->segments_left == (data->classic ? 0 : 1) &&
                                     is_diffuse(bsdf.scn.lobe) && INTEGER(data->samples_every_light)
                               : INTEGER(0);
    const mask sees_lights = alive && !at_depth_limit && !bsdf.is_delta && INTEGER(data->light_count) > 0;
    if (ANY(sees_lights))
        sample_direct_light(world, path, &surface, &bsdf, prospects, kind, sees_lights, ends_here);

    if (!keep_lanes(&alive, !ends_here)) return alive;
    const mask goes_on = scatter(world, path, &surface, &bsdf, prospects, kind, at_depth_limit, alive);
    return alive && goes_on;
}

/// Shades the end of a segment, and returns the lanes that go on. With `for_shadow` it does so for shadow
/// rays that have met clear glass, so that a GPU needs only one copy of the long code that makes a BSDF.
INLINE mask shade(World world, Path* path, Hit hit, mask alive, bool for_shadow) {
    mask scatters = INTEGER(0);
    if (!for_shadow) {
        log_arrival(world, path->segments, average(path->radiance), alive);
        path->segments += 1;
        if (HAS_CATCHER) gather_unshadowed(world, path, alive);
        if (HAS_MEDIA) scatters = cross_medium(path, &hit);
        const mask escapes = alive && hit.id < 0 && !scatters;
        gather_lamps(world, path, hit.distance, alive);
        gather_environment(world, path, escapes);
        if (!keep_lanes(&alive, !escapes)) return alive;
    }

    SurfaceInteraction surface =
        interaction_at(world, for_shadow ? path->shadow.ray : path->ray, hit, alive, scatters);
    const HitKind kind = kind_of_hit(world, hit, alive && !scatters);
    const mask from_outside = surface.from_outside;
    BsdfContext context = context_at(world, path, &surface, kind);
    if (for_shadow) {
        // A ray that is not bent meets each face at the angle of the light outside.
        surface.from_outside = from_outside || path->shadow.to_delta_light;
        context.outer_index = index_of_solid(world, solid_around_pane(path, kind));
        context.least_roughness = REAL(0.0f);
    } else {
        path->throughput = absorbed(world, path->throughput, path->solids[0], hit.distance);
        gather_emission(world, path, &surface, alive);
    }
    const Bsdf bsdf = bsdf_at(world, &surface, context, alive);
    if (for_shadow) return cross_clear_glass(path, &surface, &bsdf, kind, from_outside, alive);
    return bounce(world, path, surface, bsdf, kind, alive);
}

/// Ends the camera's rays at its far plane, and at once those that carry nothing.
INLINE Hit clipped(World world, const Path* path, Hit hit) {
    const float range = HAS_TRIANGLES || HAS_LENS ? world.data->depth_range : 0.0f;
    const mask is_first = path->segments == 0;
    if ((!HAS_DISTORTION && range == 0.0f) || !ANY(is_first)) return hit;
    const real cosine = dot3(path->ray.direction, camera_at(world, path->time).forward);
    real reach = range > 0.0f ? fast_div(REAL(range), cosine) : REAL(FAR);
    if (HAS_DISTORTION) reach = path->throughput.x == 0.0f ? REAL(0.0f) : reach;
    const mask is_cut = is_first && reach < hit.distance;
    hit.distance = is_cut ? reach : hit.distance;
    hit.id = is_cut ? INTEGER(-1) : hit.id;
    return hit;
}

/// The nearest listed sphere on the next segment.
INLINE Hit begin_segment(World world, Path* path) {
    next_bounce(&path->sampler);
    path->ray.direction = normalised(path->ray.direction);
    return clipped(world, path, nearest_listed(world, path->ray));
}

INLINE integer segment_rules(const Path* path) {
    const integer later = HAS_LOBE_VISIBILITY ? catcher_rules(path) | path->lobe_rule : catcher_rules(path);
    return HAS_CULLING ? (path->segments == 0 ? INTEGER(RAY_FROM_CAMERA) : later) : INTEGER(0);
}

/// Traces one segment and shades its end. Returns the lanes that go on.
INLINE mask advance(World world, Path* path, mask alive) {
    Hit hit = begin_segment(world, path);
    if (!HAS_BVH) return shade(world, path, hit, alive, false);
    hit = search_bvh(world, path->ray, hit, alive, INTEGER(-1), segment_rules(path), salt_of(path));
    path->shadow.pending = INTEGER(0);
    alive = shade(world, path, hit, alive, false);
    for (ShadowRay* shadow = &path->shadow; ANY(shadow->pending);) {
        hit = search_bvh(world, shadow->ray, no_hit(shadow->distance), shadow->pending, shadow->light,
                         RAY_SHADOW | catcher_rules(path), shadow_salt_of(path));
        end_shadow_ray(world, path, hit);
        if (!HAS_CLEAR_GLASS) break;
        shadow->pending = (kind_of_hit(world, hit, shadow->pending).flags & TRIANGLE_CLEAR) != 0;
        if (ANY(shadow->pending)) shadow->pending = shade(world, path, hit, shadow->pending, true);
    }
    return alive;
}
