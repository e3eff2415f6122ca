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
