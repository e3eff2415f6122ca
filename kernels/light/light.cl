// The one contract between lights and the integrator: light_sample() aims at a light, and
// light_pdf() describes one that a ray has met.

#define HAS_OTHER_LIGHTS ((HAS_GLOW && HAS_TRIANGLES) || HAS_LAMPS || HAS_SKY_MAP)

/// `at` comes with two uniform numbers as its u and v.
INLINE OneLightSample triangle_light_sample(World world, ShapePoint at, float4 viewpoint) {
    const float4 a = at.triangle->a;
    const float4 to_b = at.triangle->b - a, to_c = at.triangle->c - a;
    const GlowMap map = glow_map_of(world, at.triangle);
    OneLightSample sample = map.side > 0 ? sample_glow_map(map, a - viewpoint, to_b, to_c, &at.u, &at.v)
                                         : sample_polygon(a - viewpoint, to_b, to_c, &at.u, &at.v);
    sample.radiance = emission_at(world, at, sample.cosine > 0.0f) * coverage_at(world, at);
    if (HAS_GRAPHS)
        sample.radiance =
            sample.radiance * graph_emission_at(world, at, FIRST_TRIANGLE, cross_xyz(to_b, to_c), viewpoint,
                                                sample.direction, sample.distance);
    return sample;
}

INLINE OneLightSample one_light_sample(World world, int id, float4 viewpoint, float first, float second) {
    if (HAS_SKY_MAP && id >= FIRST_SKY_REGION) return sky_sample(world, id - FIRST_SKY_REGION, second, first);
    if (HAS_LAMPS && id >= FIRST_LAMP) {
        __global const Lamp* lamp = world.lamps + (id - FIRST_LAMP);
        OneLightSample sample = lamp_sample(lamp, viewpoint, first, second);
        if (HAS_GRAPHS)
            sample.radiance = sample.radiance * lamp_emission(world, lamp, viewpoint, sample.direction,
                                                              sample.distance, light_sample_history());
        return sample;
    }
    const OneLightSample nothing = {FLOAT4(0.0f)};
    if (!HAS_GLOW || !HAS_TRIANGLES) return nothing;
    return triangle_light_sample(world, shape_point(world, id, -1, first, second), viewpoint);
}

INLINE LightSample light_sample(World world, integer id, Vector viewpoint, real u, real turn, mask wanted) {
    LightSample sample = {grey(0.0f)};
    if (HAS_SPHERES) {
        const Vector radiance =
            LONE_LIGHT >= 0 ? splat(world.data->lone_emission) : compact_material(world, id).colour;
        sample = sphere_light_sample(light_sphere(world, id), radiance, viewpoint, u, turn);
        if (HAS_SPHERE_RECORDS && HAS_GLOW)
            sample.radiance = radiance_from_record(world, id, viewpoint, sample, wanted);
    }
    if (!HAS_OTHER_LIGHTS) return sample;

    Float4Lanes direction = to_lanes(sample.direction, sample.distance);
    Float4Lanes radiance = to_lanes(sample.radiance, sample.inverse_pdf);
    IntegerLanes is_delta = {INTEGER(0)};
    RealLanes cosine = {sample.cosine};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane) || integer_in(id, lane) < FIRST_TRIANGLE) continue;
        const OneLightSample one =
            one_light_sample(world, integer_in(id, lane), float4_in(viewpoint, lane), real_in(u, lane),
                             lesser(real_in(turn, lane) + 0.5f, 0x1.fffffep-1f));
        put_float4(&direction, lane, one.direction, one.distance);
        put_float4(&radiance, lane, one.radiance, one.inverse_pdf);
        is_delta.lane[lane] = one.is_delta;
        cosine.lane[lane] = fabs(one.cosine);
    }
    const LightSample all = {from_lanes(direction), direction.w.all, from_lanes(radiance),
                             radiance.w.all,        cosine.all,      is_delta.all != 0};
    return all;
}

/// The pdf, per unit of solid angle, of light_sample() from `viewpoint` choosing this point of an emitter.
INLINE real light_pdf(World world, const ShadingPoint* point, Vector viewpoint, real travelled, mask wanted) {
    const Hit hit = point->hit;
    RealLanes pdf = {HAS_SPHERES ? sphere_light_pdf(light_sphere(world, hit.id), viewpoint) : REAL(0.0f)};
    // A ray may get through a sphere's near side, but only that is sampled.
    if (HAS_SPHERE_RECORDS) pdf.all = point->from_outside ? pdf.all : REAL(0.0f);
    for (int lane = 0; HAS_GLOW && HAS_TRIANGLES && lane < LANES; ++lane) {
        if (!integer_in(wanted && point->has_record, lane) || is_sphere(integer_in(hit.id, lane))) continue;
        __global const Triangle* triangle = point_of_hit(world, hit, lane).triangle;
        const float4 a = triangle->a, to_b = triangle->b - a, to_c = triangle->c - a;
        const float4 direction = float4_in(point->outgoing, lane);
        const float distance = real_in(hit.distance + travelled, lane);
        const GlowMap map = glow_map_of(world, triangle);
        const float inverse_pdf =
            map.side > 0
                ? 0.5f * area_inverse_pdf(cross_xyz(to_b, to_c), direction, distance) *
                      glow_share_at(map, real_in(hit.u, lane), real_in(hit.v, lane))
                : polygon_inverse_pdf(a - float4_in(viewpoint, lane), to_b, to_c, direction, distance);
        pdf.lane[lane] = map.side > 0 && inverse_pdf == 0.0f ? 0.0f : fast_div(1.0f, inverse_pdf);
    }
    return pdf.all;
}
