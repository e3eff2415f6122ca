// The environment map, for one direction at a time. A place on it is (u, v), from its top left.

INLINE float4 sky_texel(World world, int x, int y) {
    const Sky sky = world.data->sky;
    const int index =
        texel_index(y, sky.height, WRAP_CLAMP) * sky.width + texel_index(x, sky.width, WRAP_REPEAT);
    return make_float4(*RECORD(world, sky_texels, 3 * index), *RECORD(world, sky_texels, 3 * index + 1),
                       *RECORD(world, sky_texels, 3 * index + 2), 0.0f);
}

INLINE float4 sky_radiance(World world, float u, float v, RayHistory ray) {
    if (HAS_GRAPHS && world.data->world_program != NO_PROGRAM)
        return world_emission(world, u, v, ray) * world.data->sky.colour;
    const float x = u * (float)world.data->sky.width - 0.5f, y = v * (float)world.data->sky.height - 0.5f;
    const int left = (int)(x + 1.0f) - 1, top = (int)(y + 1.0f) - 1;
    const float across = x - (float)left, down = y - (float)top;
    const float4 upper =
        sky_texel(world, left, top) * (1.0f - across) + sky_texel(world, left + 1, top) * across;
    const float4 lower =
        sky_texel(world, left, top + 1) * (1.0f - across) + sky_texel(world, left + 1, top + 1) * across;
    return (upper * (1.0f - down) + lower * down) * world.data->sky.colour;
}

/// The cumulative probabilities of the cells in a row of a region; for row -1, those of its rows.
INLINE __global const float* sky_totals(World world, int region, int row) {
    const int length = world.data->sky.region_side + 1;
    return (__global const float*)((__global const SkyRegion*)world.sky_distribution + SKY_REGIONS) +
           (region * length + row + 1) * length;
}

INLINE float sky_inverse_pdf(World world, int region, int column, int row, float sine) {
    __global const float *rows = sky_totals(world, region, -1), *cells = sky_totals(world, region, row);
    const float probability = (rows[row + 1] - rows[row]) * (cells[column + 1] - cells[column]);
    const float cell_count = (float)(world.data->sky.region_side * world.data->sky.region_side * SKY_REGIONS);
    return probability > 0.0f ? fast_div(2.0f * PI * PI * sine, probability * cell_count) : 0.0f;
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

INLINE OneLightSample sky_sample(World world, int region, float u, float v) {
    const Sky sky = world.data->sky;
    const int row = invert_totals(sky_totals(world, region, -1), sky.region_side, &v);
    const int column = invert_totals(sky_totals(world, region, row), sky.region_side, &u);
    u = ((float)(region % SKY_REGION_COLUMNS) + u) * (1.0f / (float)SKY_REGION_COLUMNS);
    v = ((float)(region / SKY_REGION_COLUMNS) + v) * (1.0f / (float)SKY_REGION_ROWS);
    float sine, cosine, east, north;
    sine_and_cosine(0.5f * v, &sine, &cosine);
    sine_and_cosine(wrapped(u - sky.colour.w, WRAP_REPEAT) - 0.5f, &east, &north);
    const float4 direction = make_float4(sine * east, cosine, -sine * north, 0.0f);
    const OneLightSample sample = {
        direction, sky_radiance(world, saturated(u), saturated(v), light_sample_history()),
        FAR,       sky_inverse_pdf(world, region, column, row, sine),
        1.0f,      false};
    return sample;
}

typedef struct {
    Vector radiance;
    real inverse_pdf;  // of sky_sample() for its region
    integer id;        // of that region
} SkyView;

typedef struct {
    real across, down;
    real sine;  // of the angle from the pole
} SkyPlace;

INLINE SkyPlace place_in_sky(World world, Vector direction) {
    const real sine = fast_sqrt(direction.x * direction.x + direction.z * direction.z);
    const real longitude = atan2_turns(direction.x, -direction.z) + 0.5f + world.data->sky.colour.w;
    const real across = longitude < 0.0f ? longitude + 1.0f : longitude > 1.0f ? longitude - 1.0f : longitude;
    const SkyPlace place = {across, 2.0f * atan2_turns(sine, direction.y), sine};
    return place;
}

/// For the lanes whose rays left the scene.
INLINE SkyView look_at_sky(World world, Vector direction, GraphRay ray, mask wanted) {
    const Sky sky = world.data->sky;
    const SkyView even = {splat(sky.colour), REAL(0.0f), INTEGER(FIRST_SKY_REGION)};
    if (!HAS_SKY_MAP) return even;
    Float4Lanes lanes = to_lanes(even.radiance, even.inverse_pdf);
    IntegerLanes id = {even.id};
    const SkyPlace place = place_in_sky(world, direction);
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const float u = saturated(real_in(place.across, lane)), v = saturated(real_in(place.down, lane));
        const float x = lesser(u, 0x1.fffffep-1f) * (float)SKY_REGION_COLUMNS;
        const float y = lesser(v, 0x1.fffffep-1f) * (float)SKY_REGION_ROWS;
        const int region = (int)y * SKY_REGION_COLUMNS + (int)x;
        const int column = min((int)((x - floor(x)) * (float)sky.region_side), sky.region_side - 1);
        const int row = min((int)((y - floor(y)) * (float)sky.region_side), sky.region_side - 1);
        put_float4(&lanes, lane, sky_radiance(world, u, v, history_in(ray, lane)),
                   sky_inverse_pdf(world, region, column, row, real_in(place.sine, lane)));
        id.lane[lane] += region;
    }
    const SkyView view = {from_lanes(lanes), lanes.w.all, id.all};
    return view;
}
