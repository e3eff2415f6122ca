// The steps that the host puts around a graph's own nodes. Unlike those, they change the point.

// clang-format off
#define Undisplace_SOCKETS(MODE, IN, OUT) OUT(Vector, position) OUT(Vector, first_step) OUT(Vector, second_step)
#define Redisplace_SOCKETS(MODE, IN, OUT) IN(Vector, position, 0) IN(Vector, first_step, 0) IN(Vector, second_step, 0)
#define SetNormal_SOCKETS(MODE, IN, OUT) IN(Vector, normal, 0)
#define GiveVector_SOCKETS(MODE, IN, OUT) IN(Vector, vector, 0)
#define Height_SOCKETS(MODE, IN, OUT) IN(Vector, displacement, 0) OUT(Number, height)
// clang-format on

/// They lie as Cycles' do, since a bump finer than a pixel depends on that.
OUT_OF_LINE void find_steps(GraphPoint* point) {
    const float4 normal = point->true_normal;
    const float4 first = unit_or(cross_xyz(FLOAT4(1.0f), normal),
                                 unit_or_zero(cross_xyz(make_float4(-1.0f, 1.0f, 1.0f, 0.0f), normal)));
    point->position_steps[0] = point->steps[0] = first * point->pixel_width;
    point->position_steps[1] = point->steps[1] = cross_xyz(normal, first) * point->pixel_width;
    point->weight_steps = FLOAT4(0.0f);
    if (!is_on_triangle(point)) return;
    const float4 a = corner_of(point, 0), to_b = corner_of(point, 1) - a, to_c = corner_of(point, 2) - a;
    const float4 along_u = cross_xyz(to_c, normal), along_v = cross_xyz(normal, to_b);
    const float area = dot_xyz(to_b, along_u);
    point->weight_steps = make_float4(dot_xyz(point->steps[0], along_u), dot_xyz(point->steps[1], along_u),
                                      dot_xyz(point->steps[0], along_v), dot_xyz(point->steps[1], along_v)) *
                          (fabs(area) > 1e-30f ? fast_div(1.0f, area) : 0.0f);
}

/// Turns the point to the graph's axes. Returns the program's first instruction.
INLINE __global const float4* enter_program(__global const float4* program, GraphPoint* point) {
    const ProgramHeader header = *(__global const ProgramHeader*)program;
    const bool is_z_up = header.is_z_up;
    point->is_z_up = is_z_up;
    point->position = to_graph_axes(is_z_up, point->position);
    point->anchor = to_graph_axes(is_z_up, point->anchor);
    point->unbumped_normal = point->normal = to_graph_axes(is_z_up, point->normal);
    point->true_normal = to_graph_axes(is_z_up, point->true_normal);
    point->incoming = to_graph_axes(is_z_up, point->incoming);
    if (header.takes_steps) find_steps(point);
    return program + 1;
}

/// The same, and empties the closures.
INLINE __global const float4* begin_program(__global const float4* program, GraphPoint* point,
                                            Closures* closures) {
    program = enter_program(program, point);
    closures->normal = point->normal;
    closures->true_normal = point->true_normal;
    closures->outgoing = point->incoming;
    closures->is_backfacing = point->is_backfacing;
    start_closures(closures);
    return program;
}

/// Moves the point to where it was before its mesh was displaced, and gives what is needed to undo that.
DECLARE_NODE(Undisplace)
INLINE void run_undisplace(UndisplaceNode in, UndisplaceOutputs* out) {
    GraphPoint* point = in.point;
    out->position = point->position;
    out->first_step = point->steps[0];
    out->second_step = point->steps[1];
    const float4 own =
        attribute_at(point, ATTRIBUTE_UNDISPLACED, weights_for(point, 0.0f, 0.0f), FLOAT4(0.0f));
    if (own.w == 0.0f) return;
    point->position = out_of_object(point, own, AS_POINT);
    for (int side = 0; side < 2; ++side) {
        const float4 beside = attribute_at(point, ATTRIBUTE_UNDISPLACED,
                                           weights_for(point, (float)(1 - side), (float)side), own);
        point->steps[side] = out_of_object(point, beside - own, AS_VECTOR);
    }
    // As in Cycles, positions still step along the displaced face.
    const float scale =
        quotient(0.5f * (length_xyz(point->steps[0]) + length_xyz(point->steps[1])), point->pixel_width);
    point->position_steps[0] = out->first_step * scale;
    point->position_steps[1] = out->second_step * scale;
}

DECLARE_NODE(Redisplace)
INLINE void run_redisplace(RedisplaceNode in, RedisplaceOutputs* out) {
    (void)out;
    in.closures->keeps_above_face = 1;
    in.point->position = in.position;
    in.point->position_steps[0] = in.point->steps[0] = in.first_step;
    in.point->position_steps[1] = in.point->steps[1] = in.second_step;
}

DECLARE_NODE(SetNormal)
INLINE void run_set_normal(SetNormalNode in, SetNormalOutputs* out) {
    (void)out;
    in.point->normal = in.closures->normal = in.normal;
}

DECLARE_NODE(GiveVector)
INLINE void run_give_vector(GiveVectorNode in, GiveVectorOutputs* out) {
    (void)out;
    in.closures->emission = in.vector;
}

DECLARE_NODE(Height)
INLINE void run_height(HeightNode in, HeightOutputs* out) {
    out->height = dot_xyz(in.displacement, in.point->normal);
}

#define FRAME_NODES(NODE)        \
    NODE(undisplace, Undisplace) \
    NODE(redisplace, Redisplace) \
    NODE(set_normal, SetNormal) NODE(give_vector, GiveVector) NODE(height, Height)
