// Next event estimation: a vertex chooses a light, samples it, and sends a shadow ray there.

INLINE Receiver receiver_at(const Vertex* vertex) {
    const Receiver receiver = {
        vertex->point->position,
        choose(vertex->bsdf->is_lit_from_behind, grey(0.0f), vertex->point->shading_normal),
        vertex->cell.index};
    return receiver;
}

/// A shadow ray goes all the way to the light, less only what rounding could take for a hit on the light
/// itself.
INLINE void aim_shadow_ray(ShadowRay* shadow, const ShadingPoint* point, LightSample light) {
    shadow->ray.origin = ray_origin_from(point, light.direction);
    shadow->ray.direction = light.direction;
    shadow->distance = light.distance;
    if (!HAS_LIGHT_TREE) return;
    const mask is_near = light.distance < FAR;
    const Vector offset = along(minus(point->position, shadow->ray.origin), light.direction,
                                is_near ? light.distance : REAL(1.0f));
    const real inverse_distance = fast_rsqrt(dot3(offset, offset) + 1e-36f);
    const real margin =
        fast_div(2.0f * clearance(point->position, light.distance, light.distance, INTEGER(0)),
                 greater(light.cosine, REAL(0.01f)));
    shadow->ray.direction = choose(is_near, scaled(offset, inverse_distance), light.direction);
    shadow->distance =
        is_near ? greater(dot3(offset, shadow->ray.direction) - margin, REAL(0.0f)) : REAL(FAR);
    shadow->to_light = scaled(shadow->ray.direction, is_near ? shadow->distance : REAL(1.0f));
    shadow->nearness = is_near ? inverse_distance : REAL(0.0f);
}

INLINE mask reaches_light(const ShadowRay* shadow, Hit hit) {
    const mask meets_nothing = shadow->pending && hit.id < 0;
    return HAS_CLEAR_GLASS && HAS_SOLID_GLASS ? meets_nothing && !shadow->in_pane : meets_nothing;
}

/// The shadow ray has come as far as `hit`. It is dimmed by its medium, and gives its light if it met
/// nothing. Returns the lanes that met clear glass, and may go on.
INLINE mask shade_shadow(World world, Path* path, ShadowRay* shadow, Hit hit) {
    const mask arrived = reaches_light(shadow, hit);
    const Vector left = HAS_VOLUMES ? shadow_transmittance(world, path, shadow, hit.distance,
                                                           arrived || (shadow->pending && hit.is_clear))
                                    : grey(1.0f);
    shadow->radiance = attenuated(world, shadow->radiance, shadow->pending ? shadow->medium : INTEGER(-1),
                                  hit.distance, false);
    const real before = average(shadow->radiance);
    if (HAS_VOLUMES) shadow->radiance = times(shadow->radiance, left);
    add_light(path, arrived, shadow->radiance);
    if (HAS_LOBE_PASSES)
        path->lobe_passes.sampled_light =
            choose(arrived && path->passes.bounces == 1, shadow->radiance, path->lobe_passes.sampled_light);
    train_direct_light(world, HAS_VOLUMES ? fast_div(average(shadow->radiance), before + 1e-30f) : REAL(1.0f),
                       arrived);
    return shadow->pending && hit.is_clear;
}

/// Leaves a shadow ray pending, unless the scene has no BVH to trace it through. Where `alone`, no ray
/// follows from the BSDF, and the light's sample takes the whole weight.
INLINE void sample_direct_light(World world, Path* path, const Vertex* vertex, mask wanted, mask alone) {
    const ShadingPoint* point = vertex->point;
    const LightChoice choice =
        light_pick(world, receiver_at(vertex), true, draw_bits(path->sampler, DRAW_LIGHT), wanted);
    const LightSample light =
        light_sample(world, choice.id, point->position, draw(path->sampler, DRAW_LIGHT_RADIUS),
                     draw_turn(path->sampler, DRAW_LIGHT_TURN), wanted);
    BsdfValue value = limited_eval(world, path, vertex, light.direction);
    LightVerdict verdict = {INTEGER(0)};
    if (HAS_LIGHT_RULES) {
        verdict = light_verdict(world, choice.id, vertex->unlit_by, path->segments - 1, wanted);
        value = lit_lobes(value, verdict, point, light.direction);
        alone = alone || verdict.is_only_sampled;
    }
    wanted = wanted && value.pdf > 0.0f && light.inverse_pdf > 0.0f;
    if (HAS_LIGHT_TREE) wanted = wanted && largest(times(light.radiance, value.weight)) > 0.0f;
    // A sphere that glows and reflects cannot see its own outside.
    if (HAS_SPHERE_RECORDS)
        wanted = wanted && !(point->has_record && choice.id == point->hit.id && choice.id < FIRST_TRIANGLE);
    // Nor can a triangle, though rounding may put the point just behind it, where it would fill the sky.
    if (HAS_GLOW && HAS_TRIANGLES)
        wanted = wanted && !(choice.id >= FIRST_TRIANGLE && choice.id < FIRST_LAMP &&
                             fabs(light.cosine) * light.distance < point->clearance);
    if (HAS_SHADOWLESS) {
        wanted = wanted && !(was_split(path) && has_flag(point, SURFACE_NO_SHADOW) &&
                             crosses_surface(point, light.direction));
    }
    if (!ANY(wanted)) return;

    if (HAS_LOBE_PASSES)
        note_shares(&path->lobe_passes.of_sample, path, point, light.direction, value, INTEGER(0), wanted);

    // The BSDF's pdf over the light's. With guiding, MIS compares the guided pdf.
    const real inverse_pdf = fast_div(light.inverse_pdf, choice.pmf);
    const real own_ratio = lesser(value.pdf * inverse_pdf, REAL(LARGEST_PDF_RATIO));
    const real pdf = guided_pdf(world, vertex->cell, point, vertex->bsdf, light.direction, value.pdf,
                                wanted && !light.is_delta);
    const real ratio =
        alone || light.is_delta ? REAL(0.0f) : lesser(pdf * inverse_pdf, REAL(LARGEST_PDF_RATIO));
    real weight = fast_div(own_ratio, mul_add(ratio, ratio, REAL(1.0f))) *
                  sampled_gain(world, vertex->lighting, choice.id, light.cosine);
    if (LIGHT_PATHS)
        weight *=
            verdict.has_rules ? REAL(1.0f) : share_of_light_sample(world, path, vertex->bsdf, light, value);
    if (HAS_LAMP_GAIN && HAS_LAMPS) {
        const real gain = lamp_gain_towards(path, point, vertex->bsdf, light.direction);
        weight *= is_near_lamp(choice.id, light.distance) ? gain : REAL(1.0f);
    }

    ShadowRay shadow = {0};
    shadow.light = choice.id;
    shadow.medium =
        changes_medium(vertex->bsdf, point, light.direction) ? medium_beyond(path, point) : path->media[0];
    shadow.radiance = carried(path, times(path->throughput, value.weight), light.radiance, weight);
    // Fog dims a light whatever else is in the way. How much of the way lies in a solid is not known yet.
    const Vector unblocked =
        HAS_MEDIA ? attenuated(world, shadow.radiance, shadow.medium,
                               shadow.medium < FIRST_RECORD ? light.distance : REAL(0.0f), false)
                  : shadow.radiance;
    real gain = clamp_factor(world, unblocked, path->segments > 1);
    if (LEARNS) {
        const real level = average(unblocked) * gain, survival = shadow_survival(path, vertex, level);
        const real boost = fast_div(REAL(1.0f), survival);
        wanted = wanted && draw(path->sampler, DRAW_SHADOW_ROULETTE) < survival && survival > 1e-30f;
        gain *= boost;
        log_direct_light(world, vertex->cell, choice.cluster,
                         level * boost * fast_div(1.0f + ratio * ratio, 1.0f + ratio), level * level * boost,
                         wanted);
    }
    shadow.radiance = scaled(shadow.radiance, gain);
    if (HAS_CATCHER)
        note_unshadowed(world, path, choice.id, light.direction, scaled(unblocked, gain),
                        1.0f + ratio * ratio, wanted);
    aim_shadow_ray(&shadow, point, light);
    if (LIMITS_PATHS) limit_shadow_ray(world, path, &shadow);
    if (HAS_LIGHT_RULES) rule_shadow_ray(&shadow, verdict);
    shadow.pending = wanted && may_reach(world, shadow.ray, shadow.distance, choice.id);
    if (HAS_BVH) {
        path->shadow = shadow;
    } else {
        shade_shadow(world, path, &shadow, no_hit(shadow.distance));
    }
}
