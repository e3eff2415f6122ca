// Russian roulette. With nothing learned, it goes by the throughput alone. Otherwise a ray is traced in
// proportion to the light that its cell has led to before, over the noise of the whole path (after Vorba and
// Křivánek 2016, and Rath et al. 2022). So dim paths end early, and those that are heading for bright places
// go on.

#define ROULETTE_BELOW 0.4f  // the throughput under which a path may be ended
#define LEAST_SURVIVAL 0.1f  // a cell may hide something bright that its training missed
// A cell's moments are averaged over all views, and say little of what a glossy lobe is about to find. Its
// rays are taken to matter up to this many times more.
#define GLOSSY_CAUTION 16.0f
#define SHADOW_WINDOW 2.0f  // a shadow ray is sure to be traced if it brings the noise over this

/// What the paths through a vertex are expected to matter for.
typedef struct {
    Cell cell;
    real weight;  // the throughput times the albedo
    real direct_survival,
        survival;  // of its shadow ray and of its bounce; the second is 0 if it is not known
} Prospects;

INLINE Prospects prospects_at(World world, Path* path, const SurfaceInteraction* surface, const Bsdf* bsdf,
                              mask wanted) {
    wanted = wanted && !bsdf->is_delta;
    const Cell cell = cell_at(world, surface, wanted);
    Prospects prospects = {cell, REAL(0.0f), REAL(1.0f), REAL(0.0f)};
    if (!LEARNS) return prospects;
    // Even black has a highlight.
    prospects.weight = average(times(path->throughput, along(bsdf->albedo, grey(1.0f), REAL(0.05f))));
    train_vertex(world, surface, cell, prospects.weight, wanted);

    const real noise = prospects.weight * cell.deviation;
    path->roulette_scale =
        path->roulette_scale == 0.0f && noise > 1e-30f ? fast_div(REAL(1.0f), noise) : path->roulette_scale;
    const real gloss = 1.0f - bsdf->diffuse_probability;
    const real scale = prospects.weight * path->roulette_scale * (1.0f + GLOSSY_CAUTION * gloss * gloss);
    const mask known = cell.deviation > 0.0f && scale > 0.0f;
    prospects.direct_survival =
        known ? lesser(greater(scale * cell.direct, REAL(LEAST_SURVIVAL)), REAL(1.0f)) : REAL(1.0f);
    prospects.survival =
        known ? lesser(greater(scale * cell.indirect, REAL(LEAST_SURVIVAL)), REAL(1.0f)) : REAL(0.0f);
    // A guided path has a low throughput because it is heading for light, and a mirror does not change that.
    prospects.survival = bsdf->is_delta && path->roulette_scale > 0.0f ? REAL(1.0f) : prospects.survival;
    return prospects;
}

/// The probability of tracing a shadow ray that would bring `light`.
INLINE real shadow_survival(const Path* path, Prospects prospects, real light) {
    if (!LEARNS) return REAL(1.0f);
    const real worth = SHADOW_WINDOW * light * path->roulette_scale;
    return path->roulette_scale > 0.0f ? lesser(worth, prospects.direct_survival) : REAL(1.0f);
}

/// For a path that has just scattered.
INLINE real bounce_survival(World world, const Path* path, Prospects prospects) {
    const real strength = largest(path->throughput) * (1.0f / ROULETTE_BELOW);
    const real survival =
        prospects.survival > 0.0f && strength > 0.0f ? prospects.survival : lesser(strength, REAL(1.0f));
    if (!HAS_MESH_GLASS) return survival;
    // Clear glass loses nothing, and could hold a path for long. What shows through it gives the alpha.
    const real most = path->segments > world.data->segment_limit + 24 ? REAL(0.95f) : REAL(1.0f);
    return path->only_transmitted && strength > 0.0f ? REAL(1.0f) : lesser(survival, most);
}

INLINE mask survives_roulette(Path* path, real survival) {
    path->throughput = scaled(path->throughput, fast_div(REAL(1.0f), survival));
    return draw(path->sampler, DRAW_ROULETTE) < survival && survival > 1e-30f;
}
