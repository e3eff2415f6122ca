// A graph's transparency and its holdout. A ray goes through a sheer surface or is shaded there, by chance.
// One that goes through takes up the same segment again from the far side, so it has not bounced.

#define LEAST_LOBE_WEIGHT 0.1f  // even black has a highlight

typedef union {
    Path path;
    integer words[sizeof(Path) / sizeof(integer)];
} PathWords;

INLINE void restore_lanes(Path* path, const PathWords* saved, mask restored) {
    PathWords now = {*path};
    for (uint word = 0; word < sizeof(Path) / sizeof(integer); ++word)
        now.words[word] = restored ? saved->words[word] : now.words[word];
    *path = now.path;
}

/// Where the alpha may be under 1, what the camera sees of the surface itself adds to the alpha.
INLINE void settle_alpha(World world, Path* path, real covered, real passed_on, mask here) {
    if (!tracks_alpha(world)) return;
    Passes* passes = &path->passes;
    here = here && path->segments == 1;
    passes->alpha = here ? mul_add(passes->unsettled, clamped_unit(covered), passes->alpha) : passes->alpha;
    passes->unsettled = here ? passes->unsettled * passed_on : passes->unsettled;
}

/// Returns the lanes that go through. The others' throughput allows for their chance of staying.
INLINE mask pass_sheer_surfaces(World world, Path* path, const ShadingPoint* point) {
    const mask here = has_flag(point, SURFACE_GRAPH);
    if (!ANY(here)) return INTEGER(0);
    Float4Lanes lanes = to_lanes(grey(0.0f), REAL(0.0f));
    RealLanes holdout = {REAL(0.0f)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(here, lane)) continue;
        const Closures* closures = point->closures + lane;
        const float beneath =
            HAS_SUBSURFACE ? dot_xyz(closures->subsurface.weight, closures->subsurface.albedo) : 0.0f;
        const float albedo = (sum_xyz(closures->albedo) + beneath) * (1.0f / 3.0f);
        put_float4(&lanes, lane, closures->transparency,
                   closures->count > 0 || beneath > 0.0f ? greater(albedo, LEAST_LOBE_WEIGHT) : 0.0f);
        holdout.lane[lane] = closures->holdout;
    }
    const Vector transparency = from_lanes(lanes);
    // As with any limit on bounces, the crossing that passes it may only find light.
    const integer crossed = as_integer(path->ray_flags >> 8);
    const int most = LIMITS_PATHS ? world.data->limits.transparent : FREE_CROSSINGS - 1;
    const real clear = crossed <= most ? average(transparency) : REAL(0.0f);
    const real chance =
        clear > 1e-6f ? (lanes.w.all > 0.0f ? fast_div(clear, clear + lanes.w.all) : REAL(1.0f)) : REAL(0.0f);
    const mask passes = draw(path->sampler, DRAW_PIXEL_Y) < chance;
    const real gain = chance > 0.0f ? fast_div(REAL(1.0f), passes ? chance : 1.0f - chance) : REAL(1.0f);
    settle_alpha(world, path, is_held_out(path, point) ? REAL(0.0f) : 1.0f - clear - holdout.all,
                 passes ? lesser(clear, REAL(1.0f)) * gain : REAL(0.0f), here);
    if (!ANY(chance > 0.0f)) return INTEGER(0);

    path->throughput = scaled(choose(passes, times(path->throughput, transparency), path->throughput), gain);
    if (HAS_SHADOWLESS) {
        const integer before = path->shadowless;
        meet_shadowless(path, point);
        path->shadowless = passes ? path->shadowless : before;
    }
    cross_boundary(path, point, passes && has_flag(point, SURFACE_SOLID));
    // Stepping along the ray keeps it on its line, as far as that clears the surface.
    const real step = fast_div(point->clearance, greater(point->cosine, REAL(0.05f)));
    const Vector beyond = along(along(point->position, path->ray.direction, step), point->normal,
                                lesser(point->cosine * step - point->clearance, REAL(0.0f)));
    path->ray.origin = choose(passes, beyond, path->ray.origin);
    path->travelled = passes ? path->travelled + point->hit.distance + step : path->travelled;
    path->segments = passes ? path->segments - 1 : path->segments;
    if (LIMITS_PATHS)
        path->segments_left =
            passes && crossed == most ? min(path->segments_left, INTEGER(1)) : path->segments_left;
    path->ray_flags = passes ? path->ray_flags + 256u : path->ray_flags;
    return passes;
}
