// Samples of the lights that are not spheres, one lane at a time: triangles, lamps and the environment.

typedef struct {
    float4 direction;
    float4 emission;
    float distance, solid_angle, chance;
} Glimpse;

INLINE Glimpse glimpse_of(float4 offset, float4 emission, float area, float chance) {
    const float inverse_distance = fast_rsqrt(dot_xyz(offset, offset));
    // A shadow ray stops just short, or it could meet the next triangle of the same light.
    const Glimpse glimpse = {offset * inverse_distance, emission, fast_div(0.9995f, inverse_distance),
                             area * inverse_distance * inverse_distance, chance};
    return glimpse;
}

INLINE Glimpse glimpse_triangle(World world, __global const Triangle* triangle, float4 viewpoint, float first,
                                float second) {
    const float spread = fast_sqrt(first), u = spread * second, v = spread - u;
    const float4 a = triangle->a, to_b = triangle->b - a, to_c = triangle->c - a;
    const float4 emission = emission_at(world, triangle, u, v) * coverage_at(world, triangle, u, v);
    Glimpse glimpse = glimpse_of(to_b * u + to_c * v + (a - viewpoint), emission, 0.5f, a.w);
    glimpse.solid_angle *= fabs(dot_xyz(cross_xyz(to_b, to_c), glimpse.direction));
    return glimpse;
}

INLINE Glimpse glimpse_lamp(Lamp lamp, float4 viewpoint) {
    const Glimpse distant = {lamp.direction * -1.0f, lamp.intensity, FAR, 1.0f, lamp.direction.w};
    if (lamp.position.w == 0.0f) return distant;
    Glimpse glimpse = glimpse_of(lamp.position - viewpoint, lamp.intensity, 1.0f, lamp.direction.w);
    const float strength =
        saturated(lamp.fade.y - lamp.fade.x * dot_xyz(lamp.direction, glimpse.direction));
    glimpse.solid_angle *= strength * strength;
    return glimpse;
}

INLINE Glimpse glimpse_light(World world, int id, float4 viewpoint, float first, float second) {
    if (HAS_SKY_MAP && id == SKY) {
        const SkyPoint point = sample_sky(world, second, first);
        const Glimpse glimpse = {point.direction, point.radiance, FAR, point.solid_angle,
                                 world.data->sky.chance};
        return glimpse;
    }
    if (HAS_LAMPS && id >= FIRST_LAMP) return glimpse_lamp(world.lamps[id - FIRST_LAMP], viewpoint);
    const Glimpse nothing = {FLOAT4(0.0f), FLOAT4(0.0f), 0.0f, 0.0f, 1.0f};
    if (!HAS_EMISSIVE_TRIANGLES) return nothing;
    return glimpse_triangle(world, world.triangles + (id - FIRST_TRIANGLE), viewpoint, first, second);
}

/// Replaces the light and its sample in the lanes that picked something other than a sphere.
INLINE void sample_other_lights(World world, Light* light, LightSample* sample, Vector viewpoint, real u,
                                real turn, mask wanted) {
    Float4Lanes direction = to_lanes(sample->direction, sample->distance),
             emission = to_lanes(light->emission, light->chance);
    RealLanes solid_angle = {sample->solid_angle};
    for (int lane = 0; lane < LANES; ++lane) {
        const int id = integer_in(light->index, lane);
        if (!integer_in(wanted, lane) || id < FIRST_TRIANGLE) continue;
        const Glimpse glimpse = glimpse_light(world, id, float4_in(viewpoint, lane), real_in(u, lane),
                                              lesser(real_in(turn, lane) + 0.5f, 0x1.fffffep-1f));
        put_float4(&direction, lane, glimpse.direction, glimpse.distance);
        put_float4(&emission, lane, glimpse.emission, glimpse.chance);
        solid_angle.lane[lane] = glimpse.solid_angle;
    }
    sample->direction = from_lanes(direction);
    sample->distance = direction.w.all;
    sample->solid_angle = solid_angle.all;
    light->emission = from_lanes(emission);
    light->chance = emission.w.all;
}
