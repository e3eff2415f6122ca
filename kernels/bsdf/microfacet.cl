// glTF's metallic-roughness material: GGX reflection and transmission with separable Smith shadowing, over a
// diffuse base. The base gets what the coat lets through on the way in and on the way out, so that the two
// together do not outshine the light.

#define SMOOTHEST 1e-3f  // keeps a mirror a lobe like any other

INLINE real fifth_power(real value) {
    const real square = value * value;
    return square * square * value;
}

INLINE real alpha_of(GltfBsdf bsdf) {
    return greater(bsdf.roughness * bsdf.roughness, REAL(SMOOTHEST));
}

/// The index beyond the surface, over that on the ray's side.
INLINE real relative_index(GltfBsdf bsdf) {
    return bsdf.from_inside ? fast_div(REAL(1.0f), bsdf.index) : bsdf.index;
}

INLINE real far_cosine_squared(GltfBsdf bsdf, real cosine) {
    return 1.0f - fast_div(1.0f - cosine * cosine, relative_index(bsdf) * relative_index(bsdf));
}

/// What a microfacet's non-metal share does with light.
typedef struct {
    real reflected, passed;
} Split;

/// Only the transmitting part has an inside. If the rest reflected totally too, its base would add light.
INLINE Split split_at(GltfBsdf bsdf, real cosine) {
    const real opaque = bsdf.specular * reflectance(bsdf.index, cosine);
    real clear = opaque;
    if (HAS_MESH_GLASS) {
        const real beyond = far_cosine_squared(bsdf, cosine);
        clear = bsdf.from_inside ? bsdf.specular * reflectance(bsdf.index, safe_sqrt(beyond)) : clear;
        clear = bsdf.refracts && beyond <= 0.0f ? REAL(1.0f) : clear;
    }
    const Split split = {(1.0f - bsdf.metallic) * (opaque + bsdf.transmission * (clear - opaque)),
                         (1.0f - bsdf.metallic) * bsdf.transmission * (1.0f - clear)};
    return split;
}

/// What the whole coat lets through to the base, from the fifth and second powers of 1 - cosine. A rough
/// coat's rim is fainter and wider: the constants are fitted to lie just above GGX's albedo.
INLINE real coat_passage(GltfBsdf bsdf, real fifth, real second) {
    const real spread = alpha_of(bsdf) * alpha_of(bsdf), head_on = reflectance(bsdf.index, REAL(1.0f));
    const real sharp = 1.0f + 8.0f * spread;
    const real rim = fast_div(sharp * fifth + 9.8f * spread * second, sharp * (1.0f + 61.0f * spread));
    return 1.0f - bsdf.specular * (head_on + (1.0f - head_on) * rim);
}

INLINE real coat_passage_at(GltfBsdf bsdf, real cosine) {
    return coat_passage(bsdf, fifth_power(1.0f - cosine), (1.0f - cosine) * (1.0f - cosine));
}

INLINE real base_weight(GltfBsdf bsdf, real cosine) {
    return (1.0f - bsdf.metallic) * (1.0f - bsdf.transmission) * coat_passage_at(bsdf, cosine);
}

INLINE real base_chance(GltfBsdf bsdf, real cosine) {
    const real base = base_weight(bsdf, cosine) * largest(bsdf.colour);
    const real coat = bsdf.specular * (0.1f + reflectance(bsdf.index, cosine)) + bsdf.transmission;
    return fast_div(base, base + bsdf.metallic + (1.0f - bsdf.metallic) * coat + 1e-20f);
}

/// That a ray which has met a microfacet passes through it.
INLINE real passing_chance(GltfBsdf bsdf, Split split) {
    return fast_div(split.passed, split.passed + bsdf.metallic + split.reflected + 1e-20f);
}

/// Smith's masking, over the cosine.
INLINE real visibility(real alpha, real cosine) {
    return fast_div(REAL(2.0f), cosine + fast_sqrt(alpha * alpha + (1.0f - alpha * alpha) * cosine * cosine));
}

INLINE BsdfValue gltf_eval(GltfBsdf bsdf, Vector direction) {
    const real alpha = alpha_of(bsdf), view_cosine = greater(dot3(bsdf.normal, bsdf.outgoing), REAL(0.0f));
    const real signed_cosine = dot3(bsdf.normal, direction), cosine = fabs(signed_cosine);
    const mask beyond = signed_cosine < 0.0f, refracted = beyond && bsdf.refracts;

    // Through a thin sheet, light leaves as the mirror image of a reflection.
    const Vector incoming = along(direction, bsdf.normal, refracted ? REAL(0.0f) : cosine - signed_cosine);
    const real index = refracted ? relative_index(bsdf) : REAL(1.0f);
    const Vector sum = along(bsdf.outgoing, incoming, index);
    const real inverse_length = fast_rsqrt(dot3(sum, sum));
    const Vector halfway = scaled(sum, flip_sign(inverse_length, dot3(sum, bsdf.normal)));
    const real tilt = dot3(halfway, bsdf.normal), met = dot3(halfway, bsdf.outgoing),
               left = dot3(halfway, incoming);
    const Vector aside = along(halfway, bsdf.normal, -tilt);
    const real peak = fast_div(alpha, alpha * alpha * tilt * tilt + dot3(aside, aside));
    const real stretch = index * index * fabs(left) * inverse_length * inverse_length;
    const real lobe = met > 0.0f && (!refracted || left < 0.0f)
                          ? peak * peak * (1.0f / PI) * visibility(alpha, view_cosine) * met * stretch
                          : REAL(0.0f);

    const Split split = split_at(bsdf, met);
    const real passing = passing_chance(bsdf, split);
    const real seen = lobe * visibility(alpha, cosine) * cosine,
               metal_rim = bsdf.metallic * fifth_power(1.0f - met);
    const real diffuse = beyond ? REAL(0.0f) : cosine * (1.0f / PI);
    const real mean_passage = coat_passage(bsdf, REAL(1.0f / 21.0f), REAL(1.0f / 6.0f));
    const real base = diffuse * base_weight(bsdf, view_cosine) *
                      fast_div(coat_passage_at(bsdf, cosine), mean_passage + 1e-6f);
    const real coloured = base + seen * (beyond ? split.passed : bsdf.metallic - metal_rim);
    const real white = beyond ? REAL(0.0f) : seen * (metal_rim + split.reflected);

    const real chance = base_chance(bsdf, view_cosine);
    BsdfValue value;
    value.pdf = chance * diffuse + (1.0f - chance) * lobe * (beyond ? passing : 1.0f - passing);
    const real weight = value.pdf > 1e-20f ? fast_div(REAL(1.0f), value.pdf) : REAL(0.0f);
    value.weight =
        along(triple(white * weight, white * weight, white * weight), bsdf.colour, coloured * weight);
    return value;
}

/// A direction drawn with gltf_eval()'s pdf. It is not valid where the microfacet sent it to the wrong side.
INLINE BsdfSample gltf_sample(GltfBsdf bsdf, real u, real turn, real choice) {
    const real alpha = alpha_of(bsdf), view_cosine = greater(dot3(bsdf.normal, bsdf.outgoing), REAL(0.0f));
    const real chance = base_chance(bsdf, view_cosine);
    const mask diffuse = choice < chance;

    // Visible normals: with the roughness stretched to 1, they are the view plus a point of a spherical cap.
    const Vector view =
        normalised(along(scaled(bsdf.outgoing, alpha), bsdf.normal, (1.0f - alpha) * view_cosine));
    const real drop = diffuse ? 1.0f - safe_sqrt(1.0f - u) : u * (1.0f + dot3(view, bsdf.normal));
    const Vector spread = direction_at(bsdf.normal, sample_cone(drop, REAL(1.0f)), turn);
    const Vector sum = along(spread, view, REAL(1.0f));
    const Vector halfway =
        normalised(along(scaled(sum, alpha), bsdf.normal, (1.0f - alpha) * dot3(sum, bsdf.normal)));

    const real met = dot3(halfway, bsdf.outgoing);
    const mask passes =
        !diffuse && choice - chance < (1.0f - chance) * passing_chance(bsdf, split_at(bsdf, met));
    const real bend = fast_div(REAL(1.0f), relative_index(bsdf));
    const Vector mirrored = along(scaled(bsdf.outgoing, REAL(-1.0f)), halfway, 2.0f * met);
    const Vector refracted =
        along(scaled(bsdf.outgoing, -bend), halfway, bend * met - safe_sqrt(far_cosine_squared(bsdf, met)));
    const Vector unbent = along(mirrored, bsdf.normal, -2.0f * dot3(mirrored, bsdf.normal));
    BsdfSample sample = {
        choose(diffuse, spread, choose(passes, choose(bsdf.refracts, refracted, unbent), mirrored))};
    const real side = dot3(sample.direction, bsdf.normal);
    sample.valid = passes ? side < 0.0f : side > 0.0f;
    sample.is_diffuse = diffuse;
    return sample;
}
