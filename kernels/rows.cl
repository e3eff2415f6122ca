// Arithmetic for one ray at a time, and the way between that and the lanes. The BVH, the textures and the
// environment go lane by lane, since each lane reads its own part of memory.

typedef union {
    real all;
    float lane[LANES];
} RealLanes;

typedef union {
    integer all;
    int lane[LANES];
} IntegerLanes;

typedef struct {
    RealLanes x, y, z, w;
} RowLanes;

INLINE float real_in(real value, int lane) {
    const RealLanes lanes = {value};
    return lanes.lane[lane];
}

INLINE int integer_in(integer value, int lane) {
    const IntegerLanes lanes = {value};
    return lanes.lane[lane];
}

INLINE Row row_in(Vector vector, int lane) {
    return make_row(real_in(vector.x, lane), real_in(vector.y, lane), real_in(vector.z, lane), 0.0f);
}

INLINE RowLanes to_lanes(Vector vector, real last) {
    const RowLanes lanes = {{vector.x}, {vector.y}, {vector.z}, {last}};
    return lanes;
}

INLINE void put_row(RowLanes* lanes, int lane, Row row, float last) {
    lanes->x.lane[lane] = row.x;
    lanes->y.lane[lane] = row.y;
    lanes->z.lane[lane] = row.z;
    lanes->w.lane[lane] = last;
}

INLINE Vector from_lanes(RowLanes lanes) {
    return triple(lanes.x.all, lanes.y.all, lanes.z.all);
}

// These three ignore w.

INLINE float row_inner(Row a, Row b) {
    return a.z * b.z + (a.y * b.y + a.x * b.x);
}

INLINE Row row_cross(Row a, Row b) {
    return make_row(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x, 0.0f);
}

/// `otherwise`, for a vector too short to have a direction.
INLINE Row row_unit(Row a, Row otherwise) {
    const float length_squared = row_inner(a, a);
    return length_squared > 1e-36f ? a * inverse_root(length_squared) : otherwise;
}

/// `w` is 1 for a point and 0 for a direction.
INLINE Row transformed(__global const Row* matrix, Row a, float w) {
    const Row x = matrix[0], y = matrix[1], z = matrix[2];
    return make_row(row_inner(x, a) + x.w * w, row_inner(y, a) + y.w * w, row_inner(z, a) + z.w * w, 0.0f);
}

INLINE float saturated(float value) {
    return value > 0.0f ? lesser(value, 1.0f) : 0.0f;
}
