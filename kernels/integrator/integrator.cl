// The integrator: the stages of one segment of a path, over one Path. The three drivers take
// them in this order:
//
//     segment_query, intersect      geometry finds the closest hit
//     shade_volume                  the way there: the media, the lamps, or an escape to the sky
//     run_graphs                    the program of a shader graph, if that is what was hit
//     gather_emission               the light of what was hit
//     pass_sheer_surfaces           a graph's transparency, from where the segment goes on
//     evaluate_material             its closure, given path_context()
//     go_beneath                    a walk under the surface, to another point and its closure
//     shade_surface                 photons, a light's sample, which leaves a shadow ray pending, the bounce
//     pending_query, intersect      geometry finds what is in the shadow ray's way
//     shade_shadow                  its light, or its arrival at clear glass
//     cross_clear_glass             from where it sets off again, given pane_context()

INLINE RayQuery segment_query(World world, Path* path) {
    next_bounce(&path->sampler);
    path->ray.direction = normalised(path->ray.direction);
    const mask is_first = path->segments == 0;
    real reach = camera_reach(world, path->ray.direction, path->time, is_first,
                              (HAS_GRAPHS ? largest(path->throughput) : path->throughput.x) == 0.0f);
    if (HAS_GRAPHS) reach = is_first ? greater(reach - path->travelled, REAL(0.0f)) : reach;
    integer later = HAS_LOBE_VISIBILITY ? catcher_rules(path) | path->lobe_rule : catcher_rules(path);
    if (HAS_SHADOWLESS) later = passes_shadowless(path) ? later | (int)SURFACE_NO_SHADOW : later;
    const integer rules = HAS_CULLING ? (is_first ? INTEGER(RAY_FROM_CAMERA) : later) : INTEGER(0);
    return closest_query(world, path->ray, reach, rules, salt_of(path, false));
}

/// Carries the path to its hit, or to where it scatters on the way. Returns the lanes that have not escaped.
INLINE mask shade_volume(World world, Path* path, Hit* hit, mask alive) {
    log_arrival(world, path->segments, average(path->radiance), alive);
    path->segments += 1;
    // A segment that has gone through a sheer surface has looked already.
    if (HAS_CATCHER) gather_unshadowed(world, path, HAS_GRAPHS ? alive && path->travelled == 0.0f : alive);
    const mask is_split = HAS_SHADOWLESS ? split_at_shadowless(path, *hit) : INTEGER(0);
    if (HAS_MEDIA) sample_flight(world, path, hit);
    gather_lamps(world, path, hit->distance, false, alive && !is_split);
    if (HAS_VOLUMES)
        add_light(path, alive && !is_split && !was_split(path), fly_through_volumes(world, path, hit, alive));
    path->throughput = attenuated(world, path->throughput, path->media[0], hit->distance, true);
    const mask escapes = alive && hit->id < 0 && !hit->in_medium;
    gather_environment(world, path, escapes);
    return !escapes;
}

INLINE ShadingContext path_context(World world, const Path* path, const ShadingPoint* point) {
    const integer around = has_flag(point, SURFACE_SOLID) ? medium_around(path, point) : INTEGER(-1);
    // Light that a shadow ray brings through this glass must not come again through a rougher copy of it.
    const mask stays_smooth =
        shadows_cross_glass(world) ? has_flag(point, SURFACE_CLEAR) && path->bsdf_pdf > 0.0f : INTEGER(0);
    const ShadingContext context = {
        draw(path->sampler, DRAW_LOBE),
        medium_of(world, around).index,
        REGULARISES ? (stays_smooth ? REAL(0.0f) : path->least_roughness) : REAL(0.0f),
        fabs(path->place_in_spectrum),
        least_reflection(path),
        may_go_beneath(path, point),
        omitted_caustics(world, path)};
    return context;
}

/// Takes a path on from a surface, or from a point in a medium. Returns the lanes that go on.
INLINE mask shade_surface(World world, Path* path, const ShadingPoint* point, const Bsdf* bsdf, mask alive) {
    // Clearing all of the last shadow ray frees a GPU's registers.
    const ShadowRay none = {0};
    if (HAS_BVH && LANES == 1) path->shadow = none;
    const mask is_hole = is_held_out(path, point);
    write_passes(path, alive && is_hole, REAL(0.0f), grey(0.0f), grey(0.0f));
    if (HAS_CULLING && !keep_lanes(&alive, !is_hole)) return alive;
    if (HAS_UNLIT) add_light(path, alive, carried(path, path->throughput, bsdf->unlit_radiance, REAL(1.0f)));
    if (HAS_DISPERSION) narrow_spectrum(path, alive && bsdf->disperses);
    const mask is_unwritten = HAS_VOLUMES || HAS_SUBSURFACE ? alive && !bsdf->has_written_passes : alive;
    write_passes(path, is_unwritten, REAL(1.0f), bsdf->albedo, bsdf->mean_normal);
    write_lobe_colours(path, point, bsdf, grey(0.0f), is_unwritten);
    if (HAS_CATCHER) meet_catcher(world, path, point, alive);
    if (HAS_SHADOWLESS) meet_shadowless(path, point);

    Vertex vertex = {point, bsdf, lighting_at(world, path->lighting, point, bsdf)};
    vertex.unlit_by = unlit_by_at(world, point, alive);
    path->segments_left -= 1;
    const mask spent = is_out_of_segments(vertex.lighting, path->segments_left);
    const mask at_depth_limit =
        HAS_LAYERED_GLASS && is_glass_free(world) ? spent && bsdf->may_pass_freely : INTEGER(0);
    if (!keep_lanes(&alive, bsdf->reflects && (!spent || at_depth_limit))) return alive;
    note_bounce(path, alive);
    weigh_vertex(world, path, &vertex, alive);

    // A last segment can only find a light, and the light's own sample does that without another ray.
    const mask ends_here = HAS_LIGHT_TREE
                               ? INTEGER(0)
                               : has_one_segment_left(world, path->segments_left) && bsdf->is_one_wide_lobe &&
                                     INTEGER(world.data->samples_every_light);
    const mask sees_lights = alive && !at_depth_limit && !bsdf->is_delta && !is_ghost(path) &&
                             INTEGER(world.data->light_count) > 0;
    merge_photons(world, path, &vertex, sees_lights);
    if (ANY(sees_lights)) sample_direct_light(world, path, &vertex, sees_lights, ends_here);

    if (!keep_lanes(&alive, !ends_here)) return alive;
    const mask goes_on = scatter(world, path, &vertex, at_depth_limit, alive);
    return alive && goes_on;
}

INLINE RayQuery pending_query(const Path* path) {
    const ShadowRay* shadow = &path->shadow;
    return shadow_query(shadow->ray, shadow->distance, shadow->light,
                        HAS_LIGHT_RULES ? catcher_rules(path) | shadow->rules : catcher_rules(path),
                        salt_of(path, true));
}

INLINE ShadingContext pane_context(World world, const Path* path, const ShadingPoint* point) {
    const ShadingContext context = {REAL(0.0f), medium_of(world, medium_around_pane(path, point)).index,
                                    REAL(0.0f), fabs(path->place_in_spectrum)};
    return context;
}
