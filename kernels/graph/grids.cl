// A sparse grid of voxels, interpolated between the eight around a point. layout.h describes its rows.

INLINE int find_brick(attributes_pieces table, uint first_slot, uint slot_mask, int x, int y, int z) {
    for (uint slot = brick_hash(x, y, z);; ++slot) {
        const BrickSlot found =
            *(__global const BrickSlot*)RECORD_IN(table, attributes, first_slot + (slot & slot_mask));
        if (found.run == NO_BRICK || (found.x == x && found.y == y && found.z == z)) return found.run;
    }
}

/// `place` is in the object's space.
OUT_OF_LINE float4 grid_value(attributes_pieces table, uint first_row, float4 place) {
    place.w = 1.0f;
    float within[3];
    int low[3];
    for (uint axis = 0; axis < 3; ++axis) {
        const float coordinate = dot_xyzw(*RECORD_IN(table, attributes, first_row + axis), place);
        low[axis] = whole_below(coordinate);
        within[axis] = saturated(coordinate - (float)low[axis]);
    }
    const uint4 sizes = *(__global const uint4*)RECORD_IN(table, attributes, first_row + 3);
    const uint first_slot = first_row + 4, first_value = first_slot + sizes.x + 1u;
    const bool spans_bricks = (low[0] & 7) == 7 || (low[1] & 7) == 7 || (low[2] & 7) == 7;
    float4 sum = FLOAT4(0.0f);
    int run = NO_BRICK;
#pragma unroll 1
    for (int corner = 0; corner < 8; ++corner) {
        const int x = low[0] + (corner >> 2), y = low[1] + (corner >> 1 & 1), z = low[2] + (corner & 1);
        if (corner == 0 || spans_bricks) run = find_brick(table, first_slot, sizes.x, x >> 3, y >> 3, z >> 3);
        if (run == NO_BRICK) continue;
        const uint voxel = (uint)((x & 7) << 6 | (y & 7) << 3 | (z & 7));
        float4 value = *RECORD_IN(table, attributes,
                                  first_value + (sizes.y == 1 ? (uint)run * (BRICK_VOXELS / 4) + voxel / 4
                                                              : (uint)run * BRICK_VOXELS + voxel));
        if (sizes.y == 1) {
            const float own = (voxel & 3u) == 3u ? value.w : component(value, (int)(voxel & 3u));
            value = FLOAT4(own);
        }
        sum = sum + value * ((corner & 4 ? within[0] : 1.0f - within[0]) *
                             (corner & 2 ? within[1] : 1.0f - within[1]) *
                             (corner & 1 ? within[2] : 1.0f - within[2]));
    }
    sum.w = 1.0f;
    return sum;
}
