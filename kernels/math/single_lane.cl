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
} Float4Lanes;

INLINE float real_in(real value, int lane) {
    const RealLanes lanes = {value};
    return lanes.lane[lane];
}

INLINE int integer_in(integer value, int lane) {
    const IntegerLanes lanes = {value};
    return lanes.lane[lane];
}

INLINE float4 float4_in(Vector vector, int lane) {
    return make_float4(real_in(vector.x, lane), real_in(vector.y, lane), real_in(vector.z, lane), 0.0f);
}

INLINE Float4Lanes to_lanes(Vector vector, real last) {
    const Float4Lanes lanes = {{vector.x}, {vector.y}, {vector.z}, {last}};
    return lanes;
}

INLINE void put_vector(Float4Lanes* lanes, int lane, float4 row) {
    lanes->x.lane[lane] = row.x;
    lanes->y.lane[lane] = row.y;
    lanes->z.lane[lane] = row.z;
}

INLINE void put_float4(Float4Lanes* lanes, int lane, float4 row, float last) {
    put_vector(lanes, lane, row);
    lanes->w.lane[lane] = last;
}

INLINE Vector from_lanes(Float4Lanes lanes) {
    return triple(lanes.x.all, lanes.y.all, lanes.z.all);
}

// These three ignore w.

INLINE float dot_xyz(float4 a, float4 b) {
    return mul_add(a.z, b.z, mul_add(a.y, b.y, a.x * b.x));
}

INLINE float4 cross_xyz(float4 a, float4 b) {
    return make_float4(mul_add(a.y, b.z, -(a.z * b.y)), mul_add(a.z, b.x, -(a.x * b.z)),
                       mul_add(a.x, b.y, -(a.y * b.x)), 0.0f);
}

/// `otherwise`, for a vector too short to have a direction.
INLINE float4 unit_or(float4 a, float4 otherwise) {
    const float length_squared = dot_xyz(a, a);
    return length_squared > 1e-36f ? a * fast_rsqrt(length_squared) : otherwise;
}

/// `w` is 1 for a point and 0 for a direction.
INLINE float4 transformed(__global const float4* matrix, float4 a, float w) {
    const float4 x = matrix[0], y = matrix[1], z = matrix[2];
    return make_float4(mul_add(x.w, w, dot_xyz(x, a)), mul_add(y.w, w, dot_xyz(y, a)),
                       mul_add(z.w, w, dot_xyz(z, a)), 0.0f);
}

INLINE float saturated(float value) {
    return value > 0.0f ? lesser(value, 1.0f) : 0.0f;
}

/// In [0, 1), for what needs any number of them. The generator and permutation are PCG's (O'Neill 2014).
INLINE float next_random(uint* state) {
    *state = *state * 747796405u + 2891336453u;
    const uint word = (*state >> ((*state >> 28) + 4u) ^ *state) * 277803737u;
    return (float)(word >> 8) * 0x1p-24f;
}

INLINE float largest_xyz(float4 a) {
    const float partial = greater(a.x, a.y);
    return greater(partial, a.z);
}

INLINE float sum_xyz(float4 a) {
    return a.x + a.y + a.z;
}

/// 0, 1 or 2, in proportion to the weights. `*u` is stretched to be used again.
INLINE int pick_xyz(float4 weights, float* u) {
    const float place = *u * sum_xyz(weights), first_two = weights.x + weights.y;
    const int picked = place >= first_two && weights.z > 0.0f   ? 2
                       : place >= weights.x && weights.y > 0.0f ? 1
                                                                : 0;
    const float rest = place - (picked == 2 ? first_two : picked == 1 ? weights.x : 0.0f);
    *u = lesser(fast_div(rest, (picked == 2   ? weights.z
                                : picked == 1 ? weights.y
                                              : weights.x) +
                                   1e-30f),
                0x1.fffffep-1f);
    return picked;
}

INLINE float component(float4 a, int index) {
    return index == 0 ? a.x : index == 1 ? a.y : a.z;
}

INLINE float natural_log(float value) {
    return 0.69314718f * fast_log2(value);
}

/// e to the minus this.
INLINE float decay(float exponent) {
    return exponent < 80.0f ? fast_exp2(-1.44269504f * exponent) : 0.0f;
}

INLINE float4 decay_xyz(float4 exponents) {
    return make_float4(decay(exponents.x), decay(exponents.y), decay(exponents.z), 0.0f);
}

/// A shader graph may have Blender's axes, where z is up.
INLINE float4 to_graph_axes(bool is_z_up, float4 vector) {
    return is_z_up ? make_float4(vector.x, -vector.z, vector.y, 0.0f) : vector;
}

INLINE float4 to_scene_axes(bool is_z_up, float4 vector) {
    return is_z_up ? make_float4(vector.x, vector.z, -vector.y, 0.0f) : vector;
}

/// From 0 along -z to 1 along z.
INLINE float latitude_of(float4 direction) {
    return 2.0f * atan2_turns(safe_sqrt(direction.x * direction.x + direction.y * direction.y), -direction.z);
}
