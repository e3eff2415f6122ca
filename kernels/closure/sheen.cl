// KHR_materials_sheen: fibres that stand on the surface, as in velvet (Estevez and Kulla 2017).

#define SMOOTHEST_SHEEN 0.07f

typedef struct {
    Vector colour;
    real roughness;
    real view_area;  // the fibres' projected area, from the outgoing direction
} Sheen;

/// The lobe times the light's cosine, without its colour. The areas come from PLANE_SHEEN.
INLINE real sheen_eval(Sheen sheen, real halfway_cosine, real view, real light, real light_area) {
    const real roughness = greater(sheen.roughness, REAL(SMOOTHEST_SHEEN));
    const real exponent = fast_div(REAL(1.0f), roughness * roughness);
    const real logarithm =
        0.5f * exponent * fast_log2(greater(1.0f - halfway_cosine * halfway_cosine, REAL(1e-20f)));
    const real density = (2.0f + exponent) * (0.5f / PI) * fast_exp2(greater(logarithm, REAL(-100.0f)));
    return fast_div(0.25f * density * light, light * sheen.view_area + view * (light_area - light) + 1e-9f);
}

/// What gets past the fibres, given their albedo.
INLINE real sheen_passage(Sheen sheen, real albedo) {
    return greater(1.0f - largest(sheen.colour) * albedo, REAL(0.0f));
}
