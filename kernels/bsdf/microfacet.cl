// glTF's metallic-roughness material: GGX reflection and transmission with separable Smith shadowing, over a
// diffuse base. The base gets what the coat lets through on the way in and on the way out, so that the two
// together do not outshine the light.

#define SMOOTHEST 1e-3f  // keeps a mirror a lobe like any other

typedef struct {
    Vector tint;   // the BSDF times the cosine, over the density
    real pdf;  // per unit of solid angle
} Response;

INLINE real fifth_power(real value) {
    const real square = value * value;
    return square * square * value;
}

INLINE real alpha_of(Facet facet) {
    return greater(facet.roughness * facet.roughness, REAL(SMOOTHEST));
}

/// The index beyond the surface, over that on the ray's side.
INLINE real relative_index(Facet facet) {
    return facet.from_inside ? fast_div(REAL(1.0f), facet.index) : facet.index;
}

INLINE real far_cosine_squared(Facet facet, real cosine) {
    return 1.0f - fast_div(1.0f - cosine * cosine, relative_index(facet) * relative_index(facet));
}

/// What a microfacet's non-metal share does with light.
typedef struct {
    real reflected, passed;
} Split;

/// Only the transmitting part has an inside. If the rest reflected totally too, its base would add light.
INLINE Split split_at(Facet facet, real cosine) {
    const real opaque = facet.specular * reflectance(facet.index, cosine);
    real clear = opaque;
    if (HAS_MESH_GLASS) {
        const real beyond = far_cosine_squared(facet, cosine);
        clear = facet.from_inside ? facet.specular * reflectance(facet.index, safe_sqrt(beyond)) : clear;
        clear = facet.refracts && beyond <= 0.0f ? REAL(1.0f) : clear;
    }
    const Split split = {(1.0f - facet.metallic) * (opaque + facet.transmission * (clear - opaque)),
                         (1.0f - facet.metallic) * facet.transmission * (1.0f - clear)};
    return split;
}

/// What the whole coat lets through to the base, from the fifth and second powers of 1 - cosine. A rough
/// coat's rim is fainter and wider: the constants are fitted to lie just above GGX's albedo.
INLINE real coat_passage(Facet facet, real fifth, real second) {
    const real spread = alpha_of(facet) * alpha_of(facet), head_on = reflectance(facet.index, REAL(1.0f));
    const real sharp = 1.0f + 8.0f * spread;
    const real rim = fast_div(sharp * fifth + 9.8f * spread * second, sharp * (1.0f + 61.0f * spread));
    return 1.0f - facet.specular * (head_on + (1.0f - head_on) * rim);
}

INLINE real coat_passage_at(Facet facet, real cosine) {
    return coat_passage(facet, fifth_power(1.0f - cosine), (1.0f - cosine) * (1.0f - cosine));
}

INLINE real base_weight(Facet facet, real cosine) {
    return (1.0f - facet.metallic) * (1.0f - facet.transmission) * coat_passage_at(facet, cosine);
}

INLINE real base_chance(Facet facet, real cosine) {
    const real base = base_weight(facet, cosine) * largest(facet.colour);
    const real coat = facet.specular * (0.1f + reflectance(facet.index, cosine)) + facet.transmission;
    return fast_div(base, base + facet.metallic + (1.0f - facet.metallic) * coat + 1e-20f);
}

/// That a ray which has met a microfacet passes through it.
INLINE real passing_chance(Facet facet, Split split) {
    return fast_div(split.passed, split.passed + facet.metallic + split.reflected + 1e-20f);
}

/// Smith's masking, over the cosine.
INLINE real visibility(real alpha, real cosine) {
    return fast_div(REAL(2.0f), cosine + fast_sqrt(alpha * alpha + (1.0f - alpha * alpha) * cosine * cosine));
}

INLINE Response respond(Facet facet, Vector direction) {
    const real alpha = alpha_of(facet), view_cosine = greater(dot3(facet.normal, facet.back), REAL(0.0f));
    const real signed_cosine = dot3(facet.normal, direction), cosine = fabs(signed_cosine);
    const mask beyond = signed_cosine < 0.0f, refracted = beyond && facet.refracts;

    // Through a thin sheet, light leaves as the mirror image of a reflection.
    const Vector outgoing = along(direction, facet.normal, refracted ? REAL(0.0f) : cosine - signed_cosine);
    const real index = refracted ? relative_index(facet) : REAL(1.0f);
    const Vector sum = along(facet.back, outgoing, index);
    const real inverse_length = fast_rsqrt(dot3(sum, sum));
    const Vector halfway = scaled(sum, flip_sign(inverse_length, dot3(sum, facet.normal)));
    const real tilt = dot3(halfway, facet.normal), met = dot3(halfway, facet.back),
               left = dot3(halfway, outgoing);
    const Vector aside = along(halfway, facet.normal, -tilt);
    const real peak = fast_div(alpha, alpha * alpha * tilt * tilt + dot3(aside, aside));
    const real stretch = index * index * fabs(left) * inverse_length * inverse_length;
    const real lobe = met > 0.0f && (!refracted || left < 0.0f)
                          ? peak * peak * (1.0f / PI) * visibility(alpha, view_cosine) * met * stretch
                          : REAL(0.0f);

    const Split split = split_at(facet, met);
    const real passing = passing_chance(facet, split);
    const real seen = lobe * visibility(alpha, cosine) * cosine,
               metal_rim = facet.metallic * fifth_power(1.0f - met);
    const real diffuse = beyond ? REAL(0.0f) : cosine * (1.0f / PI);
    const real mean_passage = coat_passage(facet, REAL(1.0f / 21.0f), REAL(1.0f / 6.0f));
    const real base = diffuse * base_weight(facet, view_cosine) *
                      fast_div(coat_passage_at(facet, cosine), mean_passage + 1e-6f);
    const real coloured = base + seen * (beyond ? split.passed : facet.metallic - metal_rim);
    const real white = beyond ? REAL(0.0f) : seen * (metal_rim + split.reflected);

    const real chance = base_chance(facet, view_cosine);
    Response response;
    response.pdf = chance * diffuse + (1.0f - chance) * lobe * (beyond ? passing : 1.0f - passing);
    const real weight = response.pdf > 1e-20f ? fast_div(REAL(1.0f), response.pdf) : REAL(0.0f);
    response.tint =
        along(triple(white * weight, white * weight, white * weight), facet.colour, coloured * weight);
    return response;
}

/// A direction drawn with respond()'s density. False where the microfacet sent it to the wrong side.
INLINE mask sample_facet(Facet facet, real u, real turn, real choice, Vector* direction) {
    const real alpha = alpha_of(facet), view_cosine = greater(dot3(facet.normal, facet.back), REAL(0.0f));
    const real chance = base_chance(facet, view_cosine);
    const mask diffuse = choice < chance;

    // Visible normals: with the roughness stretched to 1, they are the view plus a point of a spherical cap.
    const Vector view =
        normalised(along(scaled(facet.back, alpha), facet.normal, (1.0f - alpha) * view_cosine));
    const real drop = diffuse ? 1.0f - safe_sqrt(1.0f - u) : u * (1.0f + dot3(view, facet.normal));
    const Vector spread = direction_at(facet.normal, sample_cone(drop, REAL(1.0f)), turn);
    const Vector sum = along(spread, view, REAL(1.0f));
    const Vector halfway =
        normalised(along(scaled(sum, alpha), facet.normal, (1.0f - alpha) * dot3(sum, facet.normal)));

    const real met = dot3(halfway, facet.back);
    const mask passes =
        !diffuse && choice - chance < (1.0f - chance) * passing_chance(facet, split_at(facet, met));
    const real bend = fast_div(REAL(1.0f), relative_index(facet));
    const Vector mirrored = along(scaled(facet.back, REAL(-1.0f)), halfway, 2.0f * met);
    const Vector refracted =
        along(scaled(facet.back, -bend), halfway, bend * met - safe_sqrt(far_cosine_squared(facet, met)));
    const Vector unbent = along(mirrored, facet.normal, -2.0f * dot3(mirrored, facet.normal));
    *direction = choose(diffuse, spread, choose(passes, choose(facet.refracts, refracted, unbent), mirrored));
    const real side = dot3(*direction, facet.normal);
    return passes ? side < 0.0f : side > 0.0f;
}

/// As respond(), but black where the smooth normal and the true one disagree about the side, or light
/// would leak through the surface.
INLINE Response respond_on(Facet facet, Vector true_normal, Vector direction) {
    Response response = respond(facet, direction);
    response.tint = choose(dot3(facet.normal, direction) * dot3(true_normal, direction) > 0.0f,
                           response.tint, grey(0.0f));
    return response;
}
