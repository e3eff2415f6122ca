// The rays that the Ambient Occlusion and Bevel nodes ask for, for one lane.

#define MOST_SURVEY_HITS 8  // along one ray, of any objects

/// The lane's point, as the rays need it.
typedef struct {
    float4 position, normal;
    float clearance;
    __global const GraphObject* object;
    int lane;
    uint salt;
} SurveyStart;

/// The share of a bevel's weight that lies within this fraction of its radius. It falls as (1 - r)^3.
INLINE float bevel_weight_within(float part) {
    return part * part * (10.0f + part * (-20.0f + part * (15.0f - 4.0f * part)));
}

typedef struct {
    float4 origin, direction;
    float reach;
    float4 axes[2];  // a bevel's other two ways to look, each times the chance of taking it
    float chance, falloff;
} SurveyRay;

/// A chord of the ball, along the normal or across it (King et al. 2013).
INLINE SurveyRay bevel_ray(const SurveyStart* start, float radius, float u, float turn) {
    const float4 tangent = one_direction_in_cone(start->normal, 1.0f, 1.0f, 0.1f),
                 bitangent = cross_xyz(start->normal, tangent);
    const int axis = turn < 0.0f ? 0 : turn < 0.25f ? 1 : 2;
    const float4 along_axis = axis == 0 ? start->normal : axis == 1 ? tangent : bitangent;
    float part = 0.5f;
    for (int halving = 2; halving < 14; ++halving)
        part += as_float((127 - halving) << 23) * (bevel_weight_within(part) < u ? 1.0f : -1.0f);
    const float around_axis = (axis == 0 ? 2.0f : 4.0f) * turn,
                half_chord = radius * safe_sqrt(1.0f - part * part);
    const float4 aside =
        one_direction_in_cone(along_axis, 1.0f, 1.0f, around_axis - floor(around_axis) - 0.5f);
    const SurveyRay ray = {
        start->position + aside * (part * radius) + along_axis * half_chord,
        -along_axis,
        2.0f * half_chord,
        {axis == 0 ? tangent * 0.25f : start->normal * 0.5f, (axis == 2 ? tangent : bitangent) * 0.25f},
        axis == 0 ? 0.5f : 0.25f,
        (1.0f - part) * (1.0f - part) * (1.0f - part)};
    return ray;
}

INLINE SurveyRay occlusion_ray(const SurveyStart* start, const Survey* survey, float u, float turn) {
    const float4 direction = one_direction_in_cone(survey->normal, 1.0f - safe_sqrt(1.0f - u), 1.0f, turn);
    const SurveyRay ray = {
        start->position + start->normal * flip_sign(start->clearance, dot_xyz(direction, start->normal)),
        direction, survey->distance};
    return ray;
}

/// The outward normal at a hit, weighted by its nearness and by MIS between the three axes.
INLINE float4 bevel_term(World world, const SurveyStart* start, const SurveyRay* ray, ShapePoint at,
                         float radius) {
    if (is_round(at)) return FLOAT4(0.0f);
    const float4 face = facet_at(world, at, start->normal).face, offset = ray->origin - start->position;
    const float own = ray->chance * fabs(dot_xyz(ray->direction, face));
    const float first = dot_xyz(ray->axes[0], face), second = dot_xyz(ray->axes[1], face);
    const float nearness = saturated(1.0f - fast_div(safe_sqrt(dot_xyz(offset, offset)), radius));
    return smooth_normal(world, at, face) *
           fast_div(own * nearness * nearness * nearness,
                    (own * own + first * first + second * second) * ray->falloff + 1e-20f);
}

INLINE void answer_survey(World world, const SurveyStart* start, Survey* survey) {
    const bool is_bevel = survey->state == SURVEY_BEVEL;
    IntegerLanes own_lane = {INTEGER(0)};
    own_lane.lane[start->lane] = -1;
    const float share = fast_div(1.0f, (float)survey->samples);
    float4 normals = FLOAT4(0.0f);
    int occluded = 0;
#pragma unroll 1
    for (int sample = 0; sample < survey->samples; ++sample) {
        // A Fibonacci lattice, shifted at random.
        const float u =
            ((float)sample + (float)(start->salt * 0x2c1b3c6du >> 9) * 0x1p-23f) * share * 0x1.fffffp-1f;
        const float turn = (float)as_int((start->salt + (uint)sample) * 0x9e3779b9u) * 0x1p-32f;
        SurveyRay ray =
            is_bevel ? bevel_ray(start, survey->distance, u, turn) : occlusion_ray(start, survey, u, turn);
#pragma unroll 1
        for (int hits = 0; hits < MOST_SURVEY_HITS && ray.reach > 0.0f; ++hits) {
            const Ray lanes_ray = {splat(ray.origin), splat(ray.direction)};
            const Hit hit =
                intersect(world,
                          closest_query(world, lanes_ray, REAL(ray.reach),
                                        INTEGER(survey->is_local ? 0 : RAY_SHADOW), BITS(start->salt)),
                          own_lane.all);
            const int id = integer_in(hit.id, start->lane);
            if (id < 0) break;
            const float distance = real_in(hit.distance, start->lane);
            ray.origin = ray.origin + ray.direction * distance;
            bool counts = !survey->is_local;
            if (survey->is_local && id >= world.data->first_with_record) {
                const ShapePoint at = point_of_hit(world, hit, start->lane);
                counts = object_at(world, at, id) == start->object;
                if (counts && is_bevel)
                    normals = normals + bevel_term(world, start, &ray, at, survey->distance);
            }
            if (counts && !is_bevel) {
                ++occluded;
                break;
            }
            ray.origin = ray.origin + ray.direction * (4.0f * start->clearance);
            ray.reach -= distance + 4.0f * start->clearance;
        }
    }
    survey->normal = normals;
    survey->unoccluded = (float)(survey->samples - occluded) * share;
    survey->state = SURVEY_ANSWERED;
}
