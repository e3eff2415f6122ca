// The nodes that tilt a normal, or move a surface.

#define MAP_SPACES WITHIN_TANGENT, WITHIN_OBJECT, WITHIN_WORLD, WITHIN_BLENDER_OBJECT, WITHIN_BLENDER_WORLD
enum { MAP_SPACES };

// clang-format off
/// The host fills in the heights a little way along each of the point's steps.
#define Bump_SOCKETS(MODE, IN, OUT) \
    MODE(invert, OFF, SWITCH) IN(Number, strength, 1) IN(Number, distance, 0.001) IN(Number, filter_width, 0.1) \
    IN(Number, height, 1) IN(Normal, normal, 0) IN(Number, first_height, 0) IN(Number, second_height, 0) \
    OUT(Vector, normal)
#define NormalMap_SOCKETS(MODE, IN, OUT) \
    MODE(space, WITHIN_TANGENT, MAP_SPACES) IN(Number, strength, 1) IN(Colour, colour, THREE(0.5, 0.5, 1)) OUT(Vector, normal)
#define Displacement_SOCKETS(MODE, IN, OUT) \
    MODE(space, WITHIN_OBJECT, MAP_SPACES) IN(Number, height, 0) IN(Number, midlevel, 0.5) IN(Number, scale, 1) \
    IN(Normal, normal, 0) OUT(Vector, displacement)
#define VectorDisplacement_SOCKETS(MODE, IN, OUT) \
    MODE(space, WITHIN_TANGENT, MAP_SPACES) IN(Colour, vector, 0.8) IN(Number, midlevel, 0) IN(Number, scale, 1) \
    OUT(Vector, displacement)
// clang-format on

/// By the surface gradient (Mikkelsen 2010).
DECLARE_NODE(Bump)
INLINE void run_bump(BumpNode in, BumpOutputs* out) {
    const float4 first = in.point->steps[0], second = in.point->steps[1];
    const float4 along_first = cross_xyz(second, in.normal), along_second = cross_xyz(in.normal, first);
    const float run = dot_xyz(first, along_first) * in.filter_width;
    const float4 gradient =
        along_first * (in.first_height - in.height) + along_second * (in.second_height - in.height);
    const float slope = fabs(run) > 1e-30f ? fast_div(in.invert ? -in.distance : in.distance, run) : 0.0f;
    const float4 tilted_fully = unit_or(in.normal - gradient * slope, in.normal);
    out->normal = unit_or(in.normal + (tilted_fully - in.normal) * greater(in.strength, 0.0f), in.normal);
}

INLINE float4 outward_in_object(const GraphPoint* point) {
    return into_object(point, point->unbumped_normal, AS_NORMAL) * (point->is_backfacing ? -1.0f : 1.0f);
}

DECLARE_NODE(NormalMap)
INLINE void run_normal_map(NormalMapNode in, NormalMapOutputs* out) {
    const GraphPoint* point = in.point;
    const float side = point->is_backfacing ? -1.0f : 1.0f;
    float4 tilt = in.colour * 2.0f + -1.0f;
    if (in.space == WITHIN_TANGENT) {
        const float4 tangent = tangent_attribute(point, in.instruction.attribute),
                     normal = outward_in_object(point);
        tilt = (tangent * tilt.x + cross_xyz(normal, tangent) * (tangent.w * tilt.y)) * in.strength +
               normal * (1.0f + (tilt.z - 1.0f) * saturated(in.strength));
        out->normal = unit_or(out_of_object(point, tilt, AS_NORMAL) * side, point->normal);
        return;
    }
    if (in.space >= WITHIN_BLENDER_OBJECT) tilt = tilt * make_float4(1.0f, -1.0f, -1.0f, 0.0f);
    const bool is_own = in.space == WITHIN_OBJECT || in.space == WITHIN_BLENDER_OBJECT;
    tilt = unit_or_zero(is_own ? out_of_object(point, tilt, AS_NORMAL) : tilt) * side;
    out->normal = unit_or(point->normal + (tilt - point->normal) * greater(in.strength, 0.0f), point->normal);
}

DECLARE_NODE(Displacement)
INLINE void run_displacement(DisplacementNode in, DisplacementOutputs* out) {
    const float4 direction =
        in.space == WITHIN_OBJECT
            ? out_of_object(in.point, into_object(in.point, in.normal, AS_NORMAL), AS_VECTOR)
            : in.normal;
    out->displacement = direction * ((in.height - in.midlevel) * in.scale);
}

DECLARE_NODE(VectorDisplacement)
INLINE void run_vector_displacement(VectorDisplacementNode in, VectorDisplacementOutputs* out) {
    float4 offset = (in.vector + -in.midlevel) * in.scale;
    if (in.space == WITHIN_TANGENT) {
        const float4 tangent = tangent_attribute(in.point, in.instruction.attribute),
                     normal = outward_in_object(in.point);
        offset = tangent * offset.x + normal * offset.y +
                 unit_or_zero(cross_xyz(normal, tangent)) * (tangent.w * offset.z);
    }
    out->displacement = in.space == WITHIN_WORLD ? offset : out_of_object(in.point, offset, AS_VECTOR);
}

// clang-format off
#define NORMAL_NODES(NODE) \
    NODE(bump, Bump) NODE(normal_map, NormalMap) NODE(displacement, Displacement) \
    NODE(vector_displacement, VectorDisplacement)
// clang-format on
