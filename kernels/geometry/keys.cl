// A mesh that deforms is blended between two of its keys. Its instance has a record for each step of the
// shutter, so a hit's instance tells the time.

typedef struct {
    uint first_triangle, triangles_per_key, first_vertex, vertices_per_key;  // relative to the first key's
    float blend;
} Moment;

INLINE Moment moment_of(__global const Instance* instances, int instance) {
    const Moment still = {0};
    if (!HAS_DEFORMATION || instance < 0) return still;
    __global const Instance* own = instances + instance;
    const Moment moment = {own->key * own->triangles_per_key, own->triangles_per_key,
                           own->key * own->vertices_per_key, own->vertices_per_key, own->blend};
    return moment;
}

INLINE bool deforms(Moment moment) {
    return HAS_DEFORMATION && moment.triangles_per_key > 0;
}

/// The record of an instance at this time, given its first.
INLINE int instance_at(__global const Instance* instances, int first, uint time) {
    return HAS_MOTION && first >= 0 ? first + (int)(time * instances[first].steps >> TIME_BITS) : first;
}

INLINE int shape_of(World world, int instance) {
    return HAS_CURVES && instance >= 0 ? world.instances[instance].shape : SHAPE_TRIANGLES;
}

INLINE float4 blended(float4 now, float4 next, float blend) {
    return mul_add(next - now, FLOAT4(blend), now);
}

typedef struct {
    float4 a, b, c;  // as in Triangle, but w means nothing
} Corners;

INLINE Corners corners_at(triangles_pieces triangles, int id, Moment moment) {
    const uint index = (uint)(id - FIRST_TRIANGLE) + moment.first_triangle;
    __global const Triangle* now = RECORD_IN(triangles, triangles, index);
    const Corners own = {now->a, now->b, now->c};
    if (!deforms(moment)) return own;
    __global const Triangle* next = RECORD_IN(triangles, triangles, index + moment.triangles_per_key);
    const Corners corners = {blended(own.a, next->a, moment.blend), blended(own.b, next->b, moment.blend),
                             blended(own.c, next->c, moment.blend)};
    return corners;
}

/// A corner's normal, or on a curve its derivative.
INLINE float4 vertex_direction(World world, __global const Triangle* triangle, int corner, Moment moment) {
    const uint vertex = triangle->vertices[corner] + moment.first_vertex;
    const float4 now = *RECORD(world, vertices, vertex * VERTEX_ROWS);
    if (!deforms(moment)) return now;
    return blended(now, *RECORD(world, vertices, (vertex + moment.vertices_per_key) * VERTEX_ROWS),
                   moment.blend);
}
