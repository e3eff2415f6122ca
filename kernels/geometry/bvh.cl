// One ray's search of the four-wide BVH. bvh_gpu.cl and bvh_cpu.cl take its steps, each in its own way.
// Neither the order of the steps nor the shape of the tree changes what is found.

#define TRAVERSAL_DONE INT_MIN
#define LEAVE_INSTANCE (INT_MIN + 1)

// Surfaces whose distances differ by this many units in the last place coincide, and the lowest id is hit.
#define TIE_ULPS (HAS_TRIANGLES ? 8u : 0u)
// A box is searched if it begins this little beyond the nearest hit, since it may hold a tie.
#define SEARCH_ULPS 128u

/// Distances are held as bits. The stack is apart, or a GPU would keep all of this in memory.
typedef struct {
    float4 origin, direction;
    float4 local_origin, local_direction;  // the same, unless in an instance
    float4 slope, start;
    int child, top, instance;
    int ignored;
    bool any_will_do;
    uint salt;  // decides which half-transparent triangles the ray passes; with motion, its top bits are the
                // time
    uint nearest;
    int found, found_instance;
    float u, v;
} Traversal;

INLINE float safe_inverse(float value) {
    return fast_div(1.0f, fabs(value) < 1e-18f ? 1e-18f : value);
}

INLINE void aim_traversal(Traversal* traversal, float4 origin, float4 direction, int instance) {
    traversal->local_origin = origin;
    traversal->local_direction = direction;
    traversal->slope =
        make_float4(safe_inverse(direction.x), safe_inverse(direction.y), safe_inverse(direction.z), 0.0f);
    traversal->start = origin * traversal->slope * -1.0f;
    traversal->instance = instance;
}

/// Looks for something nearer than `distance`, where `found` is, other than `ignored`.
INLINE Traversal start_traversal(World world, float4 origin, float4 direction, float distance, int found,
                                 int ignored, bool any_will_do, uint salt) {
    Traversal traversal;
    traversal.origin = origin;
    traversal.direction = direction;
    aim_traversal(&traversal, origin, direction, -1);
    traversal.child = COMPACT_NODES ? world.data->compact_root : world.data->root;
    traversal.top = 0;
    traversal.ignored = ignored;
    traversal.any_will_do = any_will_do;
    traversal.salt = salt;
    traversal.nearest = as_uint(distance);
    traversal.found = found;
    traversal.found_instance = -1;
    traversal.u = traversal.v = 0.0f;
    return traversal;
}

INLINE uint search_limit(const Traversal* traversal) {
    return traversal->nearest + SEARCH_ULPS;
}

/// A triangle that was split is met more than once, and must get the same answer each time.
INLINE bool stops_at(World world, const Traversal* traversal, int id, TriangleHit hit) {
    __global const Triangle* triangle = world.triangles + (id - FIRST_TRIANGLE);
    if (!HAS_CUTOUTS || triangle->b.w == 0.0f) return true;
    uint hash =
        (traversal->salt ^ (uint)~id * 0x9e3779b9u) * 0x85ebca6bu + (uint)traversal->instance * 0x7feb352du;
    hash = (hash ^ (hash >> 15)) * 0xc2b2ae35u;
    return (float)(hash >> 8) * 0x1p-24f < coverage_at(world, triangle, hit.u, hit.v);
}

INLINE bool is_leaf_sphere(int id) {
    return HAS_LEAF_SPHERES && (!HAS_TRIANGLES || id < FIRST_TRIANGLE);
}

/// Keeps a hit if it is the best so far, and returns whether it was.
INLINE bool offer_hit(World world, Traversal* traversal, int id, TriangleHit hit) {
    if (hit.distance > traversal->nearest + TIE_ULPS || id == traversal->ignored) return false;
    if (hit.distance + TIE_ULPS >= traversal->nearest) {
        const bool same_id = HAS_INSTANCES && id == traversal->found;
        if (same_id ? traversal->instance >= traversal->found_instance : id >= traversal->found) return false;
    }
    if (!is_leaf_sphere(id) && !stops_at(world, traversal, id, hit)) return false;
    traversal->nearest = hit.distance;
    traversal->found = id;
    traversal->found_instance = traversal->instance;
    traversal->u = hit.u;
    traversal->v = hit.v;
    return true;
}

INLINE bool test_sphere(World world, Traversal* traversal, int id) {
    const TriangleHit hit = {distance_to_sphere(traversal->origin, traversal->direction, world.spheres[id]),
                             0.0f, 0.0f};
    return offer_hit(world, traversal, id, hit);
}

/// Leaves an instance, or enters one and returns the root of its tree.
INLINE int cross_instance(World world, Traversal* traversal) {
    if (traversal->child == LEAVE_INSTANCE) {
        aim_traversal(traversal, traversal->origin, traversal->direction, -1);
        return LEAVE_INSTANCE;
    }
    int index = ~traversal->child - FIRST_INSTANCE;
    if (HAS_MOTION)
        index += (int)((traversal->salt >> (32 - TIME_BITS)) * world.instances[index].steps >> TIME_BITS);
    __global const Instance* instance = world.instances + index;
    aim_traversal(traversal, transformed(instance->to_mesh, traversal->origin, 1.0f),
                  transformed(instance->to_mesh, traversal->direction, 0.0f), index);
    return COMPACT_NODES ? instance->compact_root : instance->root;
}
