// The environment map, for one direction at a time. A place on it is (u, v), from its top left.

INLINE float4 sky_texel(World world, int x, int y) {
    const Sky sky = world.data->sky;
    const int index =
        texel_index(y, sky.height, WRAP_CLAMP) * sky.width + texel_index(x, sky.width, WRAP_REPEAT);
    __global const float* texel = world.sky_texels + 3 * index;
    return make_float4(texel[0], texel[1], texel[2], 0.0f);
}

INLINE float4 sky_radiance(World world, float u, float v) {
    const float x = u * (float)world.data->sky.width - 0.5f, y = v * (float)world.data->sky.height - 0.5f;
    const int left = (int)(x + 1.0f) - 1, top = (int)(y + 1.0f) - 1;
    const float across = x - (float)left, down = y - (float)top;
    const float4 upper =
        sky_texel(world, left, top) * (1.0f - across) + sky_texel(world, left + 1, top) * across;
    const float4 lower =
        sky_texel(world, left, top + 1) * (1.0f - across) + sky_texel(world, left + 1, top + 1) * across;
    return (upper * (1.0f - down) + lower * down) * world.data->sky.colour;
}

/// The cumulative chances of the cells in a row of the grid; for row -1, those of the rows.
INLINE __global const float* sky_totals(World world, int row) {
    const Sky sky = world.data->sky;
    __global const float* totals = (__global const float*)world.sky;
    return row < 0 ? totals : totals + (sky.rows + 1) + row * (sky.columns + 1);
}

INLINE float sky_inverse_pdf(World world, int column, int row, float sine) {
    __global const float *rows = sky_totals(world, -1), *cells = sky_totals(world, row);
    const float chance = (rows[row + 1] - rows[row]) * (cells[column + 1] - cells[column]);
    const float cell_count = (float)(world.data->sky.columns * world.data->sky.rows);
    return chance > 0.0f ? fast_div(2.0f * PI * PI * sine, chance * cell_count) : 0.0f;
}

/// The cell that `*u` falls in; `*u` becomes the place in the whole range. Unlike an alias table, this keeps
/// stratified numbers stratified.
INLINE int invert_totals(__global const float* totals, int count, float* u) {
    int low = 0, high = count;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        const bool beyond = totals[middle] <= *u;
        low = beyond ? middle : low;
        high = beyond ? high : middle;
    }
    *u = fast_div((float)low + saturated(fast_div(*u - totals[low], totals[low + 1] - totals[low])),
                  (float)count);
    return low;
}

INLINE OneLightSample sky_sample(World world, float u, float v) {
    const Sky sky = world.data->sky;
    const int row = invert_totals(sky_totals(world, -1), sky.rows, &v);
    const int column = invert_totals(sky_totals(world, row), sky.columns, &u);
    float sine, cosine, east, north;
    sine_and_cosine(0.5f * v, &sine, &cosine);
    sine_and_cosine(wrapped(u - sky.colour.w, WRAP_REPEAT) - 0.5f, &east, &north);
    const float4 direction = make_float4(sine * east, cosine, -sine * north, 0.0f);
    const OneLightSample sample = {direction, sky_radiance(world, saturated(u), saturated(v)), FAR,
                                   sky_inverse_pdf(world, column, row, sine), false};
    return sample;
}

/// The radiance, and in w the inverse of the pdf of sky_sample(), for the lanes whose rays left the scene.
INLINE Float4Lanes look_at_sky(World world, Vector direction, mask wanted) {
    const Sky sky = world.data->sky;
    Float4Lanes lanes = to_lanes(splat(sky.colour), REAL(0.0f));
    if (!HAS_SKY_MAP) return lanes;
    const real sine = fast_sqrt(direction.x * direction.x + direction.z * direction.z);
    const real longitude = atan2_turns(direction.x, -direction.z) + 0.5f + sky.colour.w;
    const real across = longitude < 0.0f ? longitude + 1.0f : longitude > 1.0f ? longitude - 1.0f : longitude;
    const real down = 2.0f * atan2_turns(sine, direction.y);
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const float u = saturated(real_in(across, lane)), v = saturated(real_in(down, lane));
        const int column = min((int)(u * (float)sky.columns), sky.columns - 1);
        const int row = min((int)(v * (float)sky.rows), sky.rows - 1);
        put_float4(&lanes, lane, sky_radiance(world, u, v),
                   sky_inverse_pdf(world, column, row, real_in(sine, lane)));
    }
    return lanes;
}
