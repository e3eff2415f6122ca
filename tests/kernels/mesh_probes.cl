// More kernels for Probe, for scenes with triangles.

/// White and facing +y. `view` is the way back along the ray, and the index, negative for a thin sheet.
INLINE Facet test_facet(float4 view, float4 blend) {
    Facet facet = {0};
    facet.normal = splat(make_float4(0.0f, view.y < 0.0f ? -1.0f : 1.0f, 0.0f, 0.0f));
    facet.back = splat(view);
    facet.colour = grey(1.0f);
    facet.metallic = REAL(blend.x);
    facet.roughness = REAL(blend.y);
    facet.specular = REAL(blend.z);
    facet.transmission = REAL(blend.w);
    facet.index = REAL(fabs(view.w));
    facet.refracts = facet.transmission > 0.0f && REAL(view.w) > 0.0f;
    facet.from_inside = facet.refracts && facet.back.y < 0.0f;
    return facet;
}

/// Uniform numbers to a direction and its weight, or to zeros.
PROBE(facet_samples) {
    const Facet facet = test_facet(first, second);
    Vector direction;
    const mask valid = sample_facet(facet, in.x, in.y - 0.5f, in.z, &direction);
    return rows_of(choose(valid, direction, grey(0.0f)),
                   valid ? respond(facet, direction).tint.x : REAL(0.0f));
}

/// A direction to its density.
PROBE(facet_densities) {
    return rows_of(xyz(in), respond(test_facet(first, second), xyz(in)).pdf);
}

/// Uniform numbers to a point of the first light, relative to the viewpoint, and its solid angle. A point of
/// the sky is as far away as it is red.
PROBE(other_light_samples) {
    Light light = pick_light(world, BITS(0));
    LightSample sample = {0};
    sample_other_lights(world, &light, &sample, splat(first), in.x, in.y - 0.5f, !INTEGER(0));
    return rows_of(scaled(sample.direction, light.index == SKY ? light.emission.x : sample.distance),
                   sample.solid_angle);
}

/// A direction to the sky's radiance and solid angle there.
PROBE(sky_lookups) {
    const Float4Lanes sky = look_at_sky(world, normalised(xyz(in)), !INTEGER(0));
    return rows_of(from_lanes(sky), sky.w.all);
}

/// A direction to the point that a ray from `first` meets within `first.w`, as its triangle's corners give
/// it, and the distance, or -1. Any hit will do if `second.x` is set.
PROBE(ray_hits) {
    const Ray ray = {splat(first), xyz(in)};
    const Hit hit =
        search_bvh(world, ray, no_hit(REAL(first.w)), !INTEGER(0), INTEGER(-1), second.x > 0.0f, BITS(0));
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
