// The stages for a vector of lanes that take them in step. A GPU's lane does the same if there is no BVH.

/// Takes the pending shadow rays to their lights, or to what stops them.
INLINE void trace_shadow_ray(World world, Path* path, Closures* closures) {
    ShadowRay* shadow = &path->shadow;
    while (ANY(shadow->pending)) {
        const Hit hit = intersect(world, pending_query(path), shadow->pending);
        const mask on_glass = shade_shadow(world, path, shadow, hit);
        if (!ANY(on_glass)) return;
        ShadingPoint point = shading_point_at(world, shadow->ray, hit, on_glass);
        const ShadingContext context = pane_context(world, path, &point);
        run_graphs(world, &point, closures, context, shadow_graph_ray(path), on_glass);
        const Bsdf bsdf = evaluate_material(world, &point, context, on_glass);
        shadow->pending = cross_clear_glass(path, &point, &bsdf, on_glass);
    }
}

/// One segment, with its shadow ray. Returns the lanes that go on.
INLINE mask advance(World world, Path* path, mask alive) {
    Hit hit = intersect(world, segment_query(world, path), alive);
    if (!keep_lanes(&alive, shade_volume(world, path, &hit, alive))) return alive;
    ShadingPoint point = shading_point_at(world, path->ray, hit, alive);
    const ShadingContext context = path_context(world, path, &point);
    Closures closures[LANES];
    run_graphs(world, &point, closures, context, graph_ray(path), alive);
    gather_emission(world, path, &point, alive);
    path->shadow.pending = INTEGER(0);
    const mask passes = pass_sheer_surfaces(world, path, &point);
    if (HAS_GRAPHS && !keep_lanes(&alive, !passes)) return passes;
    // Shading changes every lane.
    PathWords passing;
    if (LANES > 1 && ANY(passes)) passing.path = *path;
    Bsdf bsdf = evaluate_material(world, &point, context, alive);
    go_beneath(world, path, &point, &bsdf, alive);
    alive = shade_surface(world, path, &point, &bsdf, alive);
    if (HAS_BVH) trace_shadow_ray(world, path, closures);
    if (LANES > 1 && ANY(passes)) restore_lanes(path, &passing, passes);
    return alive || passes;
}
