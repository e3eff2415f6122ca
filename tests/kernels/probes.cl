// Kernels for Probe. Each turns four numbers in a lane into four others, given two rows of settings.

#define PROBE(name)                                                                                    \
    KERNEL_BODY real4 name##_of(World world, float4 first, float4 second, real4 in);                   \
    __kernel void name(WORLD_PARAMETERS, __global const float4* settings, __global float4* rows) {     \
        const WorldData world = WORLD_FROM_PARAMETERS;                                                 \
        IntegerLanes place;                                                                            \
        for (int lane = 0; lane < LANES; ++lane) place.lane[lane] = get_global_id(0) * LANES + lane;   \
        const real4 out = name##_of(world, settings[0], settings[1], gather(rows, place.all));         \
        const RealLanes x = {out.x}, y = {out.y}, z = {out.z}, w = {out.w};                            \
        for (int lane = 0; lane < LANES; ++lane) {                                                     \
            rows[place.lane[lane]] = (float4)(x.lane[lane], y.lane[lane], z.lane[lane], w.lane[lane]); \
        }                                                                                              \
    }                                                                                                  \
    KERNEL_BODY real4 name##_of(World world, float4 first, float4 second, real4 in)

INLINE real4 rows_of(Vector vector, real last) {
    const real4 rows = {vector.x, vector.y, vector.z, last};
    return rows;
}

/// The shape is (glossy, in a medium, exponent).
INLINE AxialClosure test_lobe(float4 axis, float4 shape) {
    AxialClosure lobe = {0};
    lobe.axis = splat(axis);
    lobe.is_glossy = REAL(shape.x) > 0.0f;
    lobe.is_phase = REAL(shape.y) > 0.0f;
    lobe.exponent = REAL(shape.z);
    lobe.phase.anisotropy = REAL(FOG_ANISOTROPY);
    return lobe;
}

/// Uniform numbers to a direction.
PROBE(lobe_samples) {
    const AxialClosure lobe = test_lobe(first, second);
    return rows_of(direction_at(lobe.axis, axial_angle(lobe, in.x), in.y - 0.5f), REAL(0.0f));
}

/// A direction to its density.
PROBE(lobe_densities) {
    return rows_of(xyz(in), axial_pdf(test_lobe(first, second), xyz(in)));
}

/// Uniform numbers to the point of a light, relative to the viewpoint, and the light's solid angle.
PROBE(light_samples) {
    const LightSample sample = sphere_light_sample(rows_of(splat(first), REAL(first.w)), grey(1.0f),
                                                   splat(second), in.x, in.y - 0.5f);
    return rows_of(scaled(sample.direction, sample.distance), sample.inverse_pdf);
}

INLINE Receiver test_receiver(float4 point, float4 normal) {
    const Receiver receiver = {splat(point), splat(normal), INTEGER(0)};
    return receiver;
}

/// Uniform numbers to a light's index, stated chance, red emission and radius.
PROBE(light_picks) {
    const bits draw = (as_bits(1.0f + in.x) << 9) ^ (as_bits(1.0f + in.y) & 511u);
    const LightChoice choice = light_pick(world, test_receiver(first, second), true, draw, !INTEGER(0));
    const LightSample sample = light_sample(world, choice.id, grey(0.0f), in.x, in.y - 0.5f, !INTEGER(0));
    return rows_of(triple(to_real(choice.id), choice.pmf, sample.radiance.x),
                   light_sphere(world, choice.id).w);
}
