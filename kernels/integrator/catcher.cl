// A shadow catcher shows the background, dimmed or brightened as the rest of the scene changes the light that
// the catcher gets. So a path that starts on one also sums the light that would have come with nothing in the
// way, from the very same samples. engine/film/catcher.cpp takes the ratio, which is exactly 1 where nothing
// is in the way.

/// For the surfaces that paths have just met.
INLINE void meet_catcher(World world, Path* path, const ShadingPoint* point, mask wanted) {
    const mask caught = wanted && path->segments == 1 && has_flag(point, SURFACE_CATCHER);
    if (!ANY(caught)) return;
    Passes* passes = &path->passes;
    passes->caught = passes->caught || caught;
    if (world.data->sky.transparent) {
        passes->alpha = caught ? REAL(0.0f) : passes->alpha;
        passes->clear_catcher = choose(caught, grey(1.0f), passes->clear_catcher);
    } else if (HAS_SKY) {
        passes->backdrop =
            choose(caught,
                   scaled(look_at_sky(world, path->ray.direction, graph_ray(path), caught).radiance,
                          REAL(film_exposure(world.data))),
                   passes->backdrop);
    }
}

/// What the catcher's bounce would find in the lamps and the environment, whatever it really meets.
INLINE void gather_unshadowed(World world, Path* path, mask wanted) {
    wanted = wanted && path->passes.caught && path->segments == 2;
    if (!ANY(wanted)) return;
    const Vector radiance = path->radiance;
    path->radiance = path->passes.unshadowed;
    gather_lamps(world, path, REAL(FAR), true, wanted);
    gather_environment(world, path, wanted);
    path->passes.unshadowed = path->radiance;
    path->radiance = radiance;
}

/// Whether a glowing triangle's sample is of the inside of a closed mesh, which only that mesh hides.
INLINE mask is_inside_of_glow(World world, integer light, Vector direction, mask wanted) {
    IntegerLanes inside = {INTEGER(0)};
    for (int lane = 0; HAS_GLOW && HAS_TRIANGLES && lane < LANES; ++lane) {
        if (!integer_in(wanted && light >= FIRST_TRIANGLE && light < FIRST_LAMP, lane)) continue;
        __global const LightNode* leaf = world.light_nodes + leaf_of(world, integer_in(light, lane));
        inside.lane[lane] = leaf->gain > 0.0f && dot_xyz(leaf->cone, float4_in(direction, lane)) > 0.0f;
    }
    return inside.all != 0;
}

/// A light's sample, before its shadow ray. No bounce looks for a sphere or a mesh, so their samples take the
/// whole weight: `whole` times their share.
INLINE void note_unshadowed(World world, Path* path, integer light, Vector direction, Vector radiance,
                            real whole, mask wanted) {
    wanted = wanted && path->passes.caught && path->segments == 1;
    wanted = wanted && !is_inside_of_glow(world, light, direction, wanted);
    const Vector sum = along(path->passes.unshadowed, radiance, light < FIRST_LAMP ? whole : REAL(1.0f));
    path->passes.unshadowed = choose(wanted, sum, path->passes.unshadowed);
}

/// The rays that leave a catcher pass all catchers, or a curved one would show its own shading.
INLINE integer catcher_rules(const Path* path) {
    return HAS_CATCHER ? (path->passes.caught && path->segments == 1 ? INTEGER(SURFACE_CATCHER) : INTEGER(0))
                       : INTEGER(0);
}
