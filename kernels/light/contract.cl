// What every kind of light answers with. light.cl has the functions, and selection.cl chooses among lights.

typedef struct {
    Vector direction;
    real distance;
    Vector radiance;
    real inverse_pdf;  // a solid angle; 0 where the light cannot be sampled, and is left to the BSDF
    real cosine;       // at the light
    mask is_delta;     // no ray from a BSDF could find it
} LightSample;

/// The same for one lane: most lights are sampled lane by lane, since each reads its own part of memory.
typedef struct {
    float4 direction;
    float4 radiance;
    float distance, inverse_pdf, cosine;
    bool is_delta;
} OneLightSample;

/// The point that is being lit.
typedef struct {
    Vector point;
    Vector normal;  // zero if light from behind counts too
    integer cell;   // for what has been learned there
} Receiver;

/// As direction_at(), for one lane.
INLINE float4 one_direction_in_cone(float4 axis, float depth, float u, float turn) {
    const float drop = depth * u, sine = safe_sqrt(drop * (2.0f - drop));
    float x, y;
    sine_and_cosine(turn, &y, &x);
    const float side = (axis.x * x + axis.y * y) * sine;
    const float slide = (1.0f - drop) - fast_div(side, 1.0f + fabs(axis.z));
    return make_float4(axis.x * slide + x * sine, axis.y * slide + y * sine,
                       axis.z * (1.0f - drop) - flip_sign(side, axis.z), 0.0f);
}
