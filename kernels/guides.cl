// Caustics. No shadow ray finds a light by way of a mirror or glass, so a diffuse bounce aims some of its
// rays at the few spheres that do most of that. The ray's weight uses the density of the whole mixture,
// so the picture is the same, with less noise.

#define GUIDE_GAIN 25.0f  // the density inside a far guide's cone, seen head-on

typedef struct {
    real gain[GUIDE_LIMIT];   // the density inside each guide's cone
    real depth[GUIDE_LIMIT];  // of that cone
    real unguided;            // the chance that the lobe is sampled
} Mixture;

INLINE Mixture mix_guides(World world, Lobe lobe, Vector point, mask wanted) {
    Mixture mixture;
    real total = REAL(0.0f);
    UNROLL
    for (int index = 0; index < GUIDE_COUNT; ++index) {
        const Row guide = world.view->guides[index];
        const Vector to_centre = minus(splat(guide), point);
        const real inverse_range = inverse_root(inner(to_centre, to_centre));
        const real sine_squared = guide.w * inverse_range * inverse_range;
        const real facing = inner(to_centre, lobe.axis) * inverse_range + 0.5f * sine_squared;
        mixture.gain[index] = wanted && sine_squared < 1.0f ? greater(facing, REAL(0.0f)) : REAL(0.0f);
        mixture.depth[index] = cone_depth(sine_squared);
        total += mixture.gain[index] * mixture.depth[index];
    }
    // The guides' chance grows with their solid angle, and levels off at their share.
    const float share = world.view->guide_share;
    const real damping = ratio(REAL(share), share * (1.0f / GUIDE_GAIN) + 2.0f * PI * total);
    UNROLL
    for (int index = 0; index < GUIDE_COUNT; ++index) mixture.gain[index] *= damping;
    mixture.unguided = 1.0f - 2.0f * PI * total * damping;
    return mixture;
}

/// One number picks the lobe or a guide and is then stretched and used again, which keeps it stratified.
INLINE Vector sample_mixture(World world, Mixture mixture, Lobe lobe, Vector point, real u, real turn) {
    const real lobe_u = ratio(u, mixture.unguided);
    Angle angle = sample_lobe(lobe, lesser(lobe_u, REAL(1.0f)));
    Vector axis = lobe.axis;
    real rest = u - mixture.unguided, drop = REAL(0.0f), gain = REAL(1.0f);
    mask guided = INTEGER(0);
    UNROLL
    for (int index = 0; index < GUIDE_COUNT; ++index) {
        const mask chosen = rest >= 0.0f && mixture.gain[index] > 0.0f;
        axis = choose(chosen, minus(splat(world.view->guides[index]), point), axis);
        drop = chosen ? rest : drop;
        gain = chosen ? mixture.gain[index] : gain;
        guided = guided || chosen;
        rest -= 2.0f * PI * mixture.gain[index] * mixture.depth[index];
    }
    const Angle in_cone = sample_cone(ratio(REAL(0.5f / PI), gain), drop);
    angle.cosine = guided ? in_cone.cosine : angle.cosine;
    angle.sine_squared = guided ? in_cone.sine_squared : angle.sine_squared;
    return direction_at(normalised(axis), angle, turn);
}

INLINE real mixture_density(World world, Mixture mixture, Vector point, Vector direction, real from_lobe) {
    real density = mixture.unguided * from_lobe;
    UNROLL
    for (int index = 0; index < GUIDE_COUNT; ++index) {
        const Row sphere = world.view->guides[index];
        const Vector to_centre = minus(splat(sphere), point);
        const real middle = inner(to_centre, direction);
        const Vector aside = along(to_centre, direction, -middle);
        density += middle > 0.0f && inner(aside, aside) < sphere.w ? mixture.gain[index] : REAL(0.0f);
    }
    return density;
}
