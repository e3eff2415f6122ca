// Surfaces that cast no shadow. Shadow rays pass them, so a bounce that looks for the same lights must too.
// Half of such rays do, and if they passed any they go on as ghosts, which only collect light. The other half
// are shaded there. Each then counts double.

enum {
    PATH_IS_GHOST = 1,
    PATH_WAS_SPLIT = 2,  // a ghost has taken the light that comes through, so this path must not
};

INLINE mask is_ghost(const Path* path) {
    return HAS_SHADOWLESS ? path->shadowless == PATH_IS_GHOST : INTEGER(0);
}

INLINE mask was_split(const Path* path) {
    return HAS_SHADOWLESS ? path->shadowless == PATH_WAS_SPLIT : INTEGER(0);
}

INLINE mask may_split(const Path* path) {
    return path->shadowless == 0 &&
           (path->bsdf_pdf > 0.0f || (LIGHT_PATHS ? path->merging > 0.0f : INTEGER(0)));
}

/// Whether the segment in hand passes them.
INLINE mask passes_shadowless(const Path* path) {
    return is_ghost(path) || (may_split(path) && as_integer(draw_bits(path->sampler, DRAW_PIXEL_Y)) < 0);
}

/// Returns the lanes that are to be shaded on such a surface, and so leave the way there to their ghosts.
INLINE mask split_at_shadowless(Path* path, Hit hit) {
    const mask splits = hit.meets_shadowless && may_split(path), passes = passes_shadowless(path);
    path->throughput = choose(splits, scaled(path->throughput, REAL(2.0f)), path->throughput);
    path->shadowless = splits && passes ? INTEGER(PATH_IS_GHOST) : path->shadowless;
    return splits && !passes;
}

/// For a path that has had the emission of the surface, and has not bounced yet.
INLINE void meet_shadowless(Path* path, const ShadingPoint* point) {
    const mask here = has_flag(point, SURFACE_NO_SHADOW);
    path->shadowless = here && may_split(path) ? INTEGER(PATH_WAS_SPLIT) : path->shadowless;
}

/// A path that was split stays so for as long as it only goes on through.
INLINE void leave_shadowless(Path* path, const ShadingPoint* point, BsdfSample sample, mask passes_on) {
    const mask through = has_flag(point, SURFACE_NO_SHADOW) ? crosses_surface(point, sample.direction) ||
                                                                  (sample.is_delta && !point->from_outside)
                                                            : passes_on;
    path->shadowless = was_split(path) && !through ? INTEGER(0) : path->shadowless;
}
