// Path guiding (after Müller, Gross and Novák 2017). Some of a vertex's diffuse samples are drawn from its
// cell's histogram of where light has come from. The rest keep every direction within reach, so a poor
// histogram adds noise and no bias. In a medium and on hair, any sample may be replaced.

/// A direction in the frame of a class of normal, whose axis is z there.
INLINE Vector to_class_frame(integer cell, Vector direction) {
    const mask on_x = (cell & 6) == 0, on_y = (cell & 6) == 2;
    Vector turned = choose(on_x, triple(direction.y, direction.z, direction.x),
                           choose(on_y, triple(direction.z, direction.x, direction.y), direction));
    turned.z = (cell & 1) != 0 ? -turned.z : turned.z;
    return turned;
}

INLINE Vector from_class_frame(integer cell, Vector turned) {
    const mask on_x = (cell & 6) == 0, on_y = (cell & 6) == 2;
    turned.z = (cell & 1) != 0 ? -turned.z : turned.z;
    return choose(on_x, triple(turned.z, turned.x, turned.y),
                  choose(on_y, triple(turned.y, turned.z, turned.x), turned));
}

/// -1 outside the hemisphere.
INLINE integer guide_bin(integer cell, Vector direction) {
    const Vector turned = to_class_frame(cell, direction);
    const real turn = atan2_turns(turned.y, turned.x) + 0.5f;
    const mask inside = turned.z >= 0.0f && turn >= 0.0f;
    const integer row =
        min(to_integer((inside ? turned.z : REAL(0.0f)) * (float)GUIDE_SIDE), INTEGER(GUIDE_SIDE - 1));
    const integer column =
        min(to_integer((inside ? turn : REAL(0.0f)) * (float)GUIDE_SIDE), INTEGER(GUIDE_SIDE - 1));
    return inside ? row * GUIDE_SIDE + column : INTEGER(-1);
}

/// The pdf of a direction, when the BSDF's own is `bsdf_pdf` and some of its diffuse samples are replaced.
INLINE real guided_pdf(World world, Cell cell, const ShadingPoint* point, const Bsdf* bsdf, Vector direction,
                       real bsdf_pdf, mask wanted) {
    const real share = cell.guided_fraction * bsdf->diffuse_probability;
    wanted = wanted && share > 0.0f;
    if (!LEARNS || !ANY(wanted)) return bsdf_pdf;
    const integer bin = guide_bin(cell.index, direction);
    RealLanes probability = {REAL(0.0f)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (integer_in(wanted && bin >= 0, lane))
            probability.lane[lane] =
                bin_probability(guide_cdf(world, integer_in(cell.index, lane)), integer_in(bin, lane));
    }
    const real replaced =
        is_spherical(bsdf) ? bsdf_pdf : diffuse_pdf(dot3(diffuse_axis(bsdf, point), direction));
    return greater(bsdf_pdf - share * replaced, REAL(0.0f)) +
           share * probability.all * ((float)GUIDE_BINS / (2.0f * PI));
}

/// Takes the place of a diffuse sample. One number chooses the way and is used again, which keeps it
/// stratified.
INLINE Vector guided_direction(World world, Cell cell, Vector normal, real u, real turn, mask wanted) {
    const mask guided = wanted && u < cell.guided_fraction;
    RealLanes height = {fast_div(guided ? u : u - cell.guided_fraction,
                                 guided ? cell.guided_fraction : 1.0f - cell.guided_fraction)};
    RealLanes around_axis = {turn + 0.5f};
    const Vector plain = direction_at(normal, diffuse_sample(height.all), turn);
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(guided, lane)) continue;
        __global const ushort* cdf = guide_cdf(world, integer_in(cell.index, lane));
        float first = height.lane[lane], second = around_axis.lane[lane];
        const int row = sample_bin(cdf, GUIDE_SIDE, GUIDE_SIDE, &first);
        const int column = sample_bin(cdf + row * GUIDE_SIDE, GUIDE_SIDE, 1, &second);
        height.lane[lane] = ((float)row + first) * (1.0f / (float)GUIDE_SIDE);
        around_axis.lane[lane] = ((float)column + second) * (1.0f / (float)GUIDE_SIDE);
    }
    real x, y;
    sine_and_cosine(around_axis.all - 0.5f, &y, &x);
    const real sine = safe_sqrt(1.0f - height.all * height.all);
    return choose(guided, from_class_frame(cell.index, triple(x * sine, y * sine, height.all)), plain);
}
