// Russian roulette. With nothing learned, it goes by the throughput alone. Otherwise a ray is traced in
// proportion to the light that its cell has led to before, over the noise of the whole path (after Vorba and
// Křivánek 2016, and Rath et al. 2022). So dim paths end early, and those that are heading for bright places
// go on.

#define ROULETTE_BELOW 0.4f  // the throughput under which a path may be ended
#define LEAST_SURVIVAL 0.1f  // a cell may hide something bright that its training missed
// A cell's moments are averaged over all views, and say little of what a glossy lobe is about to find. Its
// rays are taken to matter up to this many times more.
#define GLOSSY_CAUTION 16.0f
#define LONG_PATH 36
// Each guided bounce may raise a path's weight, so with no end to them a bright room's variance has no bound.
#define GUIDED_SEGMENTS 12
#define SHADOW_WINDOW 2.0f  // a shadow ray is sure to be traced if it brings the noise over this

/// Finds the vertex's cell, and from that what the rays that leave it are expected to matter for.
INLINE void weigh_vertex(World world, Path* path, Vertex* vertex, mask wanted) {
    const Bsdf* bsdf = vertex->bsdf;
    wanted = wanted && !bsdf->is_delta;
    Cell cell = cell_at(world, vertex->point, is_spherical(bsdf), wanted);
    cell.guided_fraction = is_spherical(bsdf) ? cell.guided_fraction * bsdf->breadth : cell.guided_fraction;
    cell.guided_fraction = path->segments > GUIDED_SEGMENTS ? REAL(0.0f) : cell.guided_fraction;
    vertex->cell = cell;
    if (!LEARNS) return;
    // Even black has a highlight.
    vertex->weight = average(times(path->throughput, along(bsdf->albedo, grey(1.0f), REAL(0.05f))));
    train_vertex(world, vertex->point, cell, vertex->weight, is_spherical(bsdf), wanted);

    const real noise = vertex->weight * cell.deviation;
    path->roulette_scale =
        path->roulette_scale == 0.0f && noise > 1e-30f ? fast_div(REAL(1.0f), noise) : path->roulette_scale;
    const real gloss = 1.0f - bsdf->diffuse_probability;
    const real scale = vertex->weight * path->roulette_scale * (1.0f + GLOSSY_CAUTION * gloss * gloss);
    const mask known = cell.deviation > 0.0f && scale > 0.0f;
    vertex->shadow_survival =
        known ? lesser(greater(scale * cell.direct, REAL(LEAST_SURVIVAL)), REAL(1.0f)) : REAL(1.0f);
    vertex->bounce_survival =
        known ? lesser(greater(scale * cell.indirect, REAL(LEAST_SURVIVAL)), REAL(1.0f)) : REAL(0.0f);
    // A guided path has a low throughput because it is heading for light, and a mirror does not change that.
    vertex->bounce_survival =
        bsdf->is_delta && path->roulette_scale > 0.0f ? REAL(1.0f) : vertex->bounce_survival;
}

/// The probability of tracing a shadow ray that would bring `light`.
INLINE real shadow_survival(const Path* path, const Vertex* vertex, real light) {
    if (!LEARNS) return REAL(1.0f);
    const real worth = SHADOW_WINDOW * light * path->roulette_scale;
    return path->roulette_scale > 0.0f ? lesser(worth, vertex->shadow_survival) : REAL(1.0f);
}

/// For a path that has just scattered.
INLINE real bounce_survival(const Path* path, const Vertex* vertex) {
    const real strength = largest(path->throughput) * (1.0f / ROULETTE_BELOW);
    const real survival = vertex->bounce_survival > 0.0f && strength > 0.0f ? vertex->bounce_survival
                                                                            : lesser(strength, REAL(1.0f));
    if (!HAS_RECORDS) return survival;
    // Glass and mirrors lose little, and could hold a path for long.
    const mask is_lossless = vertex->bsdf->is_delta || vertex->bsdf->has_interior;
    const real most = is_lossless && path->segments > LONG_PATH ? REAL(0.95f) : REAL(1.0f);
    // What shows through glass gives the alpha.
    const mask gives_alpha = HAS_LAYERED_GLASS ? path->only_transmitted && strength > 0.0f : INTEGER(0);
    return gives_alpha ? REAL(1.0f) : lesser(survival, most);
}

INLINE mask survives_roulette(Path* path, real survival) {
    path->throughput = scaled(path->throughput, fast_div(REAL(1.0f), survival));
    return draw(path->sampler, DRAW_ROULETTE) < survival && survival > 1e-30f;
}
