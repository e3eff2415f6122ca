// Caustics. No shadow ray finds a light by way of a mirror or glass, so a diffuse bounce aims some of its
// rays at the few spheres that do most of that. The ray's weight uses the pdf of the whole mixture,
// so the picture is the same, with less noise.

#define CAUSTIC_GAIN 25.0f  // the pdf inside a far target's cone, seen head-on

typedef struct {
    real gain[CAUSTIC_TARGET_LIMIT];   // the pdf inside each target's cone
    real depth[CAUSTIC_TARGET_LIMIT];  // of that cone
    real lobe_probability;             // the chance that the lobe is sampled
} Mixture;

INLINE Mixture mix_caustic_targets(World world, Vector axis, Vector point, mask wanted) {
    Mixture mixture;
    real total = REAL(0.0f);
    UNROLL
    for (int index = 0; index < CAUSTIC_TARGETS; ++index) {
        const float4 target = world.data->caustic_targets[index];
        const Vector to_centre = minus(splat(target), point);
        const real inverse_range = fast_rsqrt(dot3(to_centre, to_centre));
        const real sine_squared = target.w * inverse_range * inverse_range;
        const real facing = dot3(to_centre, axis) * inverse_range + 0.5f * sine_squared;
        mixture.gain[index] = wanted && sine_squared < 1.0f ? greater(facing, REAL(0.0f)) : REAL(0.0f);
        mixture.depth[index] = cone_depth(sine_squared);
        total += mixture.gain[index] * mixture.depth[index];
    }
    // The targets' probability grows with their solid angle, and levels off at their share.
    const float share = world.data->caustic_share;
    const real damping = fast_div(REAL(share), share * (1.0f / CAUSTIC_GAIN) + 2.0f * PI * total);
    UNROLL
    for (int index = 0; index < CAUSTIC_TARGETS; ++index) mixture.gain[index] *= damping;
    mixture.lobe_probability = 1.0f - 2.0f * PI * total * damping;
    return mixture;
}

/// `u` has picked the lobe if it is under its probability. Otherwise it picks a target, whose direction
/// replaces the lobe's, and is then stretched and used again, which keeps it stratified.
INLINE Vector aim_at_target(World world, Mixture mixture, Vector point, Vector from_lobe, real u, real turn) {
    Vector axis = from_lobe;
    real rest = u - mixture.lobe_probability, drop = REAL(0.0f), gain = REAL(1.0f);
    mask aimed = INTEGER(0);
    UNROLL
    for (int index = 0; index < CAUSTIC_TARGETS; ++index) {
        const mask chosen = rest >= 0.0f && mixture.gain[index] > 0.0f;
        axis = choose(chosen, minus(splat(world.data->caustic_targets[index]), point), axis);
        drop = chosen ? rest : drop;
        gain = chosen ? mixture.gain[index] : gain;
        aimed = aimed || chosen;
        rest -= 2.0f * PI * mixture.gain[index] * mixture.depth[index];
    }
    const Angle in_cone = sample_cone(fast_div(REAL(0.5f / PI), gain), drop);
    return choose(aimed, direction_at(normalised(axis), in_cone, turn), from_lobe);
}

INLINE real mixture_pdf(World world, Mixture mixture, Vector point, Vector direction, real from_lobe) {
    real pdf = mixture.lobe_probability * from_lobe;
    UNROLL
    for (int index = 0; index < CAUSTIC_TARGETS; ++index) {
        const float4 sphere = world.data->caustic_targets[index];
        const Vector to_centre = minus(splat(sphere), point);
        const real middle = dot3(to_centre, direction);
        const Vector aside = along(to_centre, direction, -middle);
        pdf += middle > 0.0f && dot3(aside, aside) < sphere.w ? mixture.gain[index] : REAL(0.0f);
    }
    return pdf;
}
