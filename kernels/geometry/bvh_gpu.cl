// A GPU's steps through the BVH, which exact builds take too. A GPU is held back by the number of loads, so
// it reads compact nodes whole and selects from them, and gives each triangle a box of its own.

#if COMPACT_NODES

#define NODES_PER_STEP 2

typedef struct {
    int child;
    uint entry;
} StackEntry;

/// The child whose number is in the low bits of `key`.
INLINE int child_at(uint4 children, uint key) {
    const uint low = (key & 1u) ? children.y : children.x, high = (key & 1u) ? children.w : children.z;
    return as_int((key & 2u) ? high : low);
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
    const Slabs slabs =
        compact_slabs(*RECORD(world, compact_nodes, traversal->child), traversal->slope, traversal->start);
    const float4 entry = box_entries(slabs, as_float(search_limit(traversal)));
    // The child's number rides in the low bits of its distance, so sorting moves one value.
    uint first = as_uint(entry.x) & ~3u, second = (as_uint(entry.y) & ~3u) | 1u;
    uint third = (as_uint(entry.z) & ~3u) | 2u, fourth = as_uint(entry.w) | 3u;
    put_in_order(&first, &second);
    put_in_order(&third, &fourth);
    put_in_order(&first, &third);
    put_in_order(&second, &fourth);
    put_in_order(&second, &third);

    if (second < MISSED) {
        if (fourth < MISSED) postpone(traversal, stack, child_at(slabs.children, fourth), fourth);
        if (third < MISSED) postpone(traversal, stack, child_at(slabs.children, third), third);
        postpone(traversal, stack, child_at(slabs.children, second), second);
    }
    if (first < MISSED) traversal->child = child_at(slabs.children, first);
    return first < MISSED;
}

INLINE void take_up_postponed(Traversal* traversal, const StackEntry* stack) {
    while (traversal->top > 0 && stack[traversal->top - 1].entry > search_limit(traversal)) --traversal->top;
    traversal->child = traversal->top > 0 ? stack[--traversal->top].child : TRAVERSAL_DONE;
}

INLINE void visit_leaf(World world, Traversal* traversal, StackEntry* stack) {
    const int id = ~traversal->child;
    if (!HAS_INSTANCES || id < FIRST_INSTANCE) {
        const bool found =
            is_sphere(id) ? test_sphere(world, traversal, id) : test_primitive(world, traversal, id);
        if (found && is_settled(traversal)) traversal->top = 0;
    } else {
        traversal->child = cross_instance(world, traversal);
        if (traversal->child != LEAVE_INSTANCE) {
            postpone(traversal, stack, LEAVE_INSTANCE, 0);
            return;
        }
    }
    take_up_postponed(traversal, stack);
}

/// Visits a few nodes and then a leaf. A warp pays for a leaf if any lane has one, so those are let gather.
INLINE void step_traversal(World world, Traversal* traversal, StackEntry* stack) {
#pragma unroll 1
    for (int visits = 0; visits < NODES_PER_STEP && traversal->child >= 0; ++visits) {
        if (!enter_node(world, traversal, stack)) take_up_postponed(traversal, stack);
    }
    if (traversal->child < 0 && traversal->child != TRAVERSAL_DONE) visit_leaf(world, traversal, stack);
}

typedef struct {
    Traversal traversal;
} BvhRay;

/// Takes each ray's traversal to its end. Returns the number of steps.
INLINE uint traverse_all(World world, BvhRay* rays, int count) {
    StackEntry stack[STACK_SIZE];
    uint steps = 0;
    for (int i = 0; i < count; ++i) {
        Traversal traversal = rays[i].traversal;
        for (; traversal.child != TRAVERSAL_DONE; ++steps) step_traversal(world, &traversal, stack);
        rays[i].traversal = traversal;
    }
    return steps;
}

#endif
