// The nodes that need rays, which material/surveys.cl traces for them. Where it will not, nothing is near.

#define MOST_SURVEY_SAMPLES 128.0f

// clang-format off
#define AmbientOcclusion_SOCKETS(MODE, IN, OUT) \
    MODE(inside, OFF, SWITCH) MODE(only_local, OFF, SWITCH) IN(Number, samples, 16) IN(Colour, colour, 1) \
    IN(Number, distance, 1) IN(Normal, normal, 0) OUT(Colour, colour) OUT(Number, ao)
#define Bevel_SOCKETS(MODE, IN, OUT) IN(Number, samples, 4) IN(Number, radius, 0.05) IN(Normal, normal, 0) OUT(Vector, normal)
// clang-format on

INLINE bool is_asked(const Survey* survey) {
    return survey->state == SURVEY_OCCLUSION || survey->state == SURVEY_BEVEL;
}

/// Whether there is an answer to read. If not, the question is put, unless it is empty or would be refused.
INLINE bool has_answer(GraphPoint* point, int question, float samples, float distance, float4 normal,
                       int is_local) {
    Survey* survey = &point->survey;
    if (survey->state == SURVEY_ANSWERED) {
        survey->state = SURVEY_IDLE;
        return true;
    }
    if (survey->state == SURVEY_REFUSED || !(samples >= 1.0f && distance > 0.0f)) return false;
    survey->state = question;
    survey->samples = (int)lesser(samples, MOST_SURVEY_SAMPLES);
    survey->distance = lesser(distance, FAR);
    survey->normal = to_scene_axes(point->is_z_up, normal);
    survey->is_local = is_local;
    return false;
}

DECLARE_NODE(AmbientOcclusion)
INLINE void run_ambient_occlusion(AmbientOcclusionNode in, AmbientOcclusionOutputs* out) {
    const float4 normal = unit_or(in.normal, in.point->normal) * (in.inside ? -1.0f : 1.0f);
    out->ao = has_answer(in.point, SURVEY_OCCLUSION, in.samples, in.distance, normal, in.only_local)
                  ? in.point->survey.unoccluded
                  : 1.0f;
    out->colour = in.colour * out->ao;
}

DECLARE_NODE(Bevel)
INLINE void run_bevel(BevelNode in, BevelOutputs* out) {
    GraphPoint* point = in.point;
    out->normal = in.normal;
    const bool is_blurred = (point->ray.depths >> 8 & 255u) > 0;  // by a diffuse bounce
    if (is_blurred || !has_answer(point, SURVEY_BEVEL, in.samples, in.radius, point->true_normal, 1)) return;
    const float4 outward = to_graph_axes(point->is_z_up, point->survey.normal);
    const float4 rounded = unit_or(outward * (point->is_backfacing ? -1.0f : 1.0f), point->normal);
    out->normal = unit_or(in.normal + (rounded - point->normal), in.normal);
}

#define SURVEY_NODES(NODE) NODE(ambient_occlusion, AmbientOcclusion) NODE(bevel, Bevel)
