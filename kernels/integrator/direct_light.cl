// The two ways in which a path finds light: by a sample of a light, and by a ray that its BSDF sent there.
// They share it by multiple importance sampling (MIS), with the power heuristic (Veach and Guibas 1995).

#define LARGEST_PDF_RATIO 1e15f  // its square is finite

/// The share that falls to a strategy whose pdf is `ratio` times the other's.
INLINE real mis_weight(real ratio) {
    return fast_div(ratio * ratio, 1.0f + ratio * ratio);
}

/// Classic lighting: pi after a matte surface, and otherwise the cosine at the emitter.
INLINE real lighting_rule(World world, mask after_matte, real emitter_cosine) {
    return after_matte ? REAL(PI) : world.data->classic ? emitter_cosine : REAL(1.0f);
}

/// The ray has met a light, which light sampling would choose with that pdf, its selection included.
INLINE void meet_light(World world, Path* path, mask met, Vector radiance, real light_pdf, real cosine) {
    const real ratio = lesser(fast_div(path->bsdf_pdf, light_pdf), REAL(LARGEST_PDF_RATIO));
    const real share = path->bsdf_pdf > 0.0f && light_pdf > 0.0f ? mis_weight(ratio) : REAL(1.0f);
    add_light(
        path, met,
        carried(path, path->throughput, radiance, share * lighting_rule(world, path->after_matte, cosine)));
}

INLINE void gather_emission(World world, Path* path, const SurfaceInteraction* surface, mask wanted) {
    const Emission emission = emission_of(world, surface, wanted);
    if (!ANY(emission.emits)) return;
    const real pdf = light_pmf(world, surface->hit.id, emission.emits) *
                     light_pdf(world, surface, path->ray.origin, emission.emits);
    meet_light(world, path, emission.emits, emission.radiance, pdf,
               surface->on_triangle ? REAL(1.0f) : surface->cosine);
}

INLINE void gather_environment(World world, Path* path, mask escapes) {
    const int transparent = CHANNELS > COLOUR_CHANNELS && world.data->sky.transparent;
    write_passes(world, path, escapes, REAL(transparent ? 0.0f : 1.0f), grey(0.0f), grey(0.0f));
    if (transparent) escapes = escapes && path->segments_left < world.data->segment_limit;
    if (!HAS_SKY || !ANY(escapes)) return;
    const Float4Lanes sky = look_at_sky(world, path->ray.direction, escapes);
    const real pdf = sky.w.all > 0.0f ? fast_div(REAL(world.data->sky.chance), sky.w.all) : REAL(0.0f);
    meet_light(world, path, escapes, from_lanes(sky), pdf, REAL(1.0f));
}

/// Next event estimation. Where `alone`, no ray follows from the BSDF, and this takes the whole weight.
INLINE void sample_direct_light(World world, Path* path, const SurfaceInteraction* surface, const Bsdf* bsdf,
                                mask wanted, mask alone) {
    const LightChoice choice = light_pick(world, draw_bits(path->sampler, DRAW_LIGHT), wanted);
    const LightSample light =
        light_sample(world, choice.id, surface->point, draw(path->sampler, DRAW_LIGHT_RADIUS),
                     draw_turn(path->sampler, DRAW_LIGHT_TURN), wanted);
    const BsdfValue value = bsdf_eval(bsdf, surface, light.direction);
    wanted = wanted && value.pdf > 0.0f && light.inverse_pdf > 0.0f;
    if (HAS_TRIANGLES) wanted = wanted && largest(times(light.radiance, value.weight)) > 0.0f;
    if (!ANY(wanted)) return;

    const real ratio = lesser(fast_div(value.pdf * light.inverse_pdf, choice.pmf), REAL(LARGEST_PDF_RATIO));
    real weight = alone || light.is_delta ? ratio : fast_div(ratio, 1.0f + ratio * ratio);
    const bool only_matte_samples = !(HAS_GLOSSY || HAS_TRANSLUCENCY || HAS_MEDIA || HAS_TRIANGLES);
    weight *= lighting_rule(world, path->after_matte, only_matte_samples ? REAL(1.0f) : light.cosine);
    if (HAS_MEDIA) weight *= transmittance(2.0f * path->scattering + path->absorption, light.distance);
    const Ray ray = {ray_origin_from(surface, light.direction), light.direction};
    const ShadowRay shadow = {wanted && passes_listed(world, ray, light.distance, choice.id), ray,
                              light.distance, choice.id,
                              carried(path, times(path->throughput, value.weight), light.radiance, weight)};
    if (HAS_BVH) {
        path->shadow = shadow;
    } else {
        add_light(path, shadow.pending, shadow.radiance);
    }
}
