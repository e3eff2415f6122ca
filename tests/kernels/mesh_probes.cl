// More kernels for Probe, for scenes with triangles.

/// White and facing +y. `view` is the way back along the ray, and the index, negative for a thin sheet.
INLINE GltfBsdf test_facet(float4 view, float4 blend) {
    GltfBsdf facet = {0};
    facet.normal = splat(make_float4(0.0f, view.y < 0.0f ? -1.0f : 1.0f, 0.0f, 0.0f));
    facet.outgoing = splat(view);
    facet.colour = grey(1.0f);
    facet.metallic = REAL(blend.x);
    facet.roughness = REAL(blend.y);
    facet.specular = REAL(blend.z);
    facet.transmission = REAL(blend.w);
    facet.index = REAL(fabs(view.w));
    facet.refracts = facet.transmission > 0.0f && REAL(view.w) > 0.0f;
    facet.from_inside = facet.refracts && facet.outgoing.y < 0.0f;
    return facet;
}

/// Uniform numbers to a direction and its weight, or to zeros.
PROBE(facet_samples) {
    const GltfBsdf facet = test_facet(first, second);
    const BsdfSample sample = gltf_sample(facet, in.x, in.y - 0.5f, in.z);
    return rows_of(choose(sample.valid, sample.direction, grey(0.0f)),
                   sample.valid ? gltf_eval(facet, sample.direction).weight.x : REAL(0.0f));
}

/// A direction to its density.
PROBE(facet_densities) {
    return rows_of(xyz(in), gltf_eval(test_facet(first, second), xyz(in)).pdf);
}

/// Uniform numbers to a point of the first light, relative to the viewpoint, and its solid angle. A point of
/// the sky is as far away as it is red.
PROBE(other_light_samples) {
    const integer id = light_pick(world, BITS(0), !INTEGER(0)).id;
    const LightSample sample = light_sample(world, id, splat(first), in.x, in.y - 0.5f, !INTEGER(0));
    return rows_of(scaled(sample.direction, id == SKY ? sample.radiance.x : sample.distance), sample.inverse_pdf);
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
