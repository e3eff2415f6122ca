// A CPU's way through the BVH. One ray's traversal is a chain of loads and mispredicted branches, so the
// lanes' rays take their steps in turn: first all that are at a node, which needs no branch, then all that
// are at a leaf. The steps of different rays are independent, and the processor overlaps them.

#if !COMPACT_NODES

/// The stack holds the children still to be visited, the nearest on top, and how far away each begins.
typedef struct {
    Traversal traversal;
    int entry_sides[3], exit_sides[3];  // of a node, for each axis
    int axes[3];                        // the last is the one that the ray runs most along
    float origin[3], direction[3];      // in that order
    float shear_x, shear_y;
    int children[STACK_SIZE + 5];
    int entries[STACK_SIZE + 5];
} BvhRay;

INLINE void aim_cpu_ray(BvhRay* ray) {
    const float4 origin = ray->traversal.local_origin, direction = ray->traversal.local_direction;
    const float4 slope = ray->traversal.slope;
    const float origins[3] = {origin.x, origin.y, origin.z}, slopes[3] = {slope.x, slope.y, slope.z};
    const float directions[3] = {direction.x, direction.y, direction.z};
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        ray->entry_sides[axis] = 2 * axis + (int)(as_uint(slopes[axis]) >> 31);
        ray->exit_sides[axis] = ray->entry_sides[axis] ^ 1;
    }
    if (!HAS_TRIANGLES) return;
    const float4 size = fabs(direction);
    const int along_z = size.z > greater(size.x, size.y),
              longest = 2 * along_z + ((size.y > size.x) & !along_z);
    UNROLL
    for (int i = 0; i < 3; ++i) {
        const int axis = (longest + i + 1) % 3;
        ray->axes[i] = axis;
        ray->origin[i] = origins[axis];
        ray->direction[i] = directions[axis];
    }
    const float inverse = fast_div(-1.0f, ray->direction[2]);
    ray->shear_x = ray->direction[0] * inverse;
    ray->shear_y = ray->direction[1] * inverse;
}

INLINE int bits_set(int4 lanes) {
#if defined(__SSE__)
    return __builtin_ia32_movmskps(as_float4(lanes));
#else
    const int4 each = lanes & (int4)(1, 2, 4, 8);
    return each.x | each.y | each.z | each.w;
#endif
}

/// The greatest first, by a sorting network.
INLINE int4 in_order(int4 keys) {
    keys = (int4)(max(keys, keys.yxwz).x, min(keys, keys.yxwz).y, max(keys, keys.yxwz).z,
                  min(keys, keys.yxwz).w);
    keys = (int4)(max(keys, keys.zwxy).xy, min(keys, keys.zwxy).zw);
    return (int4)(max(keys, keys.xzyw).xy, min(keys, keys.xzyw).zw);
}

/// Pushes the children that the ray enters, and pops the nearest.
INLINE int visit_node(World world, BvhRay* ray) {
    Traversal* traversal = &ray->traversal;
    __global const Node* node = RECORD(world, nodes, traversal->child);
    const float* slope = (const float*)&traversal->slope;
    const float* start = (const float*)&traversal->start;
    float4 enter = FLOAT4(0.0f), leave = FLOAT4(as_float(search_limit(traversal)));
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        enter = later(enter, node->sides[(uint)ray->entry_sides[axis]] * slope[axis] + start[axis]);
        leave = sooner(leave, node->sides[(uint)ray->exit_sides[axis]] * slope[axis] + start[axis]);
    }
    // The child's number rides in the low bits of its distance, and a miss is -1.
    const int4 misses = as_int4(enter) - 8 > as_int4(leave);
    const int4 keys = in_order((as_int4(enter) & ~3) | (int4)(0, 1, 2, 3) | misses);
    const int4 children = *(__global const int4*)node->children;
#if defined(__AVX__)
    const int4 ordered = as_int4(__builtin_ia32_vpermilvarps(as_float4(children), keys));
#else
    const int4 ordered = shuffle(children, as_uint4(keys));
#endif
    const int top = traversal->top;
    vstore4(ordered, 0, ray->children + top);
    vstore4(keys, 0, ray->entries + top);
    traversal->top = top + 3 - popcount(bits_set(misses));
    return ray->children[traversal->top];
}

/// As intersect_triangle(), for four at once. Corners are sheared so that the ray runs along the last axis
/// (Woop, Benthin and Wald 2013). Returns whether the ray has a new hit.
INLINE bool test_triangles(World world, BvhRay* ray, __global const TriangleLeaf* leaf) {
    __global const float4* xs = leaf->coordinates + 3 * ray->axes[0];
    __global const float4* ys = leaf->coordinates + 3 * ray->axes[1];
    __global const float4* zs = leaf->coordinates + 3 * ray->axes[2];
    float4 x[3], y[3];
    UNROLL
    for (int corner = 0; corner < 3; ++corner) {
        const float4 z = zs[corner] - ray->origin[2];
        x[corner] = z * ray->shear_x + (xs[corner] - ray->origin[0]);
        y[corner] = z * ray->shear_y + (ys[corner] - ray->origin[1]);
    }
    const float4 a_plus = x[1] * y[2], a_minus = x[2] * y[1], b_plus = x[2] * y[0], b_minus = x[0] * y[2];
    const float4 c_plus = x[0] * y[1], c_minus = x[1] * y[0];
    const int4 outside = ((a_plus < a_minus) | (b_plus < b_minus) | (c_plus < c_minus)) &
                         ((a_plus > a_minus) | (b_plus > b_minus) | (c_plus > c_minus));
    int candidates = bits_set(outside | *(__global const int4*)leaf->ids) ^ 15;
    if (candidates == 0) return false;

    const float4 b_weight = b_plus - b_minus, c_weight = c_plus - c_minus;
    const float4 scale = 1.0f / ((a_plus - a_minus) + b_weight + c_weight);
    const float4 u = b_weight * scale, v = c_weight * scale;
    const float4 to_b[3] = {xs[1] - xs[0], ys[1] - ys[0], zs[1] - zs[0]};
    const float4 to_c[3] = {xs[2] - xs[0], ys[2] - ys[0], zs[2] - zs[0]};
    const float4 a[3] = {xs[0], ys[0], zs[0]};
    float4 height = FLOAT4(0.0f), descent = FLOAT4(0.0f);
    UNROLL
    for (int i = 0; i < 3; ++i) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        const float4 normal = (to_b[j] * to_c[k] - to_b[k] * to_c[j]) * scale + ray->direction[i] * 1e-25f;
        height += (to_b[i] * u + (to_c[i] * v + (a[i] - ray->origin[i]))) * normal;
        descent += ray->direction[i] * normal;
    }
    const uint4 distance = as_uint4(height / descent);
    candidates &= bits_set(distance < search_limit(&ray->traversal));
    bool found = false;
    while (candidates != 0) {
        const int i = 31 - clz(candidates);
        candidates ^= 1 << i;
        const LeafHit hit = {((const uint*)&distance)[i], ((const float*)&u)[i], ((const float*)&v)[i]};
        found |= offer_hit(world, &ray->traversal, leaf->ids[i], hit);
    }
    return found;
}

/// Those of a leaf's segments or points that the ray passes near enough to, as bits.
INLINE int near_segments(const Traversal* traversal, __global const TriangleLeaf* leaf) {
    __global const float4* ends = leaf->coordinates;
    const float4 origin = traversal->local_origin, along = traversal->local_direction;
    const float4 x = ends[0] - origin.x, y = ends[3] - origin.y, z = ends[6] - origin.z;
    const float4 run_x = ends[1] - ends[0], run_y = ends[4] - ends[3], run_z = ends[7] - ends[6];
    // A cross product with the direction drops what lies along it.
    const float4 start[3] = {y * along.z - z * along.y, z * along.x - x * along.z, x * along.y - y * along.x};
    const float4 run[3] = {run_y * along.z - run_z * along.y, run_z * along.x - run_x * along.z,
                           run_x * along.y - run_y * along.x};
    const float4 behind = (start[0] * run[0] + start[1] * run[1] + start[2] * run[2]) /
                          (run[0] * run[0] + run[1] * run[1] + run[2] * run[2] + 1e-36f);
    const float4 part = sooner(later(-behind, FLOAT4(0.0f)), FLOAT4(1.0f));
    const float4 miss[3] = {start[0] + run[0] * part, start[1] + run[1] * part, start[2] + run[2] * part};
    const float4 bound = later(ends[2], ends[5]) + ends[8];
    return bits_set(miss[0] * miss[0] + miss[1] * miss[1] + miss[2] * miss[2] <
                    bound * bound * dot_xyz(along, along));
}

/// Curves, points and triangles that deform are tested one by one.
INLINE bool test_leaf(World world, BvhRay* ray, __global const TriangleLeaf* leaf) {
    Traversal* traversal = &ray->traversal;
    const bool is_still = !deforms(moment_of(world.instances, traversal->instance));
    if (is_still && shape_of(world, traversal->instance) == SHAPE_TRIANGLES)
        return test_triangles(world, ray, leaf);
    int candidates =
        bits_set(~*(__global const int4*)leaf->ids) & (is_still ? near_segments(traversal, leaf) : 15);
    bool found = false;
    while (candidates != 0) {
        const int i = 31 - clz(candidates);
        candidates ^= 1 << i;
        found |= test_primitive(world, traversal, leaf->ids[i]);
    }
    return found;
}

/// After a hit, whatever begins beyond it is dropped at once, so that popping needs no test.
INLINE void trim_stack(BvhRay* ray) {
    const int limit = (int)search_limit(&ray->traversal),
              top = is_settled(&ray->traversal) ? 1 : ray->traversal.top;
    int kept = 1;
#pragma unroll 1
    for (int i = 1; i < top; ++i) {
        const int child = ray->children[i], entry = ray->entries[i];
        ray->children[kept] = child;
        ray->entries[kept] = entry;
        kept += entry <= limit;
    }
    ray->traversal.top = kept;
}

INLINE int visit_leaf(World world, BvhRay* ray) {
    Traversal* traversal = &ray->traversal;
    const int id = ~traversal->child;
    if (HAS_INSTANCES && id >= FIRST_INSTANCE) {
        const int root = cross_instance(world, traversal);
        aim_cpu_ray(ray);
        if (root != LEAVE_INSTANCE) {
            ray->children[traversal->top] = LEAVE_INSTANCE;
            ray->entries[traversal->top++] = 0;
            return root;
        }
    } else if (is_sphere(id) ? test_sphere(world, traversal, id)
                             : test_leaf(world, ray, RECORD(world, leaves, id - FIRST_TRIANGLE))) {
        trim_stack(ray);
    }
    return ray->children[--traversal->top];
}

/// The rays that wait at a node, and at a leaf.
typedef struct {
    BvhRay** at_node;
    BvhRay** at_leaf;
} Queues;

/// The other rays' steps leave time for this one's next node or leaf to arrive.
INLINE void prefetch_child(World world, int child) {
#if defined(__x86_64__) || defined(__aarch64__)
    const uint leaf = (uint)(~child - FIRST_TRIANGLE);
    const bool is_leaf = HAS_TRIANGLES && leaf < FIRST_INSTANCE - FIRST_TRIANGLE;
    const size_t record = is_leaf ? (size_t)(world.leaves + leaf) : (size_t)(world.nodes + max(child, 0));
    __builtin_prefetch((const void*)record);
    __builtin_prefetch((const void*)(record + 64));
    __builtin_prefetch((const void*)(record + (is_leaf ? 128 : 64)));
#endif
}

INLINE void move_to(World world, BvhRay* ray, int child, Queues* queues) {
    prefetch_child(world, child);
    ray->traversal.child = child;
    *queues->at_node = *queues->at_leaf = ray;
    queues->at_node += child >= 0;
    queues->at_leaf += (uint)child > (uint)TRAVERSAL_DONE;
}

/// Takes each ray's traversal to its end. Returns the number of steps.
INLINE uint traverse_all(World world, BvhRay* rays, int count) {
    BvhRay* at_node[2][LANES + 1];
    BvhRay* at_leaf[2][LANES + 1];
    Queues queues = {at_node[0], at_leaf[0]};
    for (int i = 0; i < count; ++i) {
        aim_cpu_ray(rays + i);
        rays[i].children[0] = TRAVERSAL_DONE;
        rays[i].traversal.top = 1;
        move_to(world, rays + i, rays[i].traversal.child, &queues);
    }
    uint steps = 0;
    for (int now = 0; queues.at_node != at_node[now] || queues.at_leaf != at_leaf[now]; now ^= 1) {
        BvhRay** const nodes_end = queues.at_node;
        queues.at_node = at_node[now ^ 1];
#pragma unroll 1
        for (BvhRay** ray = at_node[now]; ray != nodes_end; ++ray)
            move_to(world, *ray, visit_node(world, *ray), &queues);
        BvhRay** const leaves_end = queues.at_leaf;
        queues.at_leaf = at_leaf[now ^ 1];
#pragma unroll 1
        for (BvhRay** ray = at_leaf[now]; ray != leaves_end; ++ray)
            move_to(world, *ray, visit_leaf(world, *ray), &queues);
        steps += (uint)(nodes_end - at_node[now]) + (uint)(leaves_end - at_leaf[now]);
    }
    return steps;
}

#endif
