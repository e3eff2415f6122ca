// Where a ray scatters in a span whose medium is even. The distance is drawn in proportion to the
// transmittance of one colour, or else evenly by the angle at a light (Kulla and Fajardo 2012), and weighed
// by the mixture.

#define MOST_FOCUSED 0.5f

/// A light near the ray.
typedef struct {
    float along, aside;           // to the point nearest to it, and from there
    float first_turn, last_turn;  // the part of the ray that it lights, from that point
    float power;                  // over the picture's mean; 0 if there is no such light
} Focus;

/// What a path asks of the media.
typedef struct {
    float4 importance;        // of each colour; they sum to 1
    float4 outer_absorption;  // of the glass or fog that the ray is in besides
    Focus focus;
    float u;  // a stratified number, for the first choice
    int may_scatter, favours_scattering;
    int is_shadow;  // it asks only for the transmittance
} FlightPlan;

typedef struct {
    MediumPoint medium;
    float4 rates;
    float passing;            // the chance that the ray goes right through
    float natural;            // the chance that it would scatter, by the rates
    float first_turn, turns;  // at the focus
    float focused;            // the share of the distances that go by it
} EvenSpan;

/// 1 - decay(), without cancellation.
INLINE float share_stopped(float depth) {
    return depth < 0.02f ? depth * (1.0f - depth * (0.5f - depth * (1.0f / 6.0f))) : 1.0f - decay(depth);
}

INLINE float4 shares_stopped(float4 depths) {
    return make_float4(share_stopped(depths.x), share_stopped(depths.y), share_stopped(depths.z), 0.0f);
}

/// The inverse of share_stopped().
INLINE float depth_stopping(float share) {
    return share < 0.02f ? share * (1.0f + share * (0.5f + share * (1.0f / 3.0f)))
                         : -natural_log(greater(1.0f - share, 1e-30f));
}

INLINE float turn_at(const Focus* focus, float distance) {
    return atan2_turns(distance - focus->along, focus->aside);
}

/// The integral of its irradiance along the ray.
INLINE float light_along(Focus focus) {
    return fast_div(2.0f * PI * (focus.last_turn - focus.first_turn) * focus.power, focus.aside);
}

INLINE void prepare_even_span(const FlightPlan* plan, const Span* span, EvenSpan* even) {
    // What only absorbs is weighed and not drawn, which leaves it free of noise.
    const float4 square = even->medium.scattering * even->medium.extinction;
    even->rates = plan->may_scatter
                      ? make_float4(safe_sqrt(square.x), safe_sqrt(square.y), safe_sqrt(square.z), 0.0f)
                      : FLOAT4(0.0f);
    const float4 depths = even->rates * (span->leave - span->enter);
    even->natural = dot_xyz(plan->importance, shares_stopped(depths));
    even->passing = even->natural > 1e-7f ? dot_xyz(plan->importance, decay_xyz(depths)) : 1.0f;
    // Thin fog may hold bright shafts of light, which few rays would find.
    if (plan->favours_scattering && even->passing < 1.0f)
        even->passing = lesser(even->passing, greater(1.0f - safe_sqrt(even->natural), 0.5f));
    even->focused = 0.0f;
    Focus focus = plan->focus;
    if (focus.power == 0.0f || even->passing == 1.0f) return;
    even->first_turn = focus.first_turn = greater(focus.first_turn, turn_at(&focus, span->enter));
    focus.last_turn = lesser(focus.last_turn, turn_at(&focus, span->leave));
    even->turns = focus.last_turn - focus.first_turn;
    if (even->turns < 1e-3f) return;
    // As many as it is likely to give of the light, since the rest may need the others.
    const float light =
        lesser(light_along(focus), 1e12f) *
        dot_xyz(plan->importance,
                even->medium.scattering * decay_xyz(even->rates * greater(focus.along - span->enter, 0.0f))) *
        (0.25f / PI);
    even->focused = MOST_FOCUSED * fast_div(light * light, light * light + 0.25f);
}

/// FAR if it goes through. The choice of the way has its own number, which leaves `u` stratified.
INLINE float even_distance(const FlightPlan* plan, const Span* span, const EvenSpan* even, float u,
                           float choice) {
    if (u >= 1.0f - even->passing) return FAR;
    u = fast_div(u, 1.0f - even->passing);
    float distance;
    if (choice < even->focused) {
        float sine, cosine;
        sine_and_cosine(even->first_turn + even->turns * u, &sine, &cosine);
        distance = plan->focus.along + plan->focus.aside * fast_div(sine, greater(cosine, 1e-7f));
    } else {
        const float4 stopped = shares_stopped(even->rates * (span->leave - span->enter));
        const int colour = pick_xyz(plan->importance * stopped, &u);
        distance = span->enter +
                   fast_div(depth_stopping(u * component(stopped, colour)), component(even->rates, colour));
    }
    return lesser(greater(distance, span->enter), span->leave);
}

/// The transmittance up to a distance, over the pdf of scattering there, or else over the chance of getting
/// so far.
INLINE float4 even_weight(const FlightPlan* plan, const Span* span, const EvenSpan* even, float distance,
                          bool scatters) {
    const float length = greater(lesser(distance, span->leave) - span->enter, 0.0f);
    float chance = even->passing;
    if (scatters || (distance < span->leave && even->passing < 1.0f)) {
        const float4 left = decay_xyz(even->rates * length);
        const float4 each =
            scatters ? even->rates : shares_stopped(even->rates * (span->leave - span->enter - length));
        float share = fast_div(dot_xyz(plan->importance, left * each), even->natural);
        if (even->focused > 0.0f) {
            const float ahead = distance - plan->focus.along, aside = plan->focus.aside;
            const float left_to_turn =
                fast_div(even->first_turn + even->turns - turn_at(&plan->focus, distance), even->turns);
            const bool is_lit = fabs(left_to_turn - 0.5f) < 0.501f;
            const float density =
                fast_div(aside * (0.5f / PI), (aside * aside + ahead * ahead) * even->turns);
            share +=
                even->focused * ((scatters ? (is_lit ? density : 0.0f) : saturated(left_to_turn)) - share);
        }
        chance = (1.0f - even->passing) * share + (scatters ? 0.0f : even->passing);
    }
    return decay_xyz(even->medium.extinction * length) * fast_div(1.0f, chance + 1e-30f);
}

/// One place for all of the span's emission.
INLINE void place_even_emission(Span* span, const EvenSpan* even, float u) {
    span->next = FAR;
    if (!(largest_xyz(even->medium.emission) > 0.0f)) return;
    const float length = lesser(span->leave - span->enter, 1e15f);
    const float rate = greater(-largest_xyz(-even->medium.extinction), fast_div(1e-3f, length)),
                stopped = share_stopped(rate * length);
    span->next = span->enter + fast_div(depth_stopping(u * stopped), rate);
    span->rate = fast_div(rate * (1.0f - u * stopped), stopped);
}
