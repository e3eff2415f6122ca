// The nodes that need rays, which material/probes.cl traces for them. Where it will not, nothing is near.

#define MOST_PROBE_SAMPLES 128.0f

// clang-format off
#define AmbientOcclusion_SOCKETS(MODE, IN, OUT) \
    MODE(inside, OFF, SWITCH) MODE(only_local, OFF, SWITCH) IN(Number, samples, 16) IN(Colour, colour, 1) \
    IN(Number, distance, 1) IN(Normal, normal, 0) OUT(Colour, colour) OUT(Number, ao)
#define Bevel_SOCKETS(MODE, IN, OUT) IN(Number, samples, 4) IN(Number, radius, 0.05) IN(Normal, normal, 0) OUT(Vector, normal)
// clang-format on

INLINE bool is_asked(const Probe* probe) {
    return probe->state == PROBE_OCCLUSION || probe->state == PROBE_BEVEL;
}

/// Whether there is an answer to read. If not, the question is put, unless it is empty or would be refused.
INLINE bool has_answer(GraphPoint* point, int question, float samples, float distance, float4 normal, int is_local) {
    Probe* probe = &point->probe;
    if (probe->state == PROBE_ANSWERED) {
        probe->state = PROBE_IDLE;
        return true;
    }
    if (probe->state == PROBE_REFUSED || !(samples >= 1.0f && distance > 0.0f)) return false;
    probe->state = question;
    probe->samples = (int)lesser(samples, MOST_PROBE_SAMPLES);
    probe->distance = lesser(distance, FAR);
    probe->normal = to_scene_axes(point->is_z_up, normal);
    probe->is_local = is_local;
    return false;
}

DECLARE_NODE(AmbientOcclusion)
INLINE void run_ambient_occlusion(AmbientOcclusionNode in, AmbientOcclusionOutputs* out) {
    const float4 normal = unit_or(in.normal, in.point->normal) * (in.inside ? -1.0f : 1.0f);
    out->ao = has_answer(in.point, PROBE_OCCLUSION, in.samples, in.distance, normal, in.only_local)
                  ? in.point->probe.unoccluded
                  : 1.0f;
    out->colour = in.colour * out->ao;
}

DECLARE_NODE(Bevel)
INLINE void run_bevel(BevelNode in, BevelOutputs* out) {
    GraphPoint* point = in.point;
    out->normal = in.normal;
    const bool is_blurred = (point->ray.depths >> 8 & 255u) > 0;  // by a diffuse bounce
    if (is_blurred || !has_answer(point, PROBE_BEVEL, in.samples, in.radius, point->true_normal, 1)) return;
    const float4 outward = to_graph_axes(point->is_z_up, point->probe.normal);
    const float4 rounded = unit_or(outward * (point->is_backfacing ? -1.0f : 1.0f), point->normal);
    out->normal = unit_or(in.normal + (rounded - point->normal), in.normal);
}

#define PROBE_NODES(NODE) NODE(ambient_occlusion, AmbientOcclusion) NODE(bevel, Bevel)
