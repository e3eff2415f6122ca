// A ray against the four boxes of a BVH node. A CPU reads exact nodes, picking each part by its address.
// A GPU is held back by the number of loads, so it reads compact nodes whole and selects from them.

typedef struct {
    float4 enter_x, leave_x, enter_y, leave_y, enter_z, leave_z;
    float4 children;
} Slabs;

/// The distance to a plane is its coordinate times `slope`, plus `start`.
INLINE Slabs exact_slabs(__global const Node* node, float4 slope, float4 start) {
    const int x = slope.x < 0.0f ? 1 : 0, y = slope.y < 0.0f ? 3 : 2, z = slope.z < 0.0f ? 5 : 4;
    const Slabs slabs = {node->sides[x] * slope.x + start.x,
                         node->sides[x ^ 1] * slope.x + start.x,
                         node->sides[y] * slope.y + start.y,
                         node->sides[y ^ 1] * slope.y + start.y,
                         node->sides[z] * slope.z + start.z,
                         node->sides[z ^ 1] * slope.z + start.z,
                         FLOAT4(0.0f)};
    return slabs;
}

INLINE float4 side_distances(float sides, float stride, float base) {
    return mul_add(biased_bytes(sides), FLOAT4(stride), FLOAT4(base));
}

INLINE Slabs compact_slabs(CompactNode node, float4 slope, float4 start) {
    const float4 base = mul_add(node.corner, slope, start), stride = node.step * slope;
    const Slabs slabs = {side_distances(slope.x < 0.0f ? node.step.w : node.corner.w, stride.x, base.x),
                         side_distances(slope.x < 0.0f ? node.corner.w : node.step.w, stride.x, base.x),
                         side_distances(slope.y < 0.0f ? node.sides.y : node.sides.x, stride.y, base.y),
                         side_distances(slope.y < 0.0f ? node.sides.x : node.sides.y, stride.y, base.y),
                         side_distances(slope.z < 0.0f ? node.sides.w : node.sides.z, stride.z, base.z),
                         side_distances(slope.z < 0.0f ? node.sides.z : node.sides.w, stride.z, base.z),
                         node.children};
    return slabs;
}

INLINE Slabs slabs_of(World world, int node, float4 slope, float4 start) {
    return COMPACT_NODES ? compact_slabs(world.compact_nodes[node], slope, start)
                         : exact_slabs(world.nodes + node, slope, start);
}

/// The child whose number is in the low bits of `key`.
INLINE int child_at(World world, int node, float4 children, uint key) {
    if (!COMPACT_NODES) return world.nodes[node].children[key & 3u];
    const float low = (key & 1u) ? children.y : children.x, high = (key & 1u) ? children.w : children.z;
    return as_int((key & 2u) ? high : low);
}
