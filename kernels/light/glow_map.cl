// A triangle whose emission is a few bright texels is sampled by a map of where they are.
//
// The table glow_maps starts with each emitter's place in it, or 0 if it has no map. A map is a grid over the
// weights of the triangle's second and third corners: its side, then the running totals of its rows, and of
// the cells in each row.

typedef struct {
    __global const float* totals;  // null if there is no map
    int side;
} GlowMap;

INLINE GlowMap glow_map_of(World world, __global const Triangle* triangle) {
    GlowMap map = {0, 0};
    const int emitter = as_int(triangle->c.w);
    const uint place = HAS_GLOW_MAPS && emitter >= 0 ? world.glow_maps[emitter] : 0u;
    if (place == 0) return map;
    map.totals = (__global const float*)world.glow_maps + place + 1;
    map.side = (int)world.glow_maps[place];
    return map;
}

/// The area that a sample in this cell stands for, over that of the triangle.
INLINE float glow_cell_share(GlowMap map, int column, int row) {
    __global const float* cells = map.totals + (row + 1) * (map.side + 1);
    const float chance = (map.totals[row + 1] - map.totals[row]) * (cells[column + 1] - cells[column]);
    return chance > 0.0f ? fast_div(2.0f, chance * (float)(map.side * map.side)) : 0.0f;
}

INLINE float glow_share_at(GlowMap map, float u, float v) {
    return glow_cell_share(map, min((int)(saturated(u) * (float)map.side), map.side - 1),
                           min((int)(saturated(v) * (float)map.side), map.side - 1));
}

/// As sample_polygon().
INLINE OneLightSample sample_glow_map(GlowMap map, float4 a, float4 to_b, float4 to_c, float* u, float* v) {
    const int row = invert_totals(map.totals, map.side, v);
    const int column = invert_totals(map.totals + (row + 1) * (map.side + 1), map.side, u);
    OneLightSample sample = sample_towards(a, to_b, to_c, *u, *v);
    sample.inverse_pdf *= *u + *v <= 1.0f ? glow_cell_share(map, column, row) : 0.0f;
    return sample;
}
