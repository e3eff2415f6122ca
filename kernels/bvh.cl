// A four-wide BVH with one thing to a leaf, walked one ray at a time: bounced rays share too little for
// packets to pay.

#define MISSED 0x7f000000u
#define WALK_OVER INT_MIN
#define LEAVE_INSTANCE (INT_MIN + 1)

typedef struct {
    int child;
    uint entry;
} Waiting;

/// Distances are held as bits. The stack is apart, or a GPU would keep all of this in memory.
typedef struct {
    Row origin, direction;
    Row local_origin, local_direction;  // the same, unless in an instance
    Row slope, start;
    int child, top, instance;
    int ignored;
    bool any_will_do;
    uint salt;  // decides which half-transparent triangles the ray passes
    uint nearest;
    int found, found_instance;
    float u, v;
} Walk;

INLINE float safe_inverse(float value) {
    return ratio(1.0f, fabs(value) < 1e-18f ? 1e-18f : value);
}

INLINE void aim_walk(Walk* walk, Row origin, Row direction, int instance) {
    walk->local_origin = origin;
    walk->local_direction = direction;
    walk->slope =
        make_row(safe_inverse(direction.x), safe_inverse(direction.y), safe_inverse(direction.z), 0.0f);
    walk->start = origin * walk->slope * -1.0f;
    walk->instance = instance;
}

/// Looks for something nearer than `distance`, where `found` is, other than `ignored`.
INLINE Walk start_walk(World world, Row origin, Row direction, float distance, int found, int ignored,
                       bool any_will_do, uint salt) {
    Walk walk;
    walk.origin = origin;
    walk.direction = direction;
    aim_walk(&walk, origin, direction, -1);
    walk.child = (int)world.view->root;
    walk.top = 0;
    walk.ignored = ignored;
    walk.any_will_do = any_will_do;
    walk.salt = salt;
    walk.nearest = as_uint(distance);
    walk.found = found;
    walk.found_instance = -1;
    walk.u = walk.v = 0.0f;
    return walk;
}

INLINE void postpone(Walk* walk, Waiting* stack, int child, uint entry) {
    const Waiting waiting = {child, entry};
    stack[walk->top++] = waiting;
}

INLINE void put_in_order(uint* first, uint* second) {
    const uint lower = min(*first, *second);
    *second = max(*first, *second);
    *first = lower;
}

/// Moves on to the nearest child that the ray enters, if there is one.
INLINE bool enter_node(World world, Walk* walk, Waiting* stack) {
    const int node = walk->child;
    const Slabs slabs = slabs_of(world, node, walk->slope, walk->start);
    const Row enter = later(later(slabs.enter_x, slabs.enter_y), later(slabs.enter_z, ROW(0.0f)));
    const Row leave =
        sooner(sooner(slabs.leave_x, slabs.leave_y), sooner(slabs.leave_z, ROW(as_float(walk->nearest))));
    const Row entry = entry_or(enter, leave, as_float(MISSED));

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
            postpone(walk, stack, child_at(world, node, slabs.children, fourth), fourth & ~3u);
        if (third < MISSED) postpone(walk, stack, child_at(world, node, slabs.children, third), third & ~3u);
        postpone(walk, stack, child_at(world, node, slabs.children, second), second & ~3u);
    }
    if (first < MISSED) walk->child = child_at(world, node, slabs.children, first);
    return first < MISSED;
}

INLINE bool stops_at(World world, const Walk* walk, __global const Triangle* triangle, Crossing crossing) {
    if (!HAS_CUTOUTS || triangle->b.w == 0.0f) return true;
    uint hash =
        (walk->salt ^ (uint)walk->child * 0x9e3779b9u) * 0x85ebca6bu + (uint)walk->instance * 0x7feb352du;
    hash = (hash ^ (hash >> 15)) * 0xc2b2ae35u;
    return (float)(hash >> 8) * 0x1p-24f < coverage_at(world, triangle, crossing.u, crossing.v);
}

INLINE void test_leaf(World world, Walk* walk, int id) {
    Crossing crossing = {0, 0.0f, 0.0f};
    if (HAS_LEAF_SPHERES && (!HAS_TRIANGLES || id < FIRST_TRIANGLE)) {
        crossing.distance = distance_to_sphere(walk->origin, walk->direction, world.spheres[id]);
        if (crossing.distance >= walk->nearest || id == walk->ignored) return;
    } else {
        __global const Triangle* triangle = world.triangles + (id - FIRST_TRIANGLE);
        crossing =
            cross_triangle(walk->local_origin, walk->local_direction, triangle->a, triangle->b, triangle->c);
        if (crossing.distance >= walk->nearest || id == walk->ignored) return;
        if (!stops_at(world, walk, triangle, crossing)) return;
    }
    walk->nearest = crossing.distance;
    walk->found = id;
    walk->found_instance = walk->instance;
    walk->u = crossing.u;
    walk->v = crossing.v;
    if (walk->any_will_do) walk->top = 0;
}

/// Visits a node, a leaf, or a node and then its nearest leaf.
INLINE void step_walk(World world, Walk* walk, Waiting* stack) {
    if (walk->child < 0 || enter_node(world, walk, stack)) {
        if (walk->child >= 0) return;
        const int id = ~walk->child;
        if (!HAS_INSTANCES || id < FIRST_INSTANCE) {
            test_leaf(world, walk, id);
        } else if (walk->child == LEAVE_INSTANCE) {
            aim_walk(walk, walk->origin, walk->direction, -1);
        } else {
            __global const Instance* instance = world.instances + (id - FIRST_INSTANCE);
            aim_walk(walk, transformed(instance->to_mesh, walk->origin, 1.0f),
                     transformed(instance->to_mesh, walk->direction, 0.0f), id - FIRST_INSTANCE);
            postpone(walk, stack, LEAVE_INSTANCE, 0);
            walk->child = instance->root;
            return;
        }
    }
    while (walk->top > 0 && stack[walk->top - 1].entry > walk->nearest) --walk->top;
    walk->child = walk->top > 0 ? stack[--walk->top].child : WALK_OVER;
}
