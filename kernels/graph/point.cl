// What nodes read of a GraphPoint: its spaces, and its attributes.

/// What is being transformed. A point in the world is relative to the anchor.
#define VECTOR_TYPES AS_POINT, AS_VECTOR, AS_NORMAL
enum { VECTOR_TYPES };

OUT_OF_LINE float4 between_spaces(const GraphPoint* point, float4 vector, int type, bool to_object) {
    __global const GraphObject* object = point->object;
    if (!object) return vector;
    if (to_object) vector = to_scene_axes(point->is_z_up, vector);
    __global const float4* matrix = to_object != (type == AS_NORMAL) ? object->to_object : object->to_world;
    vector = type == AS_NORMAL
                 ? unit_or_zero(matrix[0] * vector.x + matrix[1] * vector.y + matrix[2] * vector.z)
                 : transformed(matrix, vector, type == AS_POINT ? 1.0f : 0.0f);
    return to_object ? vector : to_graph_axes(point->is_z_up, vector);
}

INLINE float4 into_object(const GraphPoint* point, float4 vector, int type) {
    return between_spaces(point, vector, type, true);
}

INLINE float4 out_of_object(const GraphPoint* point, float4 vector, int type) {
    return between_spaces(point, vector, type, false);
}

/// The camera's x is to the right, its y up and its z ahead.
INLINE float4 into_camera(const GraphPoint* point, float4 vector, int type) {
    vector = to_scene_axes(point->is_z_up, vector);
    if (type == AS_POINT) vector = vector - point->eye;
    return make_float4(dot_xyz(vector, unit_or_zero(point->across)), dot_xyz(vector, unit_or_zero(point->up)),
                       dot_xyz(vector, point->forward), 0.0f);
}

INLINE float4 out_of_camera(const GraphPoint* point, float4 vector, int type) {
    vector = unit_or_zero(point->across) * vector.x + unit_or_zero(point->up) * vector.y +
             point->forward * vector.z;
    return to_graph_axes(point->is_z_up, type == AS_POINT ? vector + point->eye : vector);
}

INLINE bool is_on(const GraphPoint* point, int shape) {
    return HAS_CURVES && point->shape == shape;
}

INLINE bool is_on_triangle(const GraphPoint* point) {
    return point->triangle && (!HAS_CURVES || point->shape == SHAPE_TRIANGLES);
}

INLINE float4 strand_tangent(const GraphPoint* point) {
    return unit_or_zero(out_of_object(point, point->axis, AS_VECTOR));
}

/// One of the triangle's corners, in the world.
INLINE float4 corner_of(const GraphPoint* point, int corner) {
    const float4 own = (&point->triangle->a)[corner];
    return point->is_instanced ? out_of_object(point, own, AS_POINT) : to_graph_axes(point->is_z_up, own);
}

INLINE float4 position_for(const GraphPoint* point, Instruction instruction) {
    if (instruction.shift_x == 0.0f && instruction.shift_y == 0.0f) return point->position;
    return point->position +
           (point->position_steps[0] * instruction.shift_x + point->position_steps[1] * instruction.shift_y);
}

/// The point's u and v.
INLINE float4 weights_for(const GraphPoint* point, float shift_x, float shift_y) {
    const float4 weights = make_float4(point->u, point->v, 0.0f, 0.0f);
    if (shift_x == 0.0f && shift_y == 0.0f) return weights;
    const float4 steps = point->weight_steps;
    return weights + make_float4(steps.x * shift_x + steps.y * shift_y, steps.z * shift_x + steps.w * shift_y,
                                 0.0f, 0.0f);
}

/// The attribute of the mesh, or else the property of the object. `otherwise` if there is neither.
OUT_OF_LINE float4 attribute_at(const GraphPoint* point, uint name, float4 weights, float4 otherwise) {
    __global const GraphObject* object = point->object;
    if (!object) return otherwise;
    if (!point->triangle && name == ATTRIBUTE_UV) return make_float4(weights.x, weights.y, 0.0f, 1.0f);
    for (uint row = object->mesh_attributes; row != 0; ++row) {
        const AttributeEntry entry =
            *(__global const AttributeEntry*)RECORD_IN(point->attributes, attributes, row);
        if (entry.name == NO_ATTRIBUTE) break;
        if (entry.name != name) continue;
        if (HAS_VOLUME_GRAPHS && entry.is_grid)
            return grid_value(point->attributes, entry.first_row,
                              into_object(point, point->position, AS_POINT));
        if (HAS_VOLUME_GRAPHS && !point->triangle) continue;
        const uint first = entry.first_row - object->first_vertex;
        __global const uint* vertices = point->triangle->vertices;
        const float4 a = *RECORD_IN(point->attributes, attributes, first + vertices[0]);
        return a + (*RECORD_IN(point->attributes, attributes, first + vertices[1]) - a) * weights.x +
               (*RECORD_IN(point->attributes, attributes, first + vertices[2]) - a) * weights.y;
    }
    __global const float4* rows = (__global const float4*)object;
    for (uint row = object->properties; row != 0; ++row) {
        const AttributeEntry entry = *(__global const AttributeEntry*)(rows + row);
        if (entry.name == NO_ATTRIBUTE) break;
        if (entry.name == name) return rows[entry.first_row];
    }
    return otherwise;
}

INLINE float4 attribute_for(const GraphPoint* point, Instruction instruction, uint name, float4 otherwise) {
    return attribute_at(point, name, weights_for(point, instruction.shift_x, instruction.shift_y), otherwise);
}

/// From 0 to 1 across the object, as it was before it was deformed.
OUT_OF_LINE float4 generated_for(const GraphPoint* point, Instruction instruction) {
    const float4 own = into_object(point, position_for(point, instruction), AS_POINT);
    if (!point->object) return own;
    return attribute_for(point, instruction, ATTRIBUTE_GENERATED,
                         (own - point->object->texture_origin) * point->object->texture_scale);
}

/// In the object's space, with the bitangent's sign in w. A mesh that has none uses each triangle's own.
OUT_OF_LINE float4 tangent_attribute(const GraphPoint* point, uint name) {
    const float4 given = attribute_at(point, name == NO_ATTRIBUTE ? (uint)ATTRIBUTE_TANGENT : name,
                                      weights_for(point, 0.0f, 0.0f), FLOAT4(0.0f));
    if (given.w != 0.0f || name != NO_ATTRIBUTE || !point->object) return given;
    const float4 normal =
        into_object(point, point->true_normal, AS_NORMAL) * (point->is_backfacing ? -1.0f : 1.0f);
    if (!is_on_triangle(point))
        return unit_or_zero(make_float4(normal.z, 0.0f, -normal.x, 0.0f)) +
               make_float4(0.0f, 0.0f, 0.0f, 1.0f);
    float4 edges[3], places[3];
    for (int corner = 0; corner < 3; ++corner) {
        edges[corner] = into_object(point, corner_of(point, corner), AS_POINT);
        places[corner] =
            attribute_at(point, ATTRIBUTE_UV,
                         make_float4((float)(corner == 1), (float)(corner == 2), 0.0f, 0.0f), FLOAT4(0.0f));
    }
    const float4 to_b = places[1] - places[0], to_c = places[2] - places[0];
    const float side = to_b.x * to_c.y < to_c.x * to_b.y ? -1.0f : 1.0f;
    const float4 first = edges[1] - edges[0], second = edges[2] - edges[0];
    const float4 tangent = unit_or_zero((first * to_c.y - second * to_b.y) * side);
    return make_float4(tangent.x, tangent.y, tangent.z,
                       dot_xyz(cross_xyz(first, second), normal) < 0.0f ? -side : side);
}

/// A direction in the object, as a unit vector across the normal in the world.
INLINE float4 as_tangent(const GraphPoint* point, float4 own) {
    const float4 direction = out_of_object(point, own, AS_NORMAL);
    return unit_or_zero(direction - point->normal * dot_xyz(direction, point->normal));
}

/// Around an axis through the middle of the generated coordinates.
INLINE float4 radial_tangent(const GraphPoint* point, Instruction instruction, int axis) {
    const float4 place = generated_for(point, instruction) + -0.5f;
    return as_tangent(point, axis == 0   ? make_float4(0.0f, -place.z, place.y, 0.0f)
                             : axis == 1 ? make_float4(-place.z, 0.0f, place.x, 0.0f)
                                         : make_float4(-place.y, place.x, 0.0f, 0.0f));
}
