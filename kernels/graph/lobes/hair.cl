// Lobes about a strand. The main one is a glass fibre with rough, tilted scales (Chiang et al. 2016), whose
// light is reflected, passes through once, is reflected inside once, or more often. The two plain ones are
// Cauchy's distribution along the strand, on its near side or its far one (Ou et al. 2012).

#define HAIR_ORDERS 4
#define HAIR_GAIN_UNIT 256.0f

INLINE bool lobe_is_hair(const Lobe* lobe) {
    return HAS_HAIR && lobe->kind >= LOBE_HAIR && lobe->kind <= LOBE_HAIR_TRANSMISSION;
}

/// A direction by its angle from the plane across the strand, and its turn around it from the outgoing one.
typedef struct {
    float sine, cosine, turn;
} HairDirection;

INLINE HairDirection hair_direction(const Lobe* lobe, float4 outgoing, float4 direction) {
    const float4 tangent = lobe_vector(&lobe->normal), front = lobe_tangent(outgoing, tangent);
    const float x = dot_xyz(direction, front), y = dot_xyz(direction, cross_xyz(tangent, front));
    const HairDirection own = {dot_xyz(direction, tangent), safe_sqrt(x * x + y * y), atan2_turns(y, x)};
    return own;
}

INLINE float wrapped_turn(float turn) {
    return turn - floor(turn + 0.5f);
}

INLINE float4 from_hair_direction(const Lobe* lobe, float4 outgoing, HairDirection own) {
    const float4 tangent = lobe_vector(&lobe->normal), front = lobe_tangent(outgoing, tangent);
    float x, y;
    sine_and_cosine(wrapped_turn(own.turn), &y, &x);
    return tangent * own.sine + (front * x + cross_xyz(tangent, front) * y) * own.cosine;
}

/// The modified Bessel function I0, times e to the minus x (Abramowitz and Stegun 9.8.1 and 9.8.2).
INLINE float scaled_bessel(float x) {
    if (x < 3.75f) {
        const float t = x * x * (1.0f / (3.75f * 3.75f));
        return decay(x) *
               (1.0f + t * (3.5156229f +
                            t * (3.0899424f +
                                 t * (1.2067492f + t * (0.2659732f + t * (0.0360768f + t * 0.0045813f))))));
    }
    const float t = fast_div(3.75f, x),
                tail = -0.02057706f + t * (0.02635537f + t * (-0.01647633f + t * 0.00392377f));
    return fast_rsqrt(x) *
           (0.39894228f +
            t * (0.01328592f + t * (0.00225319f + t * (-0.00157565f + t * (0.00916281f + t * tail)))));
}

/// One order of scattering.
typedef struct {
    float4 share;
    HairDirection peak;
    float variance;
} HairOrder;

INLINE float4 hair_share(const LobeHair* hair, int order) {
    const float gain = (float)(hair->gains >> (10 * min(order, 2)) & 1023u) * (1.0f / HAIR_GAIN_UNIT);
    if (order == 0) return FLOAT4(hair->reflectance * gain);
    const float4 passage = lobe_vector(&hair->passage), again = passage * hair->reflectance;
    float4 share = passage * ((1.0f - hair->reflectance) * (1.0f - hair->reflectance) * gain);
    if (order > 1) share = share * again;
    return order > 2 ? share * lobe_ratio(again, -again + 1.000001f) : share;
}

INLINE HairOrder hair_order(const Lobe* lobe, float4 outgoing, int order) {
    const LobeHair* hair = &lobe->shape.hair;
    // The scales tilt the orders by 2, -1 and -4 times their own angle.
    float tilt_sine = order == 0   ? hair->tilt_sine
                      : order == 3 ? 0.0f
                                   : -hair->tilt_sine,
          tilt_cosine = lobe_sine(tilt_sine);
    for (int doubling = order == 0 ? 1 : order == 2 ? 2 : 0; doubling > 0; --doubling) {
        const float doubled = 2.0f * tilt_sine * tilt_cosine;
        tilt_cosine = 1.0f - 2.0f * tilt_sine * tilt_sine;
        tilt_sine = doubled;
    }
    const float sine = dot_xyz(outgoing, lobe_vector(&lobe->normal)), cosine = lobe_sine(sine);
    const HairOrder found = {
        hair_share(hair, order),
        {-(sine * tilt_cosine + cosine * tilt_sine), fabs(cosine * tilt_cosine - sine * tilt_sine),
         2.0f * hair->outer_turn + (float)order * (0.5f - 2.0f * hair->inner_turn)},
        order == 0 ? hair->first_variance : hair->variance * (order == 1 ? 0.25f : 4.0f)};
    return found;
}

/// What a logistic distribution has beyond half a turn, on each side.
INLINE float logistic_tail(float spread) {
    const float far_off = decay(fast_div(PI, spread));
    return fast_div(far_off, 1.0f + far_off);
}

INLINE LobeResponse fibre_response(const Lobe* lobe, float4 outgoing, HairDirection light) {
    const float spread = lobe->shape.hair.spread, kept = 1.0f - 2.0f * logistic_tail(spread);
    LobeResponse response = lobe_response(0.0f, 0.0f);
    float total = 1e-20f;
#pragma unroll 1
    for (int index = 0; index < HAIR_ORDERS; ++index) {
        const HairOrder order = hair_order(lobe, outgoing, index);
        // Along the strand, after d'Eon et al. (2011).
        const float sharpness = fast_div(1.0f, order.variance);
        const float rise = light.sine - order.peak.sine, run = light.cosine - order.peak.cosine;
        const float along = scaled_bessel(light.cosine * order.peak.cosine * sharpness) *
                            decay(0.5f * sharpness * (rise * rise + run * run)) *
                            fast_div(sharpness, 1.0f - decay(2.0f * sharpness));
        const float aside =
            decay(fast_div(2.0f * PI * fabs(wrapped_turn(light.turn - order.peak.turn)), spread));
        const float around = index == HAIR_ORDERS - 1
                                 ? 0.5f / PI
                                 : fast_div(aside, spread * kept * (1.0f + aside) * (1.0f + aside));
        response.value = response.value + order.share * (along * around);
        total += mean_xyz(order.share);
    }
    response.pdf = fast_div(mean_xyz(response.value), total);
    return response;
}

INLINE HairDirection fibre_sample(const Lobe* lobe, float4 outgoing, float u, float turn, float choice) {
    const LobeHair* hair = &lobe->shape.hair;
    float4 chances =
        make_xyz(mean_xyz(hair_share(hair, 0)), mean_xyz(hair_share(hair, 1)), mean_xyz(hair_share(hair, 2)));
    const float rest = mean_xyz(hair_share(hair, 3)),
                named = fast_div(sum_xyz(chances), sum_xyz(chances) + rest + 1e-30f);
    const bool is_rest = choice >= named;
    choice = is_rest ? fast_div(choice - named, 1.0f - named) : fast_div(choice, named);
    const HairOrder order =
        hair_order(lobe, outgoing, is_rest ? HAIR_ORDERS - 1 : pick_xyz(chances, &choice));

    const float drop =
        lesser(-order.variance * natural_log(1.0f - u + u * decay(fast_div(2.0f, order.variance))), 2.0f);
    float unused, swing;
    sine_and_cosine(0.5f * choice, &unused, &swing);
    const float sine =
        order.peak.sine * (1.0f - drop) + order.peak.cosine * safe_sqrt(drop * (2.0f - drop)) * swing;
    const float tail = logistic_tail(hair->spread),
                below = lobe_clamp(0.5f + turn * (1.0f - 2.0f * tail), 1e-7f, 0.9999999f);
    const float aside = hair->spread * natural_log(fast_div(below, 1.0f - below)) * (0.5f / PI);
    const HairDirection light = {sine, lobe_sine(sine), is_rest ? turn : order.peak.turn + aside};
    return light;
}

/// The part of a Cauchy distribution that lies between two offsets from its middle.
typedef struct {
    float scale, first, range;  // the last two are angles whose tangents, times the scale, are offsets
} Cauchy;

INLINE Cauchy cauchy_between(float scale, float low, float high) {
    const float first = angle_of(low, scale);
    const Cauchy cauchy = {scale, first, angle_of(high, scale) - first};
    return cauchy;
}

INLINE float cauchy_pdf(Cauchy cauchy, float offset) {
    return fast_div(cauchy.scale, (offset * offset + cauchy.scale * cauchy.scale) * cauchy.range);
}

INLINE float cauchy_sample(Cauchy cauchy, float u) {
    const float4 point = circle_point(cauchy.first + u * cauchy.range);
    return cauchy.scale * fast_div(point.y, point.x);
}

/// Of half the sum of the two directions' angles, less the tilt. `*middle` becomes that for a level light.
INLINE Cauchy plain_hair_along(const Lobe* lobe, float4 outgoing, float* middle) {
    const float sine = dot_xyz(outgoing, lobe_vector(&lobe->normal));
    *middle = 0.5f * angle_of(sine, lobe_sine(sine)) + lobe->shape.plain_hair.tilt;
    return cauchy_between(lobe->shape.plain_hair.along, *middle - 0.25f * PI, *middle + 0.25f * PI);
}

INLINE LobeResponse plain_hair_response(const Lobe* lobe, float4 outgoing, HairDirection light) {
    float middle;
    const Cauchy along = plain_hair_along(lobe, outgoing, &middle);
    const float width = lobe->shape.plain_hair.around;
    const float turn =
        fabs(lobe->kind == LOBE_HAIR_REFLECTION ? light.turn : wrapped_turn(light.turn + 0.5f));
    float around = 0.0f;
    if (lobe->kind == LOBE_HAIR_REFLECTION && turn < 0.5f * width)
        around = fast_div(0.25f * circle_point(fast_div(PI * turn, width)).x, width);
    if (lobe->kind == LOBE_HAIR_TRANSMISSION && turn < 0.25f)
        around = cauchy_pdf(cauchy_between(width, -0.5f * PI, 0.5f * PI), 2.0f * PI * turn);
    const float pdf = fast_div(around * cauchy_pdf(along, middle + 0.5f * angle_of(light.sine, light.cosine)),
                               2.0f * light.cosine + 1e-6f);
    return lobe_response(pdf, pdf);
}

INLINE HairDirection plain_hair_sample(const Lobe* lobe, float4 outgoing, float u, float turn) {
    float middle;
    const Cauchy along = plain_hair_along(lobe, outgoing, &middle);
    const float4 angle = circle_point(2.0f * (cauchy_sample(along, u) - middle));
    const float width = lobe->shape.plain_hair.around;
    const HairDirection light = {
        angle.y, fabs(angle.x),
        lobe->kind == LOBE_HAIR_REFLECTION
            ? 2.0f * width * atan2_turns(2.0f * turn, lobe_sine(2.0f * turn))
            : 0.5f + cauchy_sample(cauchy_between(width, -0.5f * PI, 0.5f * PI), turn + 0.5f) * (0.5f / PI)};
    return light;
}

OUT_OF_LINE LobeResponse hair_response(const Lobe* lobe, float4 outgoing, float4 direction) {
    const HairDirection light = hair_direction(lobe, outgoing, direction);
    return lobe->kind == LOBE_HAIR ? fibre_response(lobe, outgoing, light)
                                   : plain_hair_response(lobe, outgoing, light);
}

OUT_OF_LINE LobesSample hair_sample(const Lobe* lobe, float4 outgoing, float u, float turn, float choice) {
    const HairDirection light = lobe->kind == LOBE_HAIR ? fibre_sample(lobe, outgoing, u, turn, choice)
                                                        : plain_hair_sample(lobe, outgoing, u, turn);
    const uint side = fabs(wrapped_turn(light.turn)) > 0.25f ? PATH_TRANSMISSION : PATH_REFLECTION;
    const LobesSample sample = {
        from_hair_direction(lobe, outgoing, light), FLOAT4(0.0f), 1.0f, PATH_GLOSSY | side, 0, 1};
    return sample;
}
