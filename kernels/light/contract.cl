// What every kind of light answers with. light.cl has the functions, and selection.cl chooses among lights.

typedef struct {
    Vector direction;
    real distance;
    Vector radiance;
    real inverse_pdf;  // a solid angle; 0 where the light cannot be sampled, and is left to the BSDF
    real cosine;       // at a sphere, for classic lighting
    mask is_delta;     // no ray from a BSDF could find it
} LightSample;

/// The same for one lane: most lights are sampled lane by lane, since each reads its own part of memory.
typedef struct {
    float4 direction;
    float4 radiance;
    float distance, inverse_pdf;
    bool is_delta;
} OneLightSample;

/// For a point at `offset` that stands for `area`, seen head-on.
INLINE OneLightSample sample_of_point(float4 offset, float4 radiance, float area) {
    const float inverse_distance = fast_rsqrt(dot_xyz(offset, offset));
    // A shadow ray stops just short, or it could meet the next triangle of the same light.
    const OneLightSample sample = {offset * inverse_distance, radiance, fast_div(0.9995f, inverse_distance),
                                   area * inverse_distance * inverse_distance, false};
    return sample;
}
