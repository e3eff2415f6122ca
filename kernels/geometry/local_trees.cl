// A mesh that holds a medium, or that light scatters under, has a tree of its own triangles alone. The table
// local_trees starts with a LocalTree for each of the scene's meshes, and the nodes of them all follow.

/// What its search reads. World itself must not be passed to a function that is not inlined, or a GPU copies
/// all of KernelData to each thread's memory.
typedef struct {
    __global const float4* trees;
    triangles_pieces triangles;
    __global const Instance* instances;
} LocalWorld;

INLINE LocalWorld local_world(World world) {
    const LocalWorld local_part = {world.local_trees, PIECES(world, triangles), world.instances};
    return local_part;
}

typedef struct {
    float distance, u, v;
    int id;  // -1 for a miss
    int is_back;
} LocalHit;

/// The nearest hit beyond `after` and within `limit`, for a ray in the space of the tree's triangles.
INLINE LocalHit search_local_tree(const LocalWorld* world, LocalTree tree, Moment moment, float4 origin,
                                  float4 direction, float after, float limit, uint* steps) {
    __global const CompactNode* nodes = (__global const CompactNode*)(world->trees + tree.first_row);
    const float4 slope = slope_of(direction), start = -origin * slope;
    LocalHit nearest = {limit, 0.0f, 0.0f, -1};
    int stack[STACK_LIMIT / 2 + 1], top = 1;
    for (stack[0] = tree.root; top > 0; ++*steps) {
        const int child = stack[--top];
        if (child >= 0) {
            const Slabs slabs = compact_slabs(nodes[child], slope, start);
            const float4 entry = box_entries(slabs, as_float(as_uint(nearest.distance) + SEARCH_ULPS));
#define PUSH_IF_ENTERED(box)                 \
    stack[top] = as_int(slabs.children.box); \
    top += as_uint(entry.box) < MISSED ? 1 : 0;
            PUSH_IF_ENTERED(x) PUSH_IF_ENTERED(y) PUSH_IF_ENTERED(z) PUSH_IF_ENTERED(w) continue;
        }
        const Corners corners = corners_at(world->triangles, ~child, moment);
        const LeafHit hit = intersect_triangle(origin, direction, corners.a, corners.b, corners.c);
        const bool wins = hit.distance < as_uint(nearest.distance) ||
                          (hit.distance == as_uint(nearest.distance) && ~child < nearest.id);
        if (!wins || hit.distance <= as_uint(after)) continue;
        const LocalHit found = {
            as_float(hit.distance), hit.u, hit.v, ~child,
            dot_xyz(cross_xyz(corners.b - corners.a, corners.c - corners.a), direction) > 0.0f};
        nearest = found;
    }
    return nearest;
}

/// From the world into the space of a mesh's triangles.
INLINE float4 to_mesh(const LocalWorld* world, int instance, float4 a, float w) {
    return HAS_INSTANCES && instance >= 0 ? transformed(world->instances[instance].to_mesh, a, w) : a;
}
