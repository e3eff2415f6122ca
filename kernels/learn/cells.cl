// Finding a point's cell, and reading what has been learned there. A `cell` is its number times eight, plus
// its class of normal.

INLINE __global const LearnedHeader* learned_header(World world) {
    return (__global const LearnedHeader*)world.learned;
}

INLINE bool knows_lights(World world) {
    return LEARNS && learned_header(world)->record_count > 0;
}

/// Twice the axis that it is nearest to, plus one if it points backwards along that.
INLINE int normal_class(float4 normal) {
    const float x = fabs(normal.x), y = fabs(normal.y), z = fabs(normal.z);
    if (y >= x && y >= z) return normal.y < 0.0f ? 3 : 2;
    return x >= z ? (normal.x < 0.0f ? 1 : 0) : (normal.z < 0.0f ? 5 : 4);
}

/// In units of the octree's smallest cube.
typedef struct {
    uint x, y, z;
    uint root_slot;
} GridPlace;

INLINE uint grid_coordinate(float offset, float scale) {
    // The shift keeps round numbers, where walls stand, off the cells' borders.
    return (uint)(int)floor(greater(lesser(mul_add(offset, scale, 21.37f), 1e9f), -1e9f));
}

/// Media and hair have other roots than the surfaces beside them.
INLINE GridPlace grid_place(World world, float4 point, int normal_class, bool is_spherical) {
    __global const LearnedHeader* header = learned_header(world);
    const float4 offset = point - world.data->eye;
    const uint exponent =
        as_uint(mul_add(fast_sqrt(dot_xyz(offset, offset)), header->root_slope, header->root_least)) >> 23;
    const float scale = as_float((254u + OCTREE_DEPTH - exponent) << 23);
    GridPlace place = {grid_coordinate(offset.x, scale), grid_coordinate(offset.y, scale),
                       grid_coordinate(offset.z, scale)};
    const uint key = (place.x >> OCTREE_DEPTH) * 0x8da6b343u + (place.y >> OCTREE_DEPTH) * 0xd8163841u +
                     (place.z >> OCTREE_DEPTH) * 0xcb1ab31fu + exponent * 0x165667b1u;
    // Each class has its own slots, so the host knows a root's class.
    place.root_slot = (child_key(key, is_spherical ? 1 : 0) >> 19) * 8u + (uint)normal_class;
    return place;
}

INLINE uint octant_at(GridPlace place, int level) {
    return (place.x >> level & 1u) | (place.y >> level & 1u) << 1 | (place.z >> level & 1u) << 2;
}

INLINE int one_cell_at(World world, float4 point, float4 normal, bool is_spherical) {
    const int side = normal_class(normal);
    if (learned_header(world)->cell_count == NORMAL_CLASSES) return 9 * side;
    __global const ushort* roots = (__global const ushort*)(learned_header(world) + 1);
    const GridPlace place = grid_place(world, point, side, is_spherical);
    int cell = side, next = roots[place.root_slot];
    for (int level = OCTREE_DEPTH - 1; next != 0; --level) {
        cell = next;
        next = level < 0 ? 0 : roots[ROOT_SLOTS + 8 * cell + octant_at(place, level)];
    }
    return 8 * cell + side;
}

INLINE __global const CellRecord* cell_record(World world, int cell) {
    __global const LearnedHeader* header = learned_header(world);
    const uint record = header->record_count == NORMAL_CLASSES ? cell & 7 : cell >> 3;
    return (__global const CellRecord*)(world.learned + header->first_record + record * header->record_rows);
}

INLINE __global const ushort* guide_cdf(World world, int cell) {
    return (__global const ushort*)(cell_record(world, cell) + 1);
}

INLINE __global const ushort* cluster_cdf(World world, int cell) {
    return guide_cdf(world, cell) + GUIDE_BINS + 1;
}

/// One of `count` runs of `stride` bins, by `*u`, which is stretched to be used again.
INLINE int sample_bin(__global const ushort* cdf, int count, int stride, float* u) {
    const float first = (float)cdf[0], last = (float)cdf[count * stride];
    const float place = lesser(mul_add(*u, last - first, first), last - 0.01f);
    // It has no branch that depends on the place, which a CPU could not predict.
    int low = 0;
    for (int left = count; left > 1; left -= left >> 1)
        low += (left >> 1) & -(int)(cdf[(low + (left >> 1)) * stride] <= (int)place);
    const float below = (float)cdf[low * stride], above = (float)cdf[(low + 1) * stride];
    *u = lesser(fast_div(place - below, above - below), 0x1.fffffep-1f);
    return low;
}

INLINE float bin_probability(__global const ushort* cdf, int bin) {
    return (float)(cdf[bin + 1] - cdf[bin]) * (1.0f / (float)CDF_TOTAL);
}

/// A vertex's cell, and the first part of its record.
typedef struct {
    integer index;
    real guided_fraction, indirect, direct, deviation;
} Cell;

/// What `is_spherical` has no normal, and goes by the way that the path was heading.
INLINE Cell cell_at(World world, const ShadingPoint* point, mask is_spherical, mask wanted) {
    Cell cell = {INTEGER(0)};
    if (!LEARNS) return cell;
    const Vector normal = choose(is_spherical, negated(point->outgoing), point->shading_normal);
    IntegerLanes index = {INTEGER(0)};
    Float4Lanes record = to_lanes(grey(0.0f), REAL(0.0f));
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        index.lane[lane] = one_cell_at(world, float4_in(point->position, lane), float4_in(normal, lane),
                                       integer_in(is_spherical, lane));
        if (!knows_lights(world)) continue;
        __global const uint4* rows = (__global const uint4*)cell_record(world, index.lane[lane]);
        // The other lanes leave time for its histograms to arrive.
        UNROLL
        for (int line = 1; line < 4; ++line) PREFETCH(rows + 4 * line);
        const uint4 words = *rows;
        put_float4(&record, lane, make_float4(0.0f, as_float(words.y), as_float(words.z), 0.0f),
                   as_float(words.w));
        record.x.lane[lane] =
            integer_in(is_spherical, lane) ? (float)(words.x & 255u) * 0x1p-8f : as_float(words.x & ~255u);
    }
    const Cell found = {index.all, record.x.all, record.y.all, record.z.all, record.w.all};
    return found;
}
