// More kernels for Probe, for scenes with triangles.

/// The first triangle's BSDF, seen from `first`, whose w is the index around it. `second.x` is the question:
/// 0, uniform numbers to a direction, or to zeros if it is not valid or is a delta lobe's;
/// 1, uniform numbers to a weight, and the sine of the direction's angle from the y axis;
/// 2, a direction to the BSDF times the cosine, and the pdf; 3, the clear passage.
PROBE(scattering) {
    const Ray ray = {splat(first), negated(splat(first))};
    const Hit hit = {REAL(1.0f), INTEGER(FIRST_TRIANGLE), INTEGER(-1), REAL(0.3f), REAL(0.3f)};
    const ShadingPoint surface = shading_point_at(world, ray, hit, !INTEGER(0));
    ShadingContext context = {in.z, REAL(first.w)};
    context.place_in_spectrum = in.w;
    const Bsdf bsdf = evaluate_material(world, &surface, context, !INTEGER(0));
    const ClearPassage passage = clear_passage(&bsdf, &surface);
    if (second.x == 3.0f) return rows_of(passage.transmittance, passage.reflectance);
    const BsdfSample sample = bsdf_sample(&bsdf, &surface, in.x, in.y - 0.5f);
    const Vector direction = second.x == 2.0f ? normalised(xyz(in)) : sample.direction;
    const BsdfValue value = bsdf_eval(&bsdf, &surface, direction);
    if (second.x == 2.0f) return rows_of(scaled(value.weight, value.pdf), value.pdf);
    if (second.x == 0.0f)
        return rows_of(choose(sample.valid && !sample.is_delta, direction, grey(0.0f)), REAL(0.0f));
    return rows_of(
        choose(sample.valid, choose(sample.is_delta, sample.delta_weight, value.weight), grey(0.0f)),
        safe_sqrt(1.0f - direction.y * direction.y));
}

/// Uniform numbers to a point of the first light, relative to the viewpoint, and its solid angle. A point of
/// the sky is as far away as it is red.
PROBE(other_light_samples) {
    const integer id =
        light_pick(world, test_receiver(first, second), true, as_bits(1.0f + in.z) << 9, !INTEGER(0)).id;
    const LightSample sample = light_sample(world, id, splat(first), in.x, in.y - 0.5f, !INTEGER(0));
    return rows_of(
        scaled(sample.direction, id >= FIRST_SKY_REGION ? sample.radiance.x : sample.distance),
        fast_div(sample.inverse_pdf, light_pmf(world, test_receiver(first, second), id, !INTEGER(0))));
}

/// A direction to the sky's radiance and solid angle there.
PROBE(sky_lookups) {
    const SkyView sky = look_at_sky(world, normalised(xyz(in)), (GraphRay){0}, !INTEGER(0));
    return rows_of(sky.radiance, fast_div(sky.inverse_pdf, light_pmf(world, test_receiver(first, second),
                                                                     sky.id, !INTEGER(0))));
}

/// A direction to the point that a ray from `first` meets within `first.w`, as its triangle's corners give
/// it, and the distance, or -1. Any hit will do if `second.x` is set.
PROBE(ray_hits) {
    const Ray ray = {splat(first), xyz(in)};
    const Hit hit = intersect(
        world, closest_query(world, ray, REAL(first.w), INTEGER(second.x > 0.0f ? RAY_SHADOW : 0), BITS(0)),
        !INTEGER(0));
    Float4Lanes found = to_lanes(grey(0.0f), REAL(-1.0f));
    for (int lane = 0; lane < LANES; ++lane) {
        if (integer_in(hit.id, lane) < 0) continue;
        __global const Triangle* triangle = world.triangles + (integer_in(hit.id, lane) - FIRST_TRIANGLE);
        const float4 point =
            between(triangle->a, triangle->b, triangle->c, real_in(hit.u, lane), real_in(hit.v, lane));
        put_float4(&found, lane, to_world(world, integer_in(hit.instance, lane), point, 1.0f),
                   real_in(hit.distance, lane));
    }
    return rows_of(from_lanes(found), found.w.all);
}
