// What one microfacet reflects.

#define THINNEST_LOBE_FILM 0.1f  // in nanometres

INLINE float lobe_head_on(float index) {
    const float amplitude = fast_div(index - 1.0f, index + 1.0f);
    return amplitude * amplitude;
}

/// Fresnel's equations, for each polarisation.
typedef struct {
    float across, parallel;
    float cosine;  // of the refracted ray; 0 if there is none
} LobeAmplitudes;

INLINE LobeAmplitudes lobe_amplitudes(float cosine, float index) {
    const float beyond = safe_sqrt(index * index - 1.0f + cosine * cosine), bent = index * index * cosine;
    LobeAmplitudes amplitudes = {1.0f, 1.0f, 0.0f};
    if (beyond > 0.0f) {
        amplitudes.across = fast_div(cosine - beyond, cosine + beyond);
        amplitudes.parallel = fast_div(bent - beyond, bent + beyond);
        amplitudes.cosine = fast_div(beyond, index);
    }
    return amplitudes;
}

/// How far a reflectance lies from the index's head-on one towards 1. A tint changes only the head-on end.
INLINE float lobe_rise(float reflectance, float index) {
    const float sum = index + 1.0f;
    return saturated(1.0f - (1.0f - reflectance) * fast_div(sum * sum, 4.0f * index));
}

/// Belcour and Barla's Gaussians for the CIE observer, transformed to a path difference in nanometres. Each
/// has its frequency, its variance, and its colour: its height times a column of the matrix from XYZ to sRGB,
/// with the axes scaled to make white.
CONSTANT_TABLE float lobe_film_waves[] = {1.6810e-3f, 1.7085e-7f, 2.60746f,  -0.77993f, 0.04478f,   //
                                          2.2399e-3f, 1.7877e-7f, 0.47391f,  -0.14175f, 0.00814f,   //
                                          1.7953e-3f, 3.6733e-7f, -1.53748f, 1.87642f,  -0.20407f,  //
                                          2.2084e-3f, 2.6104e-7f, -0.54343f, 0.04530f,  1.15243f};

INLINE float4 lobe_interference(float difference) {
    float4 colour = FLOAT4(0.0f);
    for (int row = 0; row < 20; row += 5) {
        const float turns = difference * lobe_film_waves[row];
        float sine, cosine;
        sine_and_cosine(turns - floor(turns + 0.5f), &sine, &cosine);
        colour = colour + make_float4(lobe_film_waves[row + 2], lobe_film_waves[row + 3],
                                      lobe_film_waves[row + 4], 0.0f) *
                              (cosine * decay(difference * difference * lobe_film_waves[row + 1]));
    }
    return colour;
}

/// Airy's sum for one polarisation, from the amplitudes at the film's two faces.
typedef struct {
    float mean, wave, round_trip;
} LobeAirySum;

INLINE LobeAirySum lobe_airy_sum(float outer, float inner) {
    const float passed = 1.0f - outer * outer, round_trip = -outer * inner;
    const float emerging = fast_div(passed * passed * inner * inner, 1.0f - round_trip * round_trip + 1e-12f);
    const LobeAirySum sum = {outer * outer + emerging, emerging - passed, round_trip};
    return sum;
}

/// A dielectric under a thin film, integrated over the spectrum (Belcour and Barla 2017).
OUT_OF_LINE float4 lobe_film_reflectance(float4 head_on, float index, float thickness, float full_film_index,
                                         float cosine) {
    const float onset = saturated(thickness * (1.0f / 30.0f));  // the thinnest films fade away
    const float film_index = 1.0f + (full_film_index - 1.0f) * onset * onset * (3.0f - 2.0f * onset);
    const LobeAmplitudes outer = lobe_amplitudes(cosine, film_index);
    if (outer.cosine == 0.0f) return FLOAT4(1.0f);
    const LobeAmplitudes inner = lobe_amplitudes(outer.cosine, fast_div(index, film_index));
    if (inner.cosine == 0.0f) return FLOAT4(1.0f);

    LobeAirySum across = lobe_airy_sum(outer.across, inner.across),
                parallel = lobe_airy_sum(outer.parallel, inner.parallel);
    float4 colour = FLOAT4(0.5f * (across.mean + parallel.mean));
    for (int order = 1; order <= 3; ++order) {
        across.wave *= across.round_trip;
        parallel.wave *= parallel.round_trip;
        const float difference = (float)order * 2.0f * film_index * thickness * outer.cosine;
        colour = colour + lobe_interference(difference) * (across.wave + parallel.wave);
    }
    colour = lobe_unit_colour(colour);

    // The tint acts in full on what is as faint as the bare surface, and not at all on white.
    const float bare = lobe_head_on(index);
    if (bare <= 1e-5f) return colour;
    const float4 tint = head_on * fast_div(1.0f, bare);
    const float4 faintness = lobe_unit_colour((FLOAT4(1.0f) - colour) * fast_div(1.0f, 1.0f - bare + 1e-9f));
    return lobe_unit_colour(colour * ((tint + -1.0f) * faintness + 1.0f));
}

/// The usual approximation for a complex index whose magnitude is well above 1.
OUT_OF_LINE float4 complex_reflectance(float4 index, float4 extinction, float cosine) {
    const float4 square = index * index + extinction * extinction, twice = index * (2.0f * cosine);
    const float4 across = square + (cosine * cosine + 1e-20f), parallel = square * (cosine * cosine) + 1.0f;
    return (lobe_ratio(across - twice, across + twice) + lobe_ratio(parallel - twice, parallel + twice)) *
           0.5f;
}

INLINE float4 lobe_conductor_reflectance(const Lobe* lobe, float cosine) {
    return complex_reflectance(lobe_vector(&lobe->shape.microfacets.fresnel.conductor.index),
                               lobe_vector(&lobe->shape.microfacets.fresnel.conductor.extinction), cosine);
}

/// The dip of the F82-tint model (Kutz et al. 2021) that takes `drop` off Schlick's curve at a cosine of 1/7.
INLINE float4 lobe_metal_dip(float4 drop) {
    return drop * (823543.0f / 46656.0f);  // 7^7 / 6^6
}

INLINE float4 lobe_schlick_at_82(float4 head_on) {
    return lobe_towards_white(head_on, 7776.0f / 16807.0f);  // (6 / 7)^5
}

INLINE float4 lobe_reflectance(const Lobe* lobe, float cosine) {
    const LobeMicrofacets* facets = &lobe->shape.microfacets;
    const int type = lobe_type(lobe);
    if (type == LOBE_METAL) {
        const float rest = saturated(1.0f - cosine), fifth = rest * rest * (rest * rest) * rest;
        return lobe_unit_colour(lobe_towards_white(lobe_vector(&facets->fresnel.metal.head_on), fifth) -
                                lobe_vector(&facets->fresnel.metal.dip) * (cosine * fifth * rest));
    }
    if (type == LOBE_CONDUCTOR) return lobe_conductor_reflectance(lobe, cosine);
    if (type == LOBE_REFRACTION) return FLOAT4(0.0f);
    const float index = facets->fresnel.dielectric.index;
    if (facets->fresnel.dielectric.film_thickness > 0.0f)
        return lobe_film_reflectance(lobe_vector(&facets->fresnel.dielectric.head_on), index,
                                     facets->fresnel.dielectric.film_thickness,
                                     facets->fresnel.dielectric.film_index, cosine);
    const LobeAmplitudes wave = lobe_amplitudes(cosine, index);
    const float rise = lobe_rise(0.5f * (wave.across * wave.across + wave.parallel * wave.parallel), index);
    return lobe_towards_white(lobe_vector(&facets->fresnel.dielectric.head_on), rise);
}

/// Over the hemisphere, weighted by the cosine. The fit for a dielectric is Kulla and Conty's (2017).
INLINE float4 lobe_mean_reflectance(const Lobe* lobe) {
    const LobeMicrofacets* facets = &lobe->shape.microfacets;
    if (lobe_type(lobe) == LOBE_DIELECTRIC) {
        const float index = facets->fresnel.dielectric.index;
        const float mean = index < 1.0f
                               ? 0.997118f + index * (0.1014f - index * (0.965241f + index * 0.130607f))
                               : fast_div(index - 1.0f, 4.08567f + 1.00071f * index);
        return lobe_towards_white(lobe_vector(&facets->fresnel.dielectric.head_on), lobe_rise(mean, index));
    }
    float4 head_on, dip;
    if (lobe_type(lobe) == LOBE_METAL) {
        head_on = lobe_vector(&facets->fresnel.metal.head_on);
        dip = lobe_vector(&facets->fresnel.metal.dip);
    } else {
        head_on = lobe_conductor_reflectance(lobe, 1.0f);
        dip = lobe_metal_dip(lobe_schlick_at_82(head_on) - lobe_conductor_reflectance(lobe, 1.0f / 7.0f));
    }
    return lobe_towards_white(head_on, 1.0f / 21.0f) - dip * (1.0f / 126.0f);
}
