// Following a ray through the media. Each span draws its collisions by itself, and the first that scatters
// ends the flight, so media that overlap add up (Kutz et al. 2017).

#define LEAST_SHADOW_WEIGHT 0.25f
#define LEAST_FLIGHT_WEIGHT 0.05f

/// Leaves the ray's transmittance in its weight, by ratio tracking (Novák et al. 2014).
OUT_OF_LINE void find_transmittance(MediumRay* ray) {
    Spans found;
    for (found.end = 0.0f; find_spans(ray, &found);) {
#pragma unroll 1
        for (int i = 0; i < found.count; ++i) {
            Span* span = found.spans + i;
            if (!varies(span)) {
                ray->weight = ray->weight * decay_xyz(medium_in(ray, span, span->enter).extinction *
                                                      (span->leave - span->enter));
                continue;
            }
            for (span->next = span->enter;
                 find_collision(ray, span, span->next, next_random(&ray->random), false), span->next < FAR;) {
                const MediumPoint collision = collide(ray, span);
                ray->weight = ray->weight * null_share(&collision);
                if (!survives_in_medium(ray, LEAST_SHADOW_WEIGHT)) return;
            }
        }
    }
}

/// How a flight ends. Its weight is the ray's.
typedef struct {
    float distance;  // where it scatters, or FAR
    float4 emitted, albedo;
    float anisotropy, shape;
} Flight;

INLINE float4 even_weights(const FlightPlan* plan, const Spans* found, const EvenSpan* evens, float distance,
                           int scattering_span) {
    float4 weight = FLOAT4(1.0f);
#pragma unroll 1
    for (int i = 0; i < found->count; ++i) {
        if (!varies(found->spans + i))
            weight = weight * even_weight(plan, found->spans + i, evens + i, distance, i == scattering_span);
    }
    return weight;
}

INLINE void scatter_in(MediumRay* ray, Flight* flight, const MediumPoint* medium, float distance) {
    const float4 extinction = medium->extinction + 1e-30f;
    ray->weight = ray->weight * medium->kept_scattering;
    flight->distance = distance;
    flight->albedo =
        medium->scattering * make_float4(fast_div(1.0f, extinction.x), fast_div(1.0f, extinction.y),
                                         fast_div(1.0f, extinction.z), 0.0f);
    flight->anisotropy = medium->anisotropy;
    flight->shape = medium->shape;
}

/// The plan's number the first time, and then any.
INLINE float best_number(MediumRay* ray, FlightPlan* plan) {
    const float u = plan->u >= 0.0f ? plan->u : next_random(&ray->random);
    plan->u = -1.0f;
    return u;
}

/// Takes the varying spans' collisions and the even ones' emission in order, up to `stop`. True if the ray
/// scatters or is absorbed first.
INLINE bool pass_collisions(MediumRay* ray, FlightPlan* plan, Flight* flight, Spans* found,
                            const EvenSpan* evens, float stop) {
    for (;;) {
        int soonest = 0;
        for (int i = 1; i < found->count; ++i)
            soonest = found->spans[i].next < found->spans[soonest].next ? i : soonest;
        Span* span = found->spans + soonest;
        const float distance = span->next;
        if (!(distance < stop)) return false;
        MediumPoint collision = {FLOAT4(0.0f)};
        if (varies(span))
            collision = collide(ray, span);
        else
            collision.emission = evens[soonest].medium.emission * fast_div(1.0f, span->rate);
        if (largest_xyz(collision.emission) > 0.0f)
            flight->emitted = flight->emitted + ray->weight * even_weights(plan, found, evens, distance, -1) *
                                                    decay_xyz(plan->outer_absorption * distance) *
                                                    collision.emission;
        span->next = FAR;
        if (!varies(span)) continue;

        const float4 carried = plan->importance * ray->weight, nothing = null_share(&collision);
        const float scattered = plan->may_scatter ? dot_xyz(carried, collision.scattering) : 0.0f;
        const float chance =
            scattered > 0.0f ? fast_div(scattered, scattered + dot_xyz(carried, nothing)) : 0.0f;
        const float u = chance > 0.0f ? best_number(ray, plan) : 0.0f;
        if (u < chance) {
            ray->weight = ray->weight * fast_div(1.0f, chance);
            scatter_in(ray, flight, &collision, distance);
            return true;
        }
        if (chance > 0.0f && chance < 0.99f)
            plan->u = lesser(fast_div(u - chance, 1.0f - chance), 0x1.fffffep-1f);
        ray->weight = ray->weight * nothing * fast_div(1.0f, 1.0f - chance);
        if (!survives_in_medium(ray, LEAST_FLIGHT_WEIGHT)) return true;
        find_collision(ray, span, distance, next_random(&ray->random), true);
    }
}

OUT_OF_LINE void fly(MediumRay* ray, FlightPlan* plan, Flight* flight) {
    Spans found;
    EvenSpan evens[SPAN_LIMIT];
    for (found.end = 0.0f; find_spans(ray, &found);) {
        float stop = FAR;
        int stopper = -1;
#pragma unroll 1
        for (int i = 0; i < found.count; ++i) {
            Span* span = found.spans + i;
            if (varies(span)) {
                find_collision(ray, span, span->enter, next_random(&ray->random), true);
                continue;
            }
            EvenSpan* even = evens + i;
            even->medium = medium_in(ray, span, span->enter);
            prepare_even_span(plan, span, even);
            place_even_emission(span, even, next_random(&ray->random));
            const float u = even->passing < 1.0f ? best_number(ray, plan) : 0.0f;
            const float distance =
                even->passing < 1.0f ? even_distance(plan, span, even, u, next_random(&ray->random)) : FAR;
            stopper = distance < stop ? i : stopper;
            stop = lesser(stop, distance);
        }
        if (pass_collisions(ray, plan, flight, &found, evens, stop)) {
            stop = flight->distance;
            stopper = -1;
        } else if (stopper >= 0) {
            scatter_in(ray, flight, &evens[stopper].medium, stop);
        }
        ray->weight = ray->weight * even_weights(plan, &found, evens, stop, stopper);
        if (stop < FAR || !(largest_xyz(ray->weight) > 0.0f)) return;
    }
}
