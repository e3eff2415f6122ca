// Light sampling, shared with the lobes by the power heuristic. Its one input is the odds: the lobe's
// density over the light's, for the same direction.

#define HAS_OTHER_LIGHTS (HAS_EMISSIVE_TRIANGLES || HAS_LAMPS || HAS_SKY_MAP)

typedef struct {
    integer index;
    real4 sphere;
    Vector emission;
    real chance;  // of being picked
} Light;

typedef struct {
    Vector direction;
    real distance;
    real solid_angle;  // 0 from inside the light, which is then left to the lobes
} LightSample;

/// One draw from an alias table, whose rows are (threshold, own id, other id, unused).
INLINE Light pick_light(World world, bits draw) {
    Light light;
    if (LONE_LIGHT >= 0) {
        const float4 sphere = world.data->lone_light;
        const real4 same_for_all = {REAL(sphere.x), REAL(sphere.y), REAL(sphere.z), REAL(sphere.w)};
        light.index = INTEGER(LONE_LIGHT);
        light.sphere = same_for_all;
        light.emission = splat(world.data->lone_emission);
        light.chance = REAL(1.0f);
        return light;
    }
    const bits count = BITS(world.data->light_count);
    const real4 entry = gather(world.lights, as_integer(mul_hi(draw, count)));
    light.index = as_integer(draw * count < as_bits(entry.x) ? entry.y : entry.z);
    const integer sphere =
        HAS_OTHER_LIGHTS ? (light.index < FIRST_TRIANGLE ? light.index : INTEGER(0)) : light.index;
    light.sphere = gather(world.spheres, sphere);
    light.emission = xyz(gather(world.sphere_materials, sphere * SPHERE_MATERIAL_ROWS));
    light.chance = gather(world.sphere_materials, sphere * SPHERE_MATERIAL_ROWS + 1).x;
    return light;
}

INLINE real solid_angle_of(real4 sphere, Vector viewpoint) {
    const Vector to_centre = minus(xyz(sphere), viewpoint);
    const real sine_squared = fast_div(sphere.w * sphere.w, dot3(to_centre, to_centre));
    return sine_squared < 1.0f ? 2.0f * PI * cone_depth(sine_squared) : REAL(0.0f);
}

INLINE LightSample sample_light(real4 sphere, Vector viewpoint, real u, real turn) {
    const Vector to_centre = minus(xyz(sphere), viewpoint);
    const real range_squared = dot3(to_centre, to_centre), inverse_range = fast_rsqrt(range_squared);
    const real sine = sphere.w * inverse_range, sine_squared = sine * sine;
    const real depth = sine < 1.0f ? cone_depth(sine_squared) : REAL(0.0f);
    const Angle angle = sample_cone(depth, u);
    LightSample sample;
    sample.direction = direction_at(scaled(to_centre, inverse_range), angle, turn);
    sample.distance =
        range_squared * inverse_range * (angle.cosine - safe_sqrt(sine_squared - angle.sine_squared));
    sample.solid_angle = 2.0f * PI * depth;
    return sample;
}

INLINE real odds_of(real pdf, real solid_angle, real chance) {
    const real odds = fast_div(pdf * solid_angle, chance);
    return lesser(odds, REAL(1e15f));
}

/// The share of an emitter's light that falls to a ray that its lobe sent there.
INLINE real lobe_share(real odds) {
    return fast_div(odds * odds, 1.0f + odds * odds);
}

/// What a sample of a light contributes, per unit of its emission.
INLINE real light_share(real odds) {
    return fast_div(odds, 1.0f + odds * odds);
}
