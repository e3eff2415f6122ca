// The points of the scene at which shader graphs are evaluated, for one lane, and the light that they give
// there.

/// What a light's sample is evaluated with. It does not know which lobe will take its light.
INLINE RayHistory light_sample_history(void) {
    const RayHistory history = {0, 1};
    return history;
}

/// A point with no shape, at the end of a ray.
INLINE void start_graph_point(World world, __global const float4* program, GraphPoint* point, float4 position,
                              float4 direction, float distance, RayHistory ray) {
    const KernelData* data = world.data;
    const float4 offset = position - data->eye;
    point->position = position;
    point->anchor = data->anchor;
    point->normal = point->true_normal = point->incoming = -direction;
    if (((__global const ProgramHeader*)program)->reads_camera) {
        point->eye = data->eye;
        point->corner = data->corner;
        point->across = data->across;
        point->up = data->up;
        point->forward = data->forward;
    }
    point->u = point->v = 0.0f;
    point->ray_length = distance;
    // Every ray takes the camera's view of it, so that all see the same bumps.
    point->pixel_width =
        world.pixel_height * (data->forward.w > 0.0f
                                  ? data->forward.w
                                  : safe_sqrt(dot_xyz(data->up, data->up) * dot_xyz(offset, offset)));
    point->is_backfacing = point->is_instanced = 0;
    point->ray = ray;
    point->object = 0;
    point->triangle = 0;
    if (MACHINE_HAS(HAS_CURVES)) point->shape = SHAPE_TRIANGLES;
    point->texels = PIECES(world, texels);
    point->attributes = PIECES(world, attributes);
}

INLINE __global const GraphObject* object_at(World world, ShapePoint at, int id) {
    return world.graph_objects + (at.on_sphere ? (uint)(id - world.data->first_with_record)
                                  : HAS_INSTANCES && at.instance >= 0
                                      ? world.data->first_instance_object + (uint)at.instance
                                      : world.data->first_mesh_object + (uint)at.triangle->a.w);
}

INLINE void put_on_shape(World world, GraphPoint* point, ShapePoint at, int id) {
    point->object = object_at(world, at, id);
    point->triangle = at.on_sphere ? 0 : at.triangle;
    point->is_instanced = HAS_INSTANCES && at.instance >= 0;
    point->u = at.u;
    point->v = at.on_sphere ? 1.0f - at.v : at.v;
    if (!HAS_CURVES || at.shape == SHAPE_TRIANGLES) return;
    const Corners corners = corners_of(world, at);
    point->shape = at.shape;
    point->axis = at.shape == SHAPE_CURVES ? curve_tangent(world, at) : corners.a;
    point->axis.w = corners.c.x + (corners.c.y - corners.c.x) * at.u;
}

/// A sum holds no negative numbers.
INLINE float4 as_light(float4 colour) {
    return make_float4(colour.x > 0.0f ? lesser(colour.x, 1e15f) : 0.0f,
                       colour.y > 0.0f ? lesser(colour.y, 1e15f) : 0.0f,
                       colour.z > 0.0f ? lesser(colour.z, 1e15f) : 0.0f, 0.0f);
}

/// What a graph multiplies its material's emission by, at a light's sample. `face` is outward.
INLINE float4 graph_emission_at(World world, ShapePoint at, int id, float4 face, float4 viewpoint,
                                float4 direction, float distance) {
    if (!HAS_GRAPHS || at.material->emission_program == NO_PROGRAM) return FLOAT4(1.0f);
    __global const float4* program = world.graphs + at.material->emission_program;
    GraphPoint point;
    start_graph_point(world, program, &point, viewpoint + direction * distance, direction, distance,
                      light_sample_history());
    put_on_shape(world, &point, at, id);
    face = unit_or(face, point.incoming);
    point.is_backfacing = dot_xyz(face, direction) > 0.0f;
    point.true_normal = face * (point.is_backfacing ? -1.0f : 1.0f);
    point.normal = smooth_normal(world, at, face) * (point.is_backfacing ? -1.0f : 1.0f);
    return as_light(emission_of_program(program, &point, world.albedos));
}

/// Towards a place on the environment's map.
INLINE float4 world_emission(World world, float u, float v, RayHistory ray) {
    float sine, cosine, east, north;
    sine_and_cosine(0.5f * v, &sine, &cosine);
    sine_and_cosine(u - 0.5f, &east, &north);
    const float4 direction = make_float4(sine * east, cosine, -sine * north, 0.0f);
    __global const float4* program = world.graphs + world.data->world_program;
    GraphPoint point;
    start_graph_point(world, program, &point, direction, direction, FAR, ray);
    point.anchor = FLOAT4(0.0f);
    return as_light(emission_of_program(program, &point, world.albedos));
}

/// What its graph multiplies a lamp's light by, along a ray from `viewpoint`.
INLINE float4 lamp_emission(World world, __global const Lamp* lamp, float4 viewpoint, float4 direction,
                            float distance, RayHistory ray) {
    if (!HAS_GRAPHS || lamp->graph == 0) return FLOAT4(1.0f);
    __global const GraphObject* object =
        (__global const GraphObject*)((__global const float4*)world.lamps + lamp->graph);
    __global const float4* program = (__global const float4*)(object + 1);
    GraphPoint point;
    start_graph_point(world, program, &point,
                      lamp->kind == LAMP_SUN ? direction : viewpoint + direction * distance, direction,
                      distance, ray);
    point.object = object;
    // A flat lamp's texture coordinates span it, a spot's its cone, and a point's the sphere around it.
    const float4 leaving = transformed(object->to_object, point.incoming, 0.0f);
    float4 place = leaving * fast_div(1.0f, greater(-leaving.z, 1e-6f));
    if (lamp->kind == LAMP_RECTANGLE || lamp->kind == LAMP_DISC) {
        point.normal = point.true_normal = lamp->direction;
        place = transformed(object->to_object, point.position, 1.0f);
    }
    place = (place - object->texture_origin) * object->texture_scale;
    const bool is_round = lamp->kind == LAMP_POINT && lamp->fade_slope == 0.0f;
    point.u = is_round ? 0.5f - atan2_turns(leaving.x, leaving.y) : place.x;
    point.v = is_round ? latitude_of(leaving) : place.y;
    return as_light(emission_of_program(program, &point, world.albedos));
}
