// A four-wide BVH with one thing to a leaf, walked one ray at a time: bounced rays share too little for
// packets to pay.

#define MISSED 0x7f000000u
#define TRAVERSAL_DONE INT_MIN
#define LEAVE_INSTANCE (INT_MIN + 1)

typedef struct {
    int child;
    uint entry;
} StackEntry;

/// Distances are held as bits. The stack is apart, or a GPU would keep all of this in memory.
typedef struct {
    float4 origin, direction;
    float4 local_origin, local_direction;  // the same, unless in an instance
    float4 slope, start;
    int child, top, instance;
    int ignored;
    bool any_will_do;
    uint salt;  // decides which half-transparent triangles the ray passes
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
INLINE Traversal start_traversal(World world, float4 origin, float4 direction, float distance, int found, int ignored,
                       bool any_will_do, uint salt) {
    Traversal traversal;
    traversal.origin = origin;
    traversal.direction = direction;
    aim_traversal(&traversal, origin, direction, -1);
    traversal.child = (int)world.data->root;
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

INLINE void postpone(Traversal* traversal, StackEntry* stack, int child, uint entry) {
    const StackEntry waiting = {child, entry};
    stack[traversal->top++] = waiting;
}

INLINE void put_in_order(uint* first, uint* second) {
    const uint lower = min(*first, *second);
    *second = max(*first, *second);
    *first = lower;
}

/// Moves on to the nearest child that the ray enters, if there is one.
INLINE bool enter_node(World world, Traversal* traversal, StackEntry* stack) {
    const int node = traversal->child;
    const Slabs slabs = slabs_of(world, node, traversal->slope, traversal->start);
    const float4 enter = later(later(slabs.enter_x, slabs.enter_y), later(slabs.enter_z, FLOAT4(0.0f)));
    const float4 leave =
        sooner(sooner(slabs.leave_x, slabs.leave_y), sooner(slabs.leave_z, FLOAT4(as_float(traversal->nearest))));
    const float4 entry = entry_or(enter, leave, as_float(MISSED));

    // The child's number rides in the low bits of its distance, so sorting moves one value.
    uint first = as_uint(entry.x) & ~3u, second = (as_uint(entry.y) & ~3u) | 1u;
    uint third = (as_uint(entry.z) & ~3u) | 2u, fourth = as_uint(entry.w) | 3u;
    put_in_order(&first, &second);
    put_in_order(&third, &fourth);
    put_in_order(&first, &third);
    put_in_order(&second, &fourth);
    put_in_order(&second, &third);

    if (second < MISSED) {
        if (fourth < MISSED)
            postpone(traversal, stack, child_at(world, node, slabs.children, fourth), fourth & ~3u);
        if (third < MISSED) postpone(traversal, stack, child_at(world, node, slabs.children, third), third & ~3u);
        postpone(traversal, stack, child_at(world, node, slabs.children, second), second & ~3u);
    }
    if (first < MISSED) traversal->child = child_at(world, node, slabs.children, first);
    return first < MISSED;
}

INLINE bool stops_at(World world, const Traversal* traversal, __global const Triangle* triangle, TriangleHit hit) {
    if (!HAS_CUTOUTS || triangle->b.w == 0.0f) return true;
    uint hash =
        (traversal->salt ^ (uint)traversal->child * 0x9e3779b9u) * 0x85ebca6bu + (uint)traversal->instance * 0x7feb352du;
    hash = (hash ^ (hash >> 15)) * 0xc2b2ae35u;
    return (float)(hash >> 8) * 0x1p-24f < coverage_at(world, triangle, hit.u, hit.v);
}

INLINE void test_leaf(World world, Traversal* traversal, int id) {
    TriangleHit hit = {0, 0.0f, 0.0f};
    if (HAS_LEAF_SPHERES && (!HAS_TRIANGLES || id < FIRST_TRIANGLE)) {
        hit.distance = distance_to_sphere(traversal->origin, traversal->direction, world.spheres[id]);
        if (hit.distance >= traversal->nearest || id == traversal->ignored) return;
    } else {
        __global const Triangle* triangle = world.triangles + (id - FIRST_TRIANGLE);
        hit =
            intersect_triangle(traversal->local_origin, traversal->local_direction, triangle->a, triangle->b, triangle->c);
        if (hit.distance >= traversal->nearest || id == traversal->ignored) return;
        if (!stops_at(world, traversal, triangle, hit)) return;
    }
    traversal->nearest = hit.distance;
    traversal->found = id;
    traversal->found_instance = traversal->instance;
    traversal->u = hit.u;
    traversal->v = hit.v;
    if (traversal->any_will_do) traversal->top = 0;
}

/// Visits a node, a leaf, or a node and then its nearest leaf.
INLINE void step_traversal(World world, Traversal* traversal, StackEntry* stack) {
    if (traversal->child < 0 || enter_node(world, traversal, stack)) {
        if (traversal->child >= 0) return;
        const int id = ~traversal->child;
        if (!HAS_INSTANCES || id < FIRST_INSTANCE) {
            test_leaf(world, traversal, id);
        } else if (traversal->child == LEAVE_INSTANCE) {
            aim_traversal(traversal, traversal->origin, traversal->direction, -1);
        } else {
            __global const Instance* instance = world.instances + (id - FIRST_INSTANCE);
            aim_traversal(traversal, transformed(instance->to_mesh, traversal->origin, 1.0f),
                     transformed(instance->to_mesh, traversal->direction, 0.0f), id - FIRST_INSTANCE);
            postpone(traversal, stack, LEAVE_INSTANCE, 0);
            traversal->child = instance->root;
            return;
        }
    }
    while (traversal->top > 0 && stack[traversal->top - 1].entry > traversal->nearest) --traversal->top;
    traversal->child = traversal->top > 0 ? stack[--traversal->top].child : TRAVERSAL_DONE;
}
