// Choosing which light to sample, apart from sampling it.

typedef struct {
    integer id;
    real pmf;
} LightChoice;

/// The probability that light_pick() chooses the light `id`.
INLINE real light_pmf(World world, integer id, mask wanted) {
    if (LONE_LIGHT >= 0) return id == LONE_LIGHT ? REAL(1.0f) : REAL(0.0f);
    RealLanes pmf = {HAS_SPHERES ? sphere_material(world, id).parameter : REAL(0.0f)};
    for (int lane = 0; HAS_OTHER_LIGHTS && lane < LANES; ++lane) {
        const int light = integer_in(id, lane);
        if (!integer_in(wanted, lane) || light < FIRST_TRIANGLE) continue;
        pmf.lane[lane] = light == SKY          ? world.data->sky.chance
                         : light >= FIRST_LAMP ? world.lamps[light - FIRST_LAMP].direction.w
                                               : world.triangles[light - FIRST_TRIANGLE].a.w;
    }
    return pmf.all;
}

/// One draw from an alias table, whose rows are (threshold, own id, other id, unused).
INLINE LightChoice light_pick(World world, bits draw, mask wanted) {
    LightChoice choice = {INTEGER(LONE_LIGHT), REAL(1.0f)};
    if (LONE_LIGHT >= 0) return choice;
    const bits count = BITS(world.data->light_count);
    const real4 entry = gather(world.lights, as_integer(mul_hi(draw, count)));
    choice.id = as_integer(draw * count < as_bits(entry.x) ? entry.y : entry.z);
    choice.pmf = light_pmf(world, choice.id, wanted);
    return choice;
}
