// How a path leaves a vertex: its next direction, and whether it goes on at all.

#define ROULETTE_BELOW 0.4f  // the throughput under which a path may be ended

INLINE mask survives_roulette(Path* path) {
    const real strength = largest(path->throughput) * (1.0f / ROULETTE_BELOW);
    const real chance = lesser(strength, REAL(1.0f));
    path->throughput = scaled(path->throughput, fast_div(REAL(1.0f), chance));
    return draw(path->sampler, DRAW_ROULETTE) < chance && chance > 1e-30f;
}

/// Aims the next ray; false where it would carry nothing.
INLINE mask scatter(World world, Path* path, const SurfaceInteraction* surface, const Bsdf* bsdf) {
    const real u = draw(path->sampler, DRAW_BOUNCE_RADIUS), turn = draw_turn(path->sampler, DRAW_BOUNCE_TURN);
    BsdfSample sample = bsdf_sample(bsdf, surface, u, turn);

    // A ray that was not aimed weighs more for it, and that must not compound.
    const Lobe lobe = bsdf->scn.lobe;
    const mask aimed = CAUSTIC_TARGETS > 0
                           ? is_diffuse(lobe) && path->segments_left > 1 && path->caustic_weight < 1.5f
                           : INTEGER(0);
    const Mixture mixture = mix_caustic_targets(world, lobe, surface->point, aimed);
    if (CAUSTIC_TARGETS > 0)
        sample.direction =
            choose(lobe.sharp, lobe.axis, sample_mixture(world, mixture, lobe, surface->point, u, turn));

    const BsdfValue value = bsdf_eval(bsdf, surface, sample.direction);
    path->caustic_weight *=
        aimed ? fast_div(value.pdf, mixture_pdf(world, mixture, surface->point, sample.direction, value.pdf))
              : REAL(1.0f);
    path->throughput = times(path->throughput, choose(sample.is_delta, sample.delta_weight, value.weight));
    path->bsdf_pdf = sample.is_delta ? REAL(0.0f) : value.pdf;
    path->ray.origin = ray_origin_from(surface, sample.direction);
    path->ray.direction = sample.direction;
    return sample.valid && (!aimed || value.pdf > 1e-20f);
}
