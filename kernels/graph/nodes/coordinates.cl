// The nodes that say where the point is, and on what.

#define SPACES SPACE_WORLD, SPACE_OBJECT, SPACE_CAMERA
#define TANGENT_TYPES TANGENT_RADIAL, TANGENT_UV_MAP
#define TANGENT_AXES AROUND_X, AROUND_Y, AROUND_Z
enum { SPACES };
enum { TANGENT_TYPES };
enum { TANGENT_AXES };

// clang-format off
#define TextureCoordinate_SOCKETS(MODE, IN, OUT) \
    OUT(Vector, generated) OUT(Vector, normal) OUT(Vector, uv) OUT(Vector, object) OUT(Vector, camera) \
    OUT(Vector, window) OUT(Vector, reflection)
#define Geometry_SOCKETS(MODE, IN, OUT) \
    OUT(Vector, position) OUT(Vector, normal) OUT(Vector, tangent) OUT(Vector, true_normal) OUT(Vector, incoming) \
    OUT(Vector, parametric) OUT(Number, backfacing) OUT(Number, pointiness) OUT(Number, random_per_island)
#define Attribute_SOCKETS(MODE, IN, OUT) OUT(Colour, colour) OUT(Vector, vector) OUT(Number, fac) OUT(Number, alpha)
#define ObjectInfo_SOCKETS(MODE, IN, OUT) \
    OUT(Vector, location) OUT(Colour, colour) OUT(Number, alpha) OUT(Number, object_index) OUT(Number, random)
#define Tangent_SOCKETS(MODE, IN, OUT) \
    MODE(direction_type, TANGENT_RADIAL, TANGENT_TYPES) MODE(axis, AROUND_Z, TANGENT_AXES) OUT(Vector, tangent)
#define VectorTransform_SOCKETS(MODE, IN, OUT) \
    MODE(vector_type, AS_VECTOR, VECTOR_TYPES) MODE(convert_from, SPACE_WORLD, SPACES) \
    MODE(convert_to, SPACE_OBJECT, SPACES) IN(Vector, vector, 0.5) OUT(Vector, vector)
#define Wireframe_SOCKETS(MODE, IN, OUT) MODE(use_pixel_size, OFF, SWITCH) IN(Number, size, 0.01) OUT(Number, fac)
// clang-format on

/// Where the camera sees a point, or in the world a direction: from (0, 0) at the bottom left to (1, 1).
INLINE float4 window_place(const GraphPoint* point, float4 position) {
    float4 offset = to_scene_axes(point->is_z_up, position);
    if (point->object) offset = offset - point->eye;
    const float height = point->forward.w;
    offset = height > 0.0f ? offset * fast_div(1.0f, height)
                           : offset * quotient(1.0f, dot_xyz(offset, point->forward));
    offset = offset - point->corner;
    return make_float4(quotient(dot_xyz(offset, point->across), dot_xyz(point->across, point->across)),
                       quotient(dot_xyz(offset, point->up), dot_xyz(point->up, point->up)), 0.0f, 0.0f);
}

DECLARE_NODE(TextureCoordinate)
INLINE void run_texture_coordinate(TextureCoordinateNode in, TextureCoordinateOutputs* out) {
    const GraphPoint* point = in.point;
    const float4 position = position_for(point, in.instruction);
    if (in.wants_generated) out->generated = generated_for(point, in.instruction);
    if (in.wants_normal) out->normal = into_object(point, point->normal, AS_NORMAL);
    if (in.wants_uv) out->uv = attribute_for(point, in.instruction, ATTRIBUTE_UV, FLOAT4(0.0f));
    if (in.wants_object) out->object = into_object(point, position, AS_POINT);
    if (in.wants_camera) out->camera = into_camera(point, position, point->object ? AS_POINT : AS_VECTOR);
    if (in.wants_window) out->window = window_place(point, position);
    if (in.wants_reflection)
        out->reflection = point->normal * (2.0f * dot_xyz(point->normal, point->incoming)) - point->incoming;
}

DECLARE_NODE(Geometry)
INLINE void run_geometry(GeometryNode in, GeometryOutputs* out) {
    const GraphPoint* point = in.point;
    if (in.wants_position) out->position = position_for(point, in.instruction) + point->anchor;
    if (in.wants_normal) out->normal = point->normal;
    if (in.wants_tangent && point->object)
        out->tangent = is_on(point, SHAPE_CURVES)
                           ? strand_tangent(point)
                           : radial_tangent(point, in.instruction, point->is_z_up ? AROUND_Z : AROUND_Y);
    if (in.wants_true_normal) out->true_normal = point->true_normal;
    if (in.wants_incoming) out->incoming = point->incoming;
    if (in.wants_parametric) {
        const float4 weights = weights_for(point, in.instruction.shift_x, in.instruction.shift_y);
        out->parametric = point->triangle || !point->object
                              ? make_float4(1.0f - weights.x - weights.y, weights.x, 0.0f, 0.0f)
                              : weights;
    }
    if (in.wants_backfacing) out->backfacing = point->is_backfacing ? 1.0f : 0.0f;
    if (in.wants_pointiness)
        out->pointiness =
            attribute_for(point, in.instruction, ATTRIBUTE_POINTINESS, FLOAT4(point->triangle ? 0.5f : 0.0f))
                .x;
    if (in.wants_random_per_island)
        out->random_per_island =
            attribute_for(point, in.instruction, ATTRIBUTE_RANDOM_PER_ISLAND, FLOAT4(0.0f)).x;
}

DECLARE_NODE(Attribute)
INLINE void run_attribute(AttributeNode in, AttributeOutputs* out) {
    out->colour = out->vector = attribute_for(in.point, in.instruction, in.instruction.attribute,
                                              make_float4(0.0f, 0.0f, 0.0f, 1.0f));
    out->fac = out->colour.x == out->colour.y && out->colour.x == out->colour.z ? out->colour.x
                                                                                : mean_xyz(out->colour);
    out->alpha = out->colour.w;
}

DECLARE_NODE(ObjectInfo)
INLINE void run_object_info(ObjectInfoNode in, ObjectInfoOutputs* out) {
    const GraphPoint* point = in.point;
    if (!point->object) return;
    const float4 zero = FLOAT4(0.0f);
    if (in.wants_location) out->location = out_of_object(point, zero, AS_POINT) + point->anchor;
    if (in.wants_colour || in.wants_alpha)
        out->colour = attribute_at(point, ATTRIBUTE_OBJECT_COLOUR, zero, FLOAT4(1.0f));
    out->alpha = out->colour.w;
    if (in.wants_object_index) out->object_index = attribute_at(point, ATTRIBUTE_OBJECT_INDEX, zero, zero).x;
    if (in.wants_random)
        out->random = attribute_at(point, ATTRIBUTE_OBJECT_RANDOM, zero, FLOAT4(point->object->random)).x;
}

DECLARE_NODE(Tangent)
INLINE void run_tangent(TangentNode in, TangentOutputs* out) {
    out->tangent = in.direction_type == TANGENT_RADIAL
                       ? radial_tangent(in.point, in.instruction, in.axis)
                       : as_tangent(in.point, tangent_attribute(in.point, in.instruction.attribute));
}

DECLARE_NODE(VectorTransform)
INLINE void run_vector_transform(VectorTransformNode in, VectorTransformOutputs* out) {
    const GraphPoint* point = in.point;
    out->vector = in.vector;
    if (in.convert_from == in.convert_to) return;
    const float4 anchor = in.vector_type == AS_POINT ? point->anchor : FLOAT4(0.0f);
    const float4 world = in.convert_from == SPACE_OBJECT   ? out_of_object(point, in.vector, in.vector_type)
                         : in.convert_from == SPACE_CAMERA ? out_of_camera(point, in.vector, in.vector_type)
                                                           : in.vector - anchor;
    out->vector = in.convert_to == SPACE_OBJECT   ? into_object(point, world, in.vector_type)
                  : in.convert_to == SPACE_CAMERA ? into_camera(point, world, in.vector_type)
                                                  : world + anchor;
    if (in.vector_type == AS_NORMAL) out->vector = unit_or_zero(out->vector);
}

DECLARE_NODE(Wireframe)
INLINE void run_wireframe(WireframeNode in, WireframeOutputs* out) {
    const GraphPoint* point = in.point;
    if (!is_on_triangle(point)) return;
    // Each face draws half of a wire.
    float reach = 0.5f * in.size;
    if (in.use_pixel_size) {
        const float4 first = cross_xyz(point->steps[0], point->incoming),
                     second = cross_xyz(point->steps[1], point->incoming);
        reach *= 0.5f * (safe_sqrt(dot_xyz(first, first)) + safe_sqrt(dot_xyz(second, second)));
    }
    float4 last = corner_of(point, 2);
#pragma unroll 1
    for (int corner = 0; corner < 3; ++corner) {
        const float4 next = corner_of(point, corner), edge = next - last;
        const float4 area = cross_xyz(edge, position_for(point, in.instruction) - next);
        if (dot_xyz(area, area) < dot_xyz(edge, edge) * reach * reach) out->fac = 1.0f;
        last = next;
    }
}

// clang-format off
#define COORDINATE_NODES(NODE) \
    NODE(texture_coordinate, TextureCoordinate) NODE(geometry, Geometry) NODE(attribute, Attribute) \
    NODE(object_info, ObjectInfo) NODE(tangent, Tangent) NODE(vector_transform, VectorTransform) \
    NODE(wireframe, Wireframe)
// clang-format on
