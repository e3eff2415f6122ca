// The arithmetic of colours and directions that the lobes share.

INLINE LobeTriple lobe_triple(float4 a) {
    const LobeTriple packed = {a.x, a.y, a.z};
    return packed;
}

/// Given a struct by value, NVIDIA's compiler would load it a byte at a time.
INLINE float4 lobe_vector(const LobeTriple* a) {
    return make_float4(a->x, a->y, a->z, 0.0f);
}

INLINE bool lobe_triple_is(const LobeTriple* a, float4 b) {
    return a->x == b.x && a->y == b.y && a->z == b.z;
}

/// `least` for a NaN.
INLINE float lobe_clamp(float value, float least, float most) {
    return value > least ? lesser(value, most) : least;
}

/// Not negative, and small enough to be squared.
INLINE float lobe_amount(float value) {
    return lobe_clamp(value, 0.0f, 1e9f);
}

INLINE float4 lobe_colour(float4 a) {
    return make_float4(lobe_amount(a.x), lobe_amount(a.y), lobe_amount(a.z), 0.0f);
}

INLINE float4 lobe_unit_colour(float4 a) {
    return make_float4(saturated(a.x), saturated(a.y), saturated(a.z), 0.0f);
}

INLINE float4 lobe_ratio(float4 above, float4 below) {
    return make_float4(fast_div(above.x, below.x), fast_div(above.y, below.y), fast_div(above.z, below.z),
                       0.0f);
}

INLINE float4 lobe_towards_white(float4 colour, float fraction) {
    return colour * (1.0f - fraction) + fraction;
}

/// What a layer of this albedo leaves for those under it.
INLINE float lobe_layer_passage(float4 albedo) {
    const float most = greater(albedo.x, albedo.y);
    return saturated(1.0f - greater(most, albedo.z));
}

INLINE float lobe_sine(float cosine) {
    return safe_sqrt(1.0f - cosine * cosine);
}

/// The part of a vector that lies across the normal.
INLINE float4 lobe_across(float4 vector, float4 normal) {
    return vector - normal * dot_xyz(vector, normal);
}

INLINE float4 lobe_reflection(float4 outgoing, float4 normal) {
    return normal * (2.0f * dot_xyz(outgoing, normal)) - outgoing;
}

/// The direction at an angle from the axis, as around() gives it for lanes.
INLINE float4 lobe_around(float4 axis, float cosine, float sine, float turn) {
    float x, y;
    sine_and_cosine(turn, &y, &x);
    x *= sine;
    y *= sine;
    const float pole = axis.z < -0.003f ? -1.0f : 1.0f, side = axis.x * x + axis.y * y;
    const float slide = cosine - fast_div(side, pole * axis.z + 1.0f);
    return make_float4(axis.x * slide + x, axis.y * slide + y, axis.z * cosine - pole * side, 0.0f);
}

/// The unit vector across the normal that is nearest to `vector`, or any if there is no nearest.
OUT_OF_LINE float4 lobe_tangent(float4 vector, float4 normal) {
    const float4 across = lobe_across(vector, normal);
    const float square = dot_xyz(across, across);
    if (square > 1e-8f * dot_xyz(vector, vector) + 1e-30f) return across * fast_rsqrt(square);
    const float4 other =
        fabs(normal.x) < 0.7f ? make_float4(1.0f, 0.0f, 0.0f, 0.0f) : make_float4(0.0f, 1.0f, 0.0f, 0.0f);
    return unit_or(lobe_across(other, normal), other);
}

/// What a lobe gives for a direction, without its weight and its chance.
typedef struct {
    float4 value;  // the BSDF times the cosine
    float pdf;
} LobeResponse;

INLINE LobeResponse lobe_response(float value, float pdf) {
    const LobeResponse response = {FLOAT4(value), pdf};
    return response;
}
