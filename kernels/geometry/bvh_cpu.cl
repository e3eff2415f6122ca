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
    const float4 size = {fabs(direction.x), fabs(direction.y), fabs(direction.z), 0.0f};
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

/// Pushes the children that the ray enters, and pops the nearest.
INLINE int visit_node(World world, BvhRay* ray) {
    Traversal* traversal = &ray->traversal;
    __global const Node* node = RECORD(world, nodes, traversal->child);
    const float* slope = (const float*)&traversal->slope;
    const float* start = (const float*)&traversal->start;
    quad enter = QUAD(0.0f), leave = QUAD(as_float(search_limit(traversal)));
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const quad rate = QUAD(slope[axis]), offset = QUAD(start[axis]);
        enter = later(enter, mul_add(quad_at(node->sides + (uint)ray->entry_sides[axis]), rate, offset));
        leave = sooner(leave, mul_add(quad_at(node->sides + (uint)ray->exit_sides[axis]), rate, offset));
    }
    // The child's number rides in the low bits of its distance, and a miss is -1.
    const quad_ints numbers = {0, 1, 2, 3}, misses = as_quad_ints(enter) - 8 > as_quad_ints(leave);
    const quad_ints keys = in_order((as_quad_ints(enter) & ~3) | numbers | misses);
    const int top = traversal->top;
    store_quad(picked_by(quad_ints_at(node->children), keys), ray->children + top);
    store_quad(keys, ray->entries + top);
    traversal->top = top + 3 - popcount(bits_set(misses));
    return ray->children[traversal->top];
}

/// As intersect_triangle(), for four at once. Corners are sheared so that the ray runs along the last axis
/// (Woop, Benthin and Wald 2013). Returns whether the ray has a new hit.
INLINE bool test_triangles(World world, BvhRay* ray, __global const TriangleLeaf* leaf) {
    __global const float4* xs = leaf->coordinates + 3 * ray->axes[0];
    __global const float4* ys = leaf->coordinates + 3 * ray->axes[1];
    __global const float4* zs = leaf->coordinates + 3 * ray->axes[2];
    quad x[3], y[3];
    UNROLL
    for (int corner = 0; corner < 3; ++corner) {
        const quad z = quad_at(zs + corner) - ray->origin[2];
        x[corner] = mul_add(z, QUAD(ray->shear_x), quad_at(xs + corner) - ray->origin[0]);
        y[corner] = mul_add(z, QUAD(ray->shear_y), quad_at(ys + corner) - ray->origin[1]);
    }
    const quad a_plus = x[1] * y[2], a_minus = x[2] * y[1], b_plus = x[2] * y[0], b_minus = x[0] * y[2];
    const quad c_plus = x[0] * y[1], c_minus = x[1] * y[0];
    const quad_ints outside = ((a_plus < a_minus) | (b_plus < b_minus) | (c_plus < c_minus)) &
                              ((a_plus > a_minus) | (b_plus > b_minus) | (c_plus > c_minus));
    int candidates = bits_set(outside | quad_ints_at(leaf->ids)) ^ 15;
    if (candidates == 0) return false;

    const quad b_weight = b_plus - b_minus, c_weight = c_plus - c_minus;
    const quad scale = 1.0f / ((a_plus - a_minus) + b_weight + c_weight);
    const quad u = b_weight * scale, v = c_weight * scale;
    const quad a[3] = {quad_at(xs), quad_at(ys), quad_at(zs)};
    const quad to_b[3] = {quad_at(xs + 1) - a[0], quad_at(ys + 1) - a[1], quad_at(zs + 1) - a[2]};
    const quad to_c[3] = {quad_at(xs + 2) - a[0], quad_at(ys + 2) - a[1], quad_at(zs + 2) - a[2]};
    quad height = QUAD(0.0f), descent = QUAD(0.0f);
    UNROLL
    for (int i = 0; i < 3; ++i) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        const quad normal =
            mul_add(mul_add(to_b[j], to_c[k], -(to_b[k] * to_c[j])), scale, QUAD(ray->direction[i] * 1e-25f));
        height = mul_add(mul_add(to_b[i], u, mul_add(to_c[i], v, a[i] - ray->origin[i])), normal, height);
        descent = mul_add(QUAD(ray->direction[i]), normal, descent);
    }
    const quad_ints distance = as_quad_ints(height / descent);
    candidates &= bits_set(~distance & (distance < (int)search_limit(&ray->traversal)));
    bool found = false;
    while (candidates != 0) {
        const int i = 31 - clz(candidates);
        candidates ^= 1 << i;
        const LeafHit hit = {((const uint*)&distance)[i], ((const float*)&u)[i], ((const float*)&v)[i]};
        found |= offer_hit(world, &ray->traversal, leaf->ids[i], hit);
    }
    return found;
}

/// A cross product with the ray's direction, which drops what lies along it.
INLINE void across_ray(const quad a[3], float4 along, quad result[3]) {
    result[0] = mul_add(a[1], QUAD(along.z), a[2] * -along.y);
    result[1] = mul_add(a[2], QUAD(along.x), a[0] * -along.z);
    result[2] = mul_add(a[0], QUAD(along.y), a[1] * -along.x);
}

INLINE quad quad_dot(const quad a[3], const quad b[3]) {
    return mul_add(a[2], b[2], mul_add(a[1], b[1], a[0] * b[0]));
}

/// Those of a leaf's segments or points that the ray passes near enough to, as bits.
INLINE int near_segments(const Traversal* traversal, __global const TriangleLeaf* leaf) {
    quad ends[9];
    UNROLL
    for (int row = 0; row < 9; ++row) ends[row] = quad_at(leaf->coordinates + row);
    const float4 origin = traversal->local_origin, along = traversal->local_direction;
    const quad offset[3] = {ends[0] - origin.x, ends[3] - origin.y, ends[6] - origin.z};
    const quad length[3] = {ends[1] - ends[0], ends[4] - ends[3], ends[7] - ends[6]};
    quad start[3], run[3];
    across_ray(offset, along, start);
    across_ray(length, along, run);
    const quad behind = quad_dot(start, run) / (quad_dot(run, run) + 1e-36f);
    const quad part = sooner(later(-behind, QUAD(0.0f)), QUAD(1.0f));
    const quad miss[3] = {mul_add(run[0], part, start[0]), mul_add(run[1], part, start[1]),
                          mul_add(run[2], part, start[2])};
    const quad bound = later(ends[2], ends[5]) + ends[8];
    return bits_set(quad_dot(miss, miss) < bound * bound * dot_xyz(along, along));
}

/// Curves, points and triangles that deform are tested one by one.
INLINE bool test_leaf(World world, BvhRay* ray, __global const TriangleLeaf* leaf) {
    Traversal* traversal = &ray->traversal;
    const bool is_still = !deforms(moment_of(world.instances, traversal->instance));
    if (is_still && shape_of(world, traversal->instance) == SHAPE_TRIANGLES)
        return test_triangles(world, ray, leaf);
    int candidates = bits_set(~quad_ints_at(leaf->ids)) & (is_still ? near_segments(traversal, leaf) : 15);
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
    const uint leaf = (uint)(~child - FIRST_TRIANGLE);
    const bool is_leaf = HAS_TRIANGLES && leaf < FIRST_INSTANCE - FIRST_TRIANGLE;
    // Chosen by a mask, since a branch would be mispredicted.
    const size_t at_leaf = (size_t)world.leaves + leaf * sizeof(TriangleLeaf),
                 at_node = (size_t)world.nodes + max(child, 0) * sizeof(Node);
    const size_t record = at_node ^ ((at_node ^ at_leaf) & -(size_t)is_leaf);
    PREFETCH(record);
    PREFETCH(record + 64);
    PREFETCH(record + 64 + 64 * (size_t)is_leaf);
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
