// The nodes that work on vectors.

// clang-format off
#define VECTOR_OPERATIONS                                                                                   \
    VECTOR_ADD, VECTOR_SUBTRACT, VECTOR_MULTIPLY, VECTOR_MULTIPLY_ADD, VECTOR_CROSS_PRODUCT, VECTOR_PROJECT, \
    VECTOR_REFLECT, VECTOR_REFRACT, VECTOR_FACEFORWARD, VECTOR_DOT_PRODUCT, VECTOR_DISTANCE, VECTOR_LENGTH, \
    VECTOR_SCALE, VECTOR_NORMALIZE,                                                                         \
    VECTOR_DIVIDE, VECTOR_ABSOLUTE, VECTOR_POWER, VECTOR_SIGN, VECTOR_MINIMUM, VECTOR_MAXIMUM, VECTOR_FLOOR, \
    VECTOR_CEIL, VECTOR_FRACTION, VECTOR_MODULO, VECTOR_WRAP, VECTOR_SNAP, VECTOR_SINE, VECTOR_COSINE,      \
    VECTOR_TANGENT
enum { VECTOR_OPERATIONS };
/// What those from VECTOR_DIVIDE on do to each component.
CONSTANT_TABLE int component_operations[] = {
    MATH_DIVIDE, MATH_ABSOLUTE, MATH_POWER, MATH_SIGN, MATH_MINIMUM, MATH_MAXIMUM, MATH_FLOOR,
    MATH_CEIL, MATH_FRACT, MATH_MODULO, MATH_WRAP, MATH_SNAP, MATH_SINE, MATH_COSINE,
    MATH_TANGENT};
// clang-format on

OUT_OF_LINE float4 unit_or_zero(float4 a) {
    return unit_or(bounded_xyz(a), FLOAT4(0.0f));
}

/// Snell's law. It is zero where all is reflected.
INLINE float4 refracted_vector(float4 incident, float4 normal, float ratio) {
    const float cosine = dot_xyz(normal, incident), square = 1.0f - ratio * ratio * (1.0f - cosine * cosine);
    return square < 0.0f ? FLOAT4(0.0f) : incident * ratio - normal * (ratio * cosine + safe_sqrt(square));
}

INLINE float4 vector_result(int operation, float4 a, float4 b, float4 c, float scale) {
    if (operation >= VECTOR_DIVIDE) {
        const int each = component_operations[operation - VECTOR_DIVIDE];
        return make_xyz(math_result(each, a.x, b.x, c.x), math_result(each, a.y, b.y, c.y),
                        math_result(each, a.z, b.z, c.z));
    }
    // clang-format off
    switch (operation) {
        case VECTOR_ADD: return a + b;
        case VECTOR_SUBTRACT: return a - b;
        case VECTOR_MULTIPLY: return a * b;
        case VECTOR_MULTIPLY_ADD: return a * b + c;
        case VECTOR_CROSS_PRODUCT: return cross_xyz(a, b);
        case VECTOR_PROJECT: return b * quotient(dot_xyz(a, b), dot_xyz(b, b));
        case VECTOR_REFLECT: return a - b * (2.0f * quotient(dot_xyz(a, b), dot_xyz(b, b)));
        case VECTOR_REFRACT: return refracted_vector(a, unit_or_zero(b), scale);
        case VECTOR_FACEFORWARD: return dot_xyz(b, c) < 0.0f ? a : -a;
        case VECTOR_SCALE: return a * scale;
        case VECTOR_NORMALIZE: return unit_or_zero(a);
        default: return FLOAT4(0.0f);
    }
    // clang-format on
}

// clang-format off
#define VectorMath_SOCKETS(MODE, IN, OUT)                                                     \
    MODE(operation, VECTOR_ADD, VECTOR_OPERATIONS)                                            \
    IN(Vector, vector, 0) IN(Vector, vector2, 0) IN(Vector, vector3, 0) IN(Number, scale, 1)  \
    OUT(Vector, vector) OUT(Number, value)
// clang-format on
DECLARE_NODE(VectorMath)
INLINE void run_vector_math(VectorMathNode in, VectorMathOutputs* out) {
    if (in.operation == VECTOR_DOT_PRODUCT)
        out->value = bounded(dot_xyz(in.vector, in.vector2));
    else if (in.operation == VECTOR_LENGTH || in.operation == VECTOR_DISTANCE)
        out->value = bounded(length_xyz(in.operation == VECTOR_LENGTH ? in.vector : in.vector - in.vector2));
    else
        out->vector = bounded_xyz(vector_result(in.operation, in.vector, in.vector2, in.vector3, in.scale));
}

#define FACTOR_MODES FACTOR_UNIFORM, FACTOR_NON_UNIFORM
enum { FACTOR_MODES };
// clang-format off
#define MixVector_SOCKETS(MODE, IN, OUT)                                           \
    MODE(factor_mode, FACTOR_UNIFORM, FACTOR_MODES) MODE(clamp_factor, ON, SWITCH) \
    IN(Vector, factor, 0.5) IN(Vector, a, 0) IN(Vector, b, 0) OUT(Vector, result)
// clang-format on
DECLARE_NODE(MixVector)
INLINE void run_mix_vector(MixVectorNode in, MixVectorOutputs* out) {
    const float mean = mean_xyz(in.factor);
    const float4 factor = in.factor_mode == FACTOR_UNIFORM ? FLOAT4(mean) : in.factor;
    const float4 share = in.clamp_factor ? saturated_xyz(factor) : factor;
    out->result = bounded_xyz(in.a * (FLOAT4(1.0f) - share) + in.b * share);
}

// clang-format off
#define MapRangeVector_SOCKETS(MODE, IN, OUT)                                                   \
    MODE(interpolation_type, RANGE_LINEAR, RANGE_CURVES) MODE(clamp_, ON, SWITCH)               \
    IN(Vector, vector, 0) IN(Vector, from_min, 0) IN(Vector, from_max, 1) IN(Vector, to_min, 0) \
    IN(Vector, to_max, 1) IN(Vector, steps, 4) OUT(Vector, vector)
// clang-format on
DECLARE_NODE(MapRangeVector)
INLINE void run_map_range_vector(MapRangeVectorNode in, MapRangeVectorOutputs* out) {
    const int curve = in.interpolation_type;
    const float4 even = quotient_xyz(in.vector - in.from_min, in.from_max - in.from_min);
    const float4 share =
        make_xyz(eased_share(curve, even.x, in.steps.x), eased_share(curve, even.y, in.steps.y),
                 eased_share(curve, even.z, in.steps.z));
    out->vector =
        bounded_xyz(in.to_min + (in.to_max - in.to_min) * (in.clamp_ ? saturated_xyz(share) : share));
}

/// Rodrigues' formula, for a unit axis.
OUT_OF_LINE float4 turned_about(float4 vector, float4 axis, float angle) {
    if (angle == 0.0f) return vector;
    const float4 point = circle_point(angle), on_axis = axis * dot_xyz(axis, vector);
    return on_axis + (vector - on_axis) * point.x + cross_xyz(axis, vector) * point.y;
}

INLINE float4 axis_vector(int axis) {
    return make_float4(axis == 0 ? 1.0f : 0.0f, axis == 1 ? 1.0f : 0.0f, axis == 2 ? 1.0f : 0.0f,
                       axis == 3 ? 1.0f : 0.0f);
}

/// About x, y and then z, or back again.
INLINE float4 turned_by_euler(float4 vector, float4 angles, bool is_undone) {
    if (angles.x == 0.0f && angles.y == 0.0f && angles.z == 0.0f) return vector;
    for (int turn = 0; turn < 3; ++turn) {
        const int axis = is_undone ? 2 - turn : turn;
        const float angle = axis == 0 ? angles.x : axis == 1 ? angles.y : angles.z;
        vector = turned_about(vector, axis_vector(axis), is_undone ? -angle : angle);
    }
    return vector;
}

#define MAPPING_TYPES MAPPING_POINT, MAPPING_TEXTURE, MAPPING_VECTOR, MAPPING_NORMAL
enum { MAPPING_TYPES };
// clang-format off
#define Mapping_SOCKETS(MODE, IN, OUT)                                                         \
    MODE(vector_type, MAPPING_POINT, MAPPING_TYPES)                                            \
    IN(Vector, vector, 0) IN(Vector, location, 0) IN(Vector, rotation, 0) IN(Vector, scale, 1) \
    OUT(Vector, vector)
// clang-format on
DECLARE_NODE(Mapping)
INLINE void run_mapping(MappingNode in, MappingOutputs* out) {
    const int type = in.vector_type;
    float4 vector = type == MAPPING_TEXTURE  ? in.vector - in.location
                    : type == MAPPING_NORMAL ? quotient_xyz(in.vector, in.scale)
                                             : in.vector * in.scale;
    vector = turned_by_euler(vector, in.rotation, type == MAPPING_TEXTURE);
    if (type == MAPPING_POINT) vector = vector + in.location;
    if (type == MAPPING_TEXTURE) vector = quotient_xyz(vector, in.scale);
    out->vector = bounded_xyz(type == MAPPING_NORMAL ? unit_or_zero(vector) : vector);
}

#define ROTATION_TYPES ROTATE_X_AXIS, ROTATE_Y_AXIS, ROTATE_Z_AXIS, ROTATE_AXIS_ANGLE, ROTATE_EULER_XYZ
enum { ROTATION_TYPES };
// clang-format off
#define VectorRotate_SOCKETS(MODE, IN, OUT)                                                     \
    MODE(rotation_type, ROTATE_AXIS_ANGLE, ROTATION_TYPES) MODE(invert, OFF, SWITCH)            \
    IN(Vector, vector, 0) IN(Vector, center, 0) IN(Vector, axis, THREE(0, 0, 1)) IN(Number, angle, 0)  \
    IN(Vector, rotation, 0) OUT(Vector, vector)
// clang-format on
DECLARE_NODE(VectorRotate)
INLINE void run_vector_rotate(VectorRotateNode in, VectorRotateOutputs* out) {
    const int type = in.rotation_type;
    const float4 axis = type == ROTATE_AXIS_ANGLE ? unit_or_zero(in.axis) : axis_vector(type);
    float4 arm = in.vector - in.center;
    if (type == ROTATE_EULER_XYZ)
        arm = turned_by_euler(arm, in.rotation, in.invert);
    else if (dot_xyz(axis, axis) > 0.0f)
        arm = turned_about(arm, axis, in.invert ? -in.angle : in.angle);
    out->vector = bounded_xyz(in.center + arm);
}

#define SeparateXyz_SOCKETS(MODE, IN, OUT) IN(Vector, vector, 0) OUT(Number, x) OUT(Number, y) OUT(Number, z)
DECLARE_NODE(SeparateXyz)
INLINE void run_separate_xyz(SeparateXyzNode in, SeparateXyzOutputs* out) {
    out->x = in.vector.x;
    out->y = in.vector.y;
    out->z = in.vector.z;
}

#define CombineXyz_SOCKETS(MODE, IN, OUT) \
    IN(Number, x, 0) IN(Number, y, 0) IN(Number, z, 0) OUT(Vector, vector)
DECLARE_NODE(CombineXyz)
INLINE void run_combine_xyz(CombineXyzNode in, CombineXyzOutputs* out) {
    out->vector = make_xyz(in.x, in.y, in.z);
}

// clang-format off
#define Normal_SOCKETS(MODE, IN, OUT) \
    IN(Vector, direction, THREE(0, 0, 1)) IN(Vector, normal, THREE(0, 0, 1)) OUT(Vector, normal) OUT(Number, dot_)
// clang-format on
DECLARE_NODE(Normal)
INLINE void run_normal(NormalNode in, NormalOutputs* out) {
    out->normal = bounded_xyz(unit_or_zero(in.direction));
    out->dot_ = bounded(dot_xyz(out->normal, unit_or_zero(in.normal)));
}

// clang-format off
#define VECTOR_NODES(NODE)                                                                           \
    NODE(vector_math, VectorMath) NODE(mix_vector, MixVector) NODE(map_range_vector, MapRangeVector) \
    NODE(mapping, Mapping) NODE(vector_rotate, VectorRotate) NODE(separate_xyz, SeparateXyz)         \
    NODE(combine_xyz, CombineXyz) NODE(normal, Normal)
// clang-format on
