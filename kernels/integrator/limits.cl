// PathLimits: what ends, omits or blurs a path by the kinds of its bounces. The rules are those of Cycles'
// settings, so that a picture that was lit there looks the same.

/// Of one kind, whose byte of Path::ray_depths starts at `shift`.
INLINE integer bounces_of(const Path* path, uint shift) {
    return as_integer(path->ray_depths >> shift & 255u);
}

INLINE bool is_glass_free(World world) {
    return !LIMITS_PATHS || world.data->limits.is_glass_free;
}

INLINE bool shadows_cross_glass(World world) {
    return !LIMITS_PATHS || world.data->limits.shadows_cross_glass;
}

INLINE bool filters_glossy(World world) {
    return LIMITS_PATHS && world.data->limits.inverse_filter_glossy > 0.0f;
}

/// After a bounce that the history has counted. The one that passes a limit may only find light.
INLINE mask is_past_limits(World world, const Path* path) {
    const PathLimits limits = world.data->limits;
    return bounces_of(path, 8) > limits.diffuse || bounces_of(path, 16) > limits.glossy ||
           bounces_of(path, 24) > limits.transmission;
}

/// A shadow ray through glass stands in for a bounce here and one at each crossing.
INLINE void limit_shadow_ray(World world, const Path* path, ShadowRay* shadow) {
    const PathLimits limits = world.data->limits;
    const integer left = min(limits.transmission - bounces_of(path, 24), path->segments_left - 1);
    shadow->glass_left = limits.is_glass_free                   ? INTEGER(FREE_CROSSINGS)
                         : bounces_of(path, 8) < limits.diffuse ? left
                                                                : INTEGER(0);
    if (!limits.shadows_cross_glass) shadow->glass_left = INTEGER(0);
    shadow->sheer_left = limits.transparent - as_integer(path->ray_flags >> 8);
}

INLINE integer omitted_caustics(World world, const Path* path) {
    if (!LIMITS_PATHS) return INTEGER(0);
    return (as_integer(path->ray_flags) & (int)PATH_DIFFUSE) != 0
               ? INTEGER(world.data->limits.omitted_caustics)
               : INTEGER(0);
}

/// Whether only diffuse lobes may send the path this way. A graph has left the others out already.
INLINE mask omits_caustic(World world, const Path* path, const Vertex* vertex, Vector direction) {
    const integer kind = crosses_surface(vertex->point, direction) ? INTEGER(NO_REFRACTIVE_CAUSTICS)
                                                                   : INTEGER(NO_REFLECTIVE_CAUSTICS);
    return (omitted_caustics(world, path) & kind) != 0 && !is_graph(vertex->bsdf) &&
           !vertex->point->hit.in_medium;
}

/// The vertex's closure, without the caustics that are switched off.
INLINE BsdfValue limited_eval(World world, const Path* path, const Vertex* vertex, Vector direction) {
    BsdfValue value = bsdf_eval(vertex->bsdf, vertex->point, direction);
    if (LIMITS_PATHS)
        value.weight = choose(omits_caustic(world, path, vertex, direction), value.diffuse, value.weight);
    return value;
}

/// The least roughness of what follows a bounce of this pdf. The less likely the bounce, the rougher.
INLINE real filtered_roughness(World world, BsdfSample sample, real pdf) {
    const real alpha = 0.5f * safe_sqrt(1.0f - pdf * world.data->limits.inverse_filter_glossy);
    return sample.is_delta ? REAL(0.0f) : safe_sqrt(alpha);
}
