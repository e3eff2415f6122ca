// The one contract between lights and the integrator: light_sample() aims at a light, and emission_of() and
// light_pdf() describe one that a ray has met.

#define HAS_OTHER_LIGHTS (HAS_EMISSIVE_TRIANGLES || HAS_LAMPS || HAS_SKY_MAP)

INLINE OneLightSample one_light_sample(World world, int id, float4 viewpoint, float first, float second) {
    if (HAS_SKY_MAP && id >= FIRST_SKY_REGION) return sky_sample(world, id - FIRST_SKY_REGION, second, first);
    if (HAS_LAMPS && id >= FIRST_LAMP)
        return lamp_sample(world.lamps + (id - FIRST_LAMP), viewpoint, first, second);
    const OneLightSample nothing = {FLOAT4(0.0f)};
    if (!HAS_EMISSIVE_TRIANGLES) return nothing;
    return triangle_light_sample(world, RECORD(world, triangles, id - FIRST_TRIANGLE), viewpoint, first,
                                 second);
}

INLINE LightSample light_sample(World world, integer id, Vector viewpoint, real u, real turn, mask wanted) {
    LightSample sample = {grey(0.0f)};
    if (HAS_SPHERES) {
        const Vector radiance =
            LONE_LIGHT >= 0 ? splat(world.data->lone_emission) : sphere_material(world, id).colour;
        sample = sphere_light_sample(light_sphere(world, id), radiance, viewpoint, u, turn);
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

typedef struct {
    mask emits;
    Vector radiance;
} Emission;

INLINE Emission emission_of(World world, const SurfaceInteraction* surface, mask wanted) {
    Emission emission = {INTEGER(0)};
    if (HAS_SPHERES) {
        const SphereMaterial material = sphere_material(world, surface->hit.id);
        emission.emits =
            wanted && !surface->in_medium && !surface->on_triangle && material.kind == KIND_EMITTER;
        emission.radiance = material.colour;
    }
    if (!HAS_EMISSIVE_TRIANGLES) return emission;
    wanted = wanted && surface->on_triangle;
    Float4Lanes radiance = to_lanes(emission.radiance, REAL(0.0f));
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        __global const Triangle* triangle =
            RECORD(world, triangles, integer_in(surface->hit.id, lane) - FIRST_TRIANGLE);
        put_float4(&radiance, lane,
                   triangle_emission(world, triangle, real_in(surface->hit.u, lane),
                                     real_in(surface->hit.v, lane), integer_in(surface->from_outside, lane)),
                   0.0f);
    }
    emission.radiance = from_lanes(radiance);
    emission.emits = emission.emits || (wanted && largest(emission.radiance) > 0.0f);
    return emission;
}

/// The pdf, per unit of solid angle, of light_sample() from `viewpoint` choosing this point of an emitter.
INLINE real light_pdf(World world, const SurfaceInteraction* surface, Vector viewpoint, real travelled,
                      mask wanted) {
    const Hit hit = surface->hit;
    RealLanes pdf = {HAS_SPHERES ? sphere_light_pdf(light_sphere(world, hit.id), viewpoint) : REAL(0.0f)};
    for (int lane = 0; HAS_EMISSIVE_TRIANGLES && lane < LANES; ++lane) {
        if (!integer_in(wanted && surface->on_triangle, lane)) continue;
        pdf.lane[lane] = triangle_light_pdf(
            RECORD(world, triangles, integer_in(hit.id, lane) - FIRST_TRIANGLE), float4_in(viewpoint, lane),
            float4_in(surface->outgoing, lane), real_in(hit.distance + travelled, lane));
    }
    return pdf.all;
}
