// Next event estimation: a vertex chooses a light, samples it, and sends a shadow ray there.

INLINE Receiver receiver_at(const SurfaceInteraction* surface, const Bsdf* bsdf, Cell cell) {
    const mask from_any_side =
        surface->on_triangle ? surface->is_permeable : !is_diffuse(bsdf->scn.lobe) || bsdf->scn.transmits;
    const Receiver receiver = {surface->point, choose(from_any_side, grey(0.0f), surface->shading_normal),
                               cell.index};
    return receiver;
}

/// Where `alone`, no ray follows from the BSDF, and the light's sample takes the whole weight.
INLINE void sample_direct_light(World world, Path* path, const SurfaceInteraction* surface, const Bsdf* bsdf,
                                Prospects prospects, HitKind kind, mask wanted, mask alone) {
    const Receiver receiver = receiver_at(surface, bsdf, prospects.cell);
    const LightChoice choice = light_pick(world, receiver, draw_bits(path->sampler, DRAW_LIGHT), wanted);
    const LightSample light =
        light_sample(world, choice.id, surface->point, draw(path->sampler, DRAW_LIGHT_RADIUS),
                     draw_turn(path->sampler, DRAW_LIGHT_TURN), wanted);
    const BsdfValue value = bsdf_eval(bsdf, surface, light.direction);
    wanted = wanted && value.pdf > 0.0f && light.inverse_pdf > 0.0f;
    if (HAS_LIGHT_TREE) wanted = wanted && largest(times(light.radiance, value.weight)) > 0.0f;
    if (!ANY(wanted)) return;

    // The BSDF's pdf over the light's. With guiding, MIS compares the guided pdf.
    const real inverse_pdf = fast_div(light.inverse_pdf, choice.pmf);
    const real own_ratio = lesser(value.pdf * inverse_pdf, REAL(LARGEST_PDF_RATIO));
    const real pdf = guided_pdf(world, prospects.cell, surface, bsdf, light.direction, value.pdf,
                                wanted && !light.is_delta);
    const real ratio =
        alone || light.is_delta ? REAL(0.0f) : lesser(pdf * inverse_pdf, REAL(LARGEST_PDF_RATIO));
    const bool only_matte_samples = !(HAS_GLOSSY || HAS_TRANSLUCENCY || HAS_MEDIA || HAS_TRIANGLES);
    const real cosine = only_matte_samples           ? REAL(1.0f)
                        : choice.id < FIRST_TRIANGLE ? light.cosine
                                                     : REAL(1.0f);
    real weight = fast_div(own_ratio, 1.0f + ratio * ratio) * lighting_rule(world, path->after_matte, cosine);
    if (HAS_MEDIA) weight *= transmittance(2.0f * path->scattering + path->absorption, light.distance);

    ShadowRay shadow = {0};
    shadow.light = choice.id;
    shadow.radiance =
        clamped_light(world, carried(path, times(path->throughput, value.weight), light.radiance, weight),
                      path->segments > 1);
    if (LEARNS) {
        const real level = average(shadow.radiance), survival = shadow_survival(path, prospects, level);
        const real boost = fast_div(REAL(1.0f), survival);
        wanted = wanted && draw(path->sampler, DRAW_SHADOW_ROULETTE) < survival && survival > 1e-30f;
        shadow.radiance = scaled(shadow.radiance, boost);
        log_direct_light(world, prospects.cell, choice.cluster,
                         level * boost * fast_div(1.0f + ratio * ratio, 1.0f + ratio), level * level * boost,
                         wanted);
    }
    if (HAS_CATCHER) note_unshadowed(path, choice.id, shadow.radiance, 1.0f + ratio * ratio, wanted);
    aim_shadow_ray(&shadow, surface, light);
    const mask crosses = (kind.flags & TRIANGLE_SOLID) != 0 && crosses_surface(surface, light.direction);
    shadow.solid = !crosses ? path->solids[0] : surface->from_outside ? kind.material : INTEGER(-1);
    shadow.pending = wanted && passes_listed(world, shadow.ray, shadow.distance, choice.id);
    if (HAS_BVH) {
        path->shadow = shadow;
    } else {
        reach_light(world, path, &shadow, shadow.pending);
    }
}
