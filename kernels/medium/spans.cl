// The stretches of a ray that lie in media. They are found afresh for each ray, apart from the surfaces that
// it hits, so a path keeps no record of where it is and the camera may start anywhere.

#define SPAN_LIMIT 6                 // at a time, and so at one point
#define STEPS_PER_MEDIUM_PROGRAM 12  // through the BVH, that take about as long
#define BOX_MARGIN 0x1p-10f          // keeps the faces that lie in a box's sides inside it
#define CROSSING_LIMIT 256           // of one mesh, in one search for spans

/// One ray through the media, with all that it reads and what becomes of it.
typedef struct {
    LocalWorld local_world;
    __global const float4 *volumes, *graphs;
    __global const GraphObject* objects;
    float4 anchor;  // as in KernelData
    float4 origin, direction;
    float reach;
    int rules;  // the SURFACE_ flags of what it passes through
    uint time, random;
    uint steps, collisions;
    float4 weight;
    GraphPoint point;
} MediumRay;

typedef struct {
    __global const Volume* volume;
    int instance;
    float enter, leave;
    float next, rate;  // where it is next looked at, and the density of such places; 0 until that is drawn
} Span;

/// The spans from `start` to `end`. That comes nearer if there is no room for one.
typedef struct {
    float start, end;
    int count;
    Span spans[SPAN_LIMIT];
} Spans;

INLINE void add_span(Spans* found, __global const Volume* volume, int instance, float enter, float leave) {
    const Span span = {volume, instance, greater(enter, found->start), leave};
    if (!(span.enter < lesser(leave, found->end))) return;
    if (found->count < SPAN_LIMIT) {
        found->spans[found->count++] = span;
        return;
    }
    int last = 0;
    for (int i = 1; i < SPAN_LIMIT; ++i) last = found->spans[i].enter > found->spans[last].enter ? i : last;
    const float dropped = greater(span.enter, found->spans[last].enter);
    if (dropped > found->start) found->end = lesser(found->end, dropped);
    if (span.enter < found->spans[last].enter) found->spans[last] = span;
}

/// Where a ray enters and leaves a box, as x and y.
INLINE float4 chord_of_box(float4 origin, float4 slope, float4 low, float4 high) {
    const float4 one = (low - origin) * slope, other = (high - origin) * slope;
    const float4 enter =
        make_float4(lesser(one.x, other.x), lesser(one.y, other.y), lesser(one.z, other.z), 0.0f);
    const float4 leave =
        make_float4(greater(one.x, other.x), greater(one.y, other.y), greater(one.z, other.z), 0.0f);
    return make_float4(largest_xyz(enter), -largest_xyz(-leave), 0.0f, 0.0f);
}

/// A stretch is inside if it ends at a back face, or starts at a front one. That joins shells which overlap.
/// `chord` is that of the mesh's box, beyond which no hole lets the medium out.
INLINE void add_mesh_spans(MediumRay* ray, Spans* found, __global const Volume* volume, int instance,
                           float4 origin, float4 direction, float4 chord) {
    const Moment moment = moment_of(ray->local_world.instances, instance);
    bool has_entered = false;
    float from = greater(found->start, chord.x);
#pragma unroll 1
    for (int crossing = 0; crossing < CROSSING_LIMIT && from < lesser(found->end, chord.y); ++crossing) {
        const LocalHit hit = search_local_tree(&ray->local_world, volume->tree, moment, origin, direction,
                                               from, FAR, &ray->steps);
        const bool leaves = hit.id >= 0 && hit.is_back != (volume->boundary == BOUNDARY_INVERTED_MESH);
        const float to = hit.id >= 0 ? hit.distance : chord.y;
        if (leaves || has_entered) add_span(found, volume, instance, from, to);
        has_entered = !leaves;
        from = to;
    }
}

INLINE void add_spans_of(MediumRay* ray, Spans* found, __global const Volume* volume) {
    const int instance = instance_at(ray->local_world.instances, volume->instance, ray->time);
    const float4 mesh_origin = to_mesh(&ray->local_world, instance, ray->origin, 1.0f),
                 mesh_direction = to_mesh(&ray->local_world, instance, ray->direction, 0.0f);
    const float4 origin = transformed(volume->to_box, mesh_origin, 1.0f),
                 direction = transformed(volume->to_box, mesh_direction, 0.0f);
    if (HAS_VOLUME_MESHES && volume->boundary >= BOUNDARY_MESH) {
        add_mesh_spans(
            ray, found, volume, instance, mesh_origin, mesh_direction,
            chord_of_box(origin, slope_of(direction), FLOAT4(-BOX_MARGIN), FLOAT4(1.0f + BOX_MARGIN)));
        return;
    }
    float4 chord = make_float4(0.0f, FAR, 0.0f, 0.0f);
    if (volume->boundary == BOUNDARY_BOX)
        chord = chord_of_box(origin, slope_of(direction), FLOAT4(0.0f), FLOAT4(1.0f));
    if (HAS_SPHERE_RECORDS && volume->boundary == BOUNDARY_SPHERE) {
        const float inverse_length = fast_rsqrt(dot_xyz(direction, direction));
        const Chord own = chord_of_sphere(origin, direction * inverse_length, FLOAT4(0.5f));
        if (own.exit >= as_uint(FAR)) return;
        chord = make_float4(as_float(own.entry), as_float(own.exit), 0.0f, 0.0f) * inverse_length;
    }
    add_span(found, volume, instance, chord.x, chord.y);
}

/// The next of them, from where the last ones ended.
INLINE void find_spans(MediumRay* ray, Spans* found) {
    found->start = found->end;
    found->end = ray->reach;
    found->count = 0;
    __global const VolumeNode* nodes = (__global const VolumeNode*)ray->volumes;
    const float4 slope = slope_of(ray->direction);
    for (uint index = 0; index < nodes->end; ++ray->steps) {
        const VolumeNode node = nodes[index];
        const float4 chord =
            chord_of_box(ray->origin, slope, make_float4(node.low[0], node.low[1], node.low[2], 0.0f),
                         make_float4(node.high[0], node.high[1], node.high[2], 0.0f));
        const bool enters = greater(chord.x, found->start) <= lesser(chord.y, found->end);
        index = enters ? index + 1 : node.end;
        __global const Volume* volume = (__global const Volume*)(ray->volumes + node.volume);
        if (enters && node.volume != 0 && (volume->flags & ray->rules) == 0) add_spans_of(ray, found, volume);
    }
    for (int i = 0; i < found->count; ++i) {
        Span* span = found->spans + i;
        span->enter = lesser(span->enter, found->end);
        span->leave = lesser(span->leave, found->end);
    }
}

/// The medium of a span, at a distance along the ray.
INLINE MediumPoint medium_in(MediumRay* ray, const Span* span, float distance) {
    __global const Volume* volume = span->volume;
    if (!HAS_VOLUME_GRAPHS || volume->program == NO_PROGRAM) return volume->even;
    GraphPoint* point = &ray->point;
    point->position = ray->origin + ray->direction * distance;
    point->anchor = ray->anchor;
    point->normal = point->true_normal = point->incoming = -ray->direction;
    point->ray_length = distance;
    point->object = ray->objects + (volume->object + (uint)(span->instance - volume->instance));
    MediumPoint medium = medium_of_program(ray->graphs + volume->program, point, ray->random * 0x85ebca6bu);
    ray->steps += STEPS_PER_MEDIUM_PROGRAM;
    medium.extinction = medium.extinction * volume->density_scale;
    medium.scattering = medium.scattering * volume->density_scale;
    medium.kept_scattering = medium.kept_scattering * volume->density_scale;
    medium.emission = medium.emission * (volume->density_scale * ray->anchor.w);
    return medium;
}
