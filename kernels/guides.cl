// Caustics. No shadow ray finds a light by way of a mirror or glass, so a diffuse bounce aims some of its
// rays at the few spheres that do most of that. The ray's weight uses the density of the whole mixture,
// so the picture is the same, with less noise.

#ifndef BEAM_EDGE
#define BEAM_EDGE 0.6f
#endif
#ifndef BEAM_GAIN
#define BEAM_GAIN 6.0f
#endif
#ifndef GUIDE_SHARE
#define GUIDE_SHARE 0.6f
#endif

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
        const Guide guide = world.view->guides[index];
        const Vector to_centre = minus(splat(guide.sphere), point);
        const real inverse_range = inverse_root(inner(to_centre, to_centre));
        const real sine_squared = guide.sphere.w * inverse_range * inverse_range;
        const real facing = inner(to_centre, lobe.axis) * inverse_range + 0.5f * sine_squared;
        const real in_beam = -inner(to_centre, splat(guide.beam)) * inverse_range;
        const real gain = (lobe.in_medium ? REAL(0.25f) : greater(facing, REAL(0.0f))) *
                          guide.beam.w * (in_beam > BEAM_EDGE ? REAL(BEAM_GAIN) : REAL(1.0f));
        mixture.gain[index] = wanted && sine_squared < 1.0f ? gain : REAL(0.0f);
        mixture.depth[index] = cone_depth(sine_squared);
        total += mixture.gain[index] * mixture.depth[index];
    }
    // The guides' chance grows with their solid angle, and levels off at GUIDE_SHARE.
    const real damping = ratio(REAL(1.0f), 1.0f + (2.0f * PI / GUIDE_SHARE) * total);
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
        axis = choose(chosen, minus(splat(world.view->guides[index].sphere), point), axis);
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
        const Row sphere = world.view->guides[index].sphere;
        const Vector to_centre = minus(splat(sphere), point);
        const real middle = inner(to_centre, direction);
        const Vector aside = along(to_centre, direction, -middle);
        density += middle > 0.0f && inner(aside, aside) < sphere.w ? mixture.gain[index] : REAL(0.0f);
    }
    return density;
}
