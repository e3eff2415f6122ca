// A photon map: lists of photons in a hashed grid, whose cells are a few pixels wide wherever they lie.

#define FIRST_RADIUS 1.25f    // in pixels
#define COARSEST_PIXEL 0.03f  // of the view's height

typedef struct {
    float seen;   // the view's height at this distance
    float whole;  // more outside the view, where a wide blur does not show and fewer photons are needed
} ViewSize;

INLINE ViewSize view_size(__global const ViewCone* view, float4 point) {
    const float4 offset = point - view->origin;
    const float depth = dot_xyz(offset, view->axis), distance = fast_sqrt(dot_xyz(offset, offset));
    const float4 aside = offset - view->axis * depth;
    const float edge = view->reach * (view->height + view->slope * greater(depth, 0.0f));
    const float outside = greater(fast_sqrt(dot_xyz(aside, aside)) - edge, 0.0f) + greater(-depth, 0.0f);
    const float seen = view->height + view->slope * distance + 1e-15f;
    const ViewSize size = {seen, seen + (float)OUT_OF_VIEW_GROWTH * outside};
    return size;
}

/// Blur shrinks with the sample's index, and so vanishes (Knaus and Zwicker 2011).
INLINE float blur_left(int sample) {
    return fast_rsqrt(fast_sqrt(fast_sqrt(1.0f + (float)sample * (1.0f / 32.0f))));
}

/// The radius within which a sample gathers photons, as a part of the view's height.
INLINE float relative_radius(__global const Block* block, int sample) {
    return FIRST_RADIUS * lesser(block->pixel_height, COARSEST_PIXEL) * blur_left(sample);
}

/// The biased exponent of the power of two that is the side of a cell, which is at least twice the radius.
INLINE int grid_level(float radius) {
    return (int)(as_uint(radius) >> 23) + 2;
}

INLINE float cell_side(int level) {
    return as_float(level << 23);
}

/// For each sample, on average.
INLINE float photons_per_sample(__global const Block* block) {
    return (float)(block->photon_count >> (31 - clz(block->photon_period)));
}

INLINE __global uint* photon_lists(World world, int sample) {
    __global const Block* block = world.photon_block;
    return world.photons + block->first_photon_word +
           (((uint)sample - block->first_mapped_sample) >> (31 - clz(block->photon_period))) *
               block->photon_count * PHOTON_WORDS;
}

INLINE __global Photon* photon_records(World world, __global uint* lists) {
    return (__global Photon*)(lists + PHOTON_BUCKETS * world.photon_block->photon_count);
}

/// With `shift` at a half, the first of the eight cells that are nearest to the point.
INLINE GridPlace photon_cell(World world, float4 point, int level, float shift) {
    const float4 offset = (point - world.aims->view.origin) * cell_side(254 - level) + -shift;
    const GridPlace cell = {grid_coordinate(offset.x, 1.0f), grid_coordinate(offset.y, 1.0f),
                            grid_coordinate(offset.z, 1.0f)};
    return cell;
}

/// Eight cells that meet at a corner never share a list, nor do those of two levels that meet, so no photon
/// is found twice.
INLINE uint bucket_of(World world, uint x, uint y, uint z, int level) {
    const uint key = (x >> 1) * 0x8da6b343u + (y >> 1) * 0xd8163841u + (z >> 1) * 0xcb1ab31fu;
    const uint groups = world.photon_block->photon_count * PHOTON_BUCKETS / 16;
    return 16u * mul_hi(child_key(key, (uint)level), groups) + 8u * (uint)(level & 1) +
           ((x & 1u) | (y & 1u) << 1 | (z & 1u) << 2);
}

INLINE void store_photon(World world, int sample, uint number, Photon photon) {
    const float4 point = make_float4(photon.x, photon.y, photon.z, 0.0f);
    const int level =
        grid_level(relative_radius(world.photon_block, sample) * view_size(&world.aims->view, point).whole);
    const GridPlace cell = photon_cell(world, point, level, 0.0f);
    __global uint* lists = photon_lists(world, sample);
    photon.next = atomic_xchg(lists + bucket_of(world, cell.x, cell.y, cell.z, level), number + 1u);
    photon_records(world, lists)[number] = photon;
}

INLINE uint quantised(float part, float steps) {
    return (uint)(int)(saturated(part) * steps + 0.5f);
}

INLINE uint packed_colour(float4 colour) {
    const float scale = fast_div(1.0f, colour.x + colour.y + colour.z);
    return quantised(colour.x * scale, 65535.0f) | quantised(colour.y * scale, 65535.0f) << 16;
}

/// Its mean is 1.
INLINE float4 unpacked_colour(uint packed) {
    const float red = (float)(packed & 65535u) * (3.0f / 65535.0f),
                green = (float)(packed >> 16) * (3.0f / 65535.0f);
    return make_float4(red, green, greater(3.0f - red - green, 0.0f), 0.0f);
}

/// Folds the lower half of an octahedron over the upper, or back (Cigolle et al. 2014).
INLINE float4 folded(float4 a) {
    if (a.z >= 0.0f) return a;
    return make_float4(flip_sign(1.0f - fabs(a.y), a.x), flip_sign(1.0f - fabs(a.x), a.y), a.z, 0.0f);
}

INLINE uint packed_direction(float4 direction, float4 normal) {
    const float4 place = folded(direction * fast_div(1.0f, reach_of(direction))) * 0.5f + 0.5f;
    return quantised(place.x, 32767.0f) | quantised(place.y, 32767.0f) << 15 |
           (uint)(normal_class(normal) >> 1) << 30;
}

INLINE float4 unpacked_direction(uint packed) {
    const float x = (float)(packed & 32767u) * (2.0f / 32767.0f) - 1.0f,
                y = (float)(packed >> 15 & 32767u) * (2.0f / 32767.0f) - 1.0f;
    const float4 place = folded(make_float4(x, y, 1.0f - fabs(x) - fabs(y), 0.0f));
    return unit_or(place, place);
}

enum { HISTORY_FROM_LAMP = 1 << AIM_BITS, HISTORY_BOUNCE_SHIFT = AIM_BITS + 1, HISTORY_BOUNCES = 63 };

/// `bounces` are those that count against the depth. The top half is that of the float source_spread().
INLINE uint photon_history(int aim, bool from_lamp, int bounces, float spread) {
    return (uint)aim | (from_lamp ? (uint)HISTORY_FROM_LAMP : 0u) |
           (uint)min(bounces, (int)HISTORY_BOUNCES) << HISTORY_BOUNCE_SHIFT |
           ((as_uint(spread) + 0x8000u) & 0xffff0000u);
}

INLINE float spread_in(uint history) {
    return as_float(history & 0xffff0000u);
}
