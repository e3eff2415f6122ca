// Following a ray through the media. Each span draws its collisions by itself, and the first that scatters
// ends the flight, so media that overlap add up (Kutz et al. 2017). A shadow ray's transmittance is found by
// ratio tracking (Novák et al. 2014).
//
// The work stops before each collision with a varying medium, so that a GPU's lanes can run its graph
// together.

#define LEAST_SHADOW_WEIGHT 0.25f
#define LEAST_FLIGHT_WEIGHT 0.05f

/// How a flight ends.
typedef struct {
    float4 weight, emitted, albedo;
    float distance;  // where it scatters, or FAR
    float anisotropy, shape, padding;
} Flight;

typedef struct {
    FlightPlan plan;
    Flight flight;
    float stop;   // where the first of the even spans scatters, or FAR
    int stopper;  // which that is, or -1
    int soonest;  // the span of the collision in hand
    MediumRay ray;
    Spans found;
    EvenSpan evens[SPAN_LIMIT];
} Tracker;

/// For one whose ray and plan are set.
INLINE void start_tracker(Tracker* tracker) {
    const Flight clear = {FLOAT4(1.0f), FLOAT4(0.0f), FLOAT4(1.0f), FAR, FOG_ANISOTROPY};
    tracker->flight = clear;
    tracker->found.end = 0.0f;
    tracker->found.count = 0;
}

INLINE Flight flight_of(const Tracker* tracker) {
    Flight flight = tracker->flight;
    flight.weight = tracker->ray.weight;
    return flight;
}

INLINE float4 even_weights(const Tracker* tracker, float distance, int scattering_span) {
    float4 weight = FLOAT4(1.0f);
#pragma unroll 1
    for (int i = 0; i < tracker->found.count; ++i) {
        const Span* span = tracker->found.spans + i;
        if (!varies(span))
            weight = weight *
                     even_weight(&tracker->plan, span, tracker->evens + i, distance, i == scattering_span);
    }
    return weight;
}

INLINE void scatter_in(Tracker* tracker, const MediumPoint* medium, float distance) {
    Flight* flight = &tracker->flight;
    const float4 extinction = medium->extinction + 1e-30f;
    tracker->ray.weight = tracker->ray.weight * medium->kept_scattering;
    flight->distance = distance;
    flight->albedo =
        medium->scattering * make_float4(fast_div(1.0f, extinction.x), fast_div(1.0f, extinction.y),
                                         fast_div(1.0f, extinction.z), 0.0f);
    flight->anisotropy = medium->anisotropy;
    flight->shape = medium->shape;
}

/// The plan's number the first time, and then any.
INLINE float best_number(Tracker* tracker) {
    const float u = tracker->plan.u >= 0.0f ? tracker->plan.u : next_random(&tracker->ray.random);
    tracker->plan.u = -1.0f;
    return u;
}

INLINE void gather_glow(Tracker* tracker, float4 emission, float distance) {
    if (!(largest_xyz(emission) > 0.0f)) return;
    tracker->flight.emitted =
        tracker->flight.emitted + tracker->ray.weight * even_weights(tracker, distance, -1) *
                                      decay_xyz(tracker->plan.outer_absorption * distance) * emission;
}

/// Draws where each even span scatters and glows.
INLINE void enter_spans(Tracker* tracker) {
    MediumRay* ray = &tracker->ray;
    const FlightPlan* plan = &tracker->plan;
    tracker->stop = FAR;
    tracker->stopper = -1;
#pragma unroll 1
    for (int i = 0; i < tracker->found.count; ++i) {
        Span* span = tracker->found.spans + i;
        span->next = varies(span) ? span->enter : FAR;
        if (varies(span)) continue;
        const MediumPoint medium = medium_in(ray, span, span->enter);
        if (plan->is_shadow) {
            ray->weight = ray->weight * decay_xyz(medium.extinction * (span->leave - span->enter));
            continue;
        }
        EvenSpan* even = tracker->evens + i;
        even->medium = medium;
        prepare_even_span(plan, span, even);
        place_even_emission(span, even, next_random(&ray->random));
        if (!(even->passing < 1.0f)) continue;
        const float u = best_number(tracker),
                    distance = even_distance(plan, span, even, u, next_random(&ray->random));
        tracker->stopper = distance < tracker->stop ? i : tracker->stopper;
        tracker->stop = lesser(tracker->stop, distance);
    }
}

/// For a ray that has met no more collisions. False if it goes no further.
INLINE bool leave_spans(Tracker* tracker) {
    MediumRay* ray = &tracker->ray;
    if (tracker->stopper >= 0) scatter_in(tracker, &tracker->evens[tracker->stopper].medium, tracker->stop);
    if (!tracker->plan.is_shadow)
        ray->weight = ray->weight * even_weights(tracker, tracker->stop, tracker->stopper);
    tracker->found.count = 0;
    return tracker->stopper < 0 && largest_xyz(ray->weight) > 0.0f && tracker->found.end < ray->reach;
}

/// Follows the ray as far as its next collision with a varying medium. False if it ends first.
OUT_OF_LINE bool seek_collision(Tracker* tracker) {
    MediumRay* ray = &tracker->ray;
    Spans* found = &tracker->found;
    for (;;) {
        if (found->count == 0) {
            find_spans(ray, found);
            enter_spans(tracker);
        }
        int soonest = 0;
#pragma unroll 1
        for (int i = 0; i < found->count; ++i) {
            Span* span = found->spans + i;
            if (varies(span) && span->rate == 0.0f)
                find_collision(ray, span, next_random(&ray->random), !tracker->plan.is_shadow);
            soonest = span->next < found->spans[soonest].next ? i : soonest;
        }
        Span* span = found->spans + soonest;
        if (found->count == 0 || !(span->next < tracker->stop)) {
            if (leave_spans(tracker)) continue;
            return false;
        }
        tracker->soonest = soonest;
        if (varies(span)) return true;
        gather_glow(tracker, tracker->evens[soonest].medium.emission * fast_div(1.0f, span->rate),
                    span->next);
        span->next = FAR;
    }
}

/// After seek_collision(). False if the ray scatters or is absorbed there.
OUT_OF_LINE bool pass_collision(Tracker* tracker) {
    MediumRay* ray = &tracker->ray;
    FlightPlan* plan = &tracker->plan;
    Span* span = tracker->found.spans + tracker->soonest;
    const MediumPoint collision = collide(ray, span);
    span->rate = 0.0f;
    if (!plan->is_shadow) gather_glow(tracker, collision.emission, span->next);

    const float4 carried = plan->importance * ray->weight, nothing = null_share(&collision);
    const float scattered = plan->may_scatter ? dot_xyz(carried, collision.scattering) : 0.0f;
    const float chance = scattered > 0.0f ? fast_div(scattered, scattered + dot_xyz(carried, nothing)) : 0.0f;
    const float u = chance > 0.0f ? best_number(tracker) : 0.0f;
    if (u < chance) {
        ray->weight = ray->weight * fast_div(1.0f, chance) * even_weights(tracker, span->next, -1);
        scatter_in(tracker, &collision, span->next);
        return false;
    }
    if (chance > 0.0f && chance < 0.99f)
        plan->u = lesser(fast_div(u - chance, 1.0f - chance), 0x1.fffffep-1f);
    ray->weight = ray->weight * nothing * fast_div(1.0f, 1.0f - chance);
    return survives_in_medium(ray, plan->is_shadow ? LEAST_SHADOW_WEIGHT : LEAST_FLIGHT_WEIGHT);
}

INLINE Flight track_to_end(World world, Tracker* tracker) {
    while (seek_collision(tracker) && HAS_VOLUME_GRAPHS && pass_collision(tracker)) continue;
    if (world.steps) *world.steps += tracker->ray.steps;
    return flight_of(tracker);
}
