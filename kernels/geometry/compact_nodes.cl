// One ray against the four boxes of a CompactNode.

#define MISSED 0x7f000000u

typedef struct {
    float4 enter_x, leave_x, enter_y, leave_y, enter_z, leave_z;
    uint4 children;
} Slabs;

INLINE float4 side_distances(uint sides, float stride, float base) {
    return mul_add(biased_bytes(sides), FLOAT4(stride), FLOAT4(base));
}

/// The distance to a plane is its coordinate times `slope`, plus `start`.
INLINE Slabs compact_slabs(CompactNode node, float4 slope, float4 start) {
    const float4 base = mul_add(as_float4(node.corner), slope, start), stride = as_float4(node.step) * slope;
    const Slabs slabs = {side_distances(slope.x < 0.0f ? node.step.w : node.corner.w, stride.x, base.x),
                         side_distances(slope.x < 0.0f ? node.corner.w : node.step.w, stride.x, base.x),
                         side_distances(slope.y < 0.0f ? node.sides.y : node.sides.x, stride.y, base.y),
                         side_distances(slope.y < 0.0f ? node.sides.x : node.sides.y, stride.y, base.y),
                         side_distances(slope.z < 0.0f ? node.sides.w : node.sides.z, stride.z, base.z),
                         side_distances(slope.z < 0.0f ? node.sides.z : node.sides.w, stride.z, base.z),
                         node.children};
    return slabs;
}

/// Where the ray enters each box within `limit`, or MISSED.
INLINE float4 box_entries(Slabs slabs, float limit) {
    const float4 enter = later(later(slabs.enter_x, slabs.enter_y), later(slabs.enter_z, FLOAT4(0.0f)));
    const float4 leave = sooner(sooner(slabs.leave_x, slabs.leave_y), sooner(slabs.leave_z, FLOAT4(limit)));
    return entry_or(enter, leave, as_float(MISSED));
}

INLINE float safe_inverse(float value) {
    return fast_div(1.0f, fabs(value) < 1e-18f ? 1e-18f : value);
}

INLINE float4 slope_of(float4 direction) {
    return make_float4(safe_inverse(direction.x), safe_inverse(direction.y), safe_inverse(direction.z), 0.0f);
}
