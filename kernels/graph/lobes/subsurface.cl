// Light that goes under the surface, for medium/random_walk.cl to follow.

#define SUBSURFACE_METHODS SUBSURFACE_BURLEY, SUBSURFACE_RANDOM_WALK, SUBSURFACE_RANDOM_WALK_SKIN
enum { SUBSURFACE_METHODS };

#define LEAST_SUBSURFACE_RADIUS 1e-8f

typedef struct {
    int method;
    float4 albedo, radius, normal;
    float alpha, index, anisotropy;
} SubsurfaceInputs;

/// The mean free path over the distance in which light fades, for a dipole of this albedo (Jensen and Buhler
/// 2002).
INLINE float dipole_path_ratio(float albedo, float index) {
    const float inverse = fast_div(1.0f, index),
                kept_in = inverse * (0.710f - 1.440f * inverse) + 0.668f + 0.0636f * index;
    const float boundary = (4.0f / 3.0f) * fast_div(1.0f + kept_in, 1.0f - kept_in);
    float ratio = 0.8660254f, step = 0.5f * ratio;
#pragma unroll 1
    for (int halving = 0; halving < 12; ++halving, step *= 0.5f)
        ratio +=
            0.5f * (1.0f - ratio * ratio * (1.0f / 3.0f)) * (1.0f + decay(boundary * ratio)) * decay(ratio) >
                    albedo
                ? step
                : -step;
    return ratio;
}

/// Refracted by a microfacet, or else spread by the cosine.
INLINE float4 subsurface_entry(Closures* closures, const SubsurfaceInputs* in, float index) {
    const float u = next_random(&closures->random), turn = next_random(&closures->random) - 0.5f;
    const bool is_skin = in->method == SUBSURFACE_RANDOM_WALK_SKIN;
    if (in->method == SUBSURFACE_BURLEY || (is_skin && next_random(&closures->random) < 0.5f))
        return lobe_around(-in->normal, safe_sqrt(1.0f - u), safe_sqrt(u), turn);
    // A visible normal, by spherical caps (Dupuy and Benyoub 2023).
    const float alpha = is_skin ? 1.0f : lobe_clamp(in->alpha, 1e-3f, 1.0f);
    const float4 outgoing = closures->outgoing;
    const float4 stretched =
        unit_or(outgoing - lobe_across(outgoing, in->normal) * (1.0f - alpha), in->normal);
    const float height = 1.0f - u * (1.0f + dot_xyz(stretched, in->normal));
    const float4 half_way = stretched + lobe_around(in->normal, height, lobe_sine(height), turn);
    const float4 facet = unit_or(half_way - lobe_across(half_way, in->normal) * (1.0f - alpha), in->normal);
    const float bend = fast_div(1.0f, index), met = dot_xyz(facet, outgoing);
    return facet * (bend * met - safe_sqrt(1.0f - bend * bend * (1.0f - met * met))) - outgoing * bend;
}

OUT_OF_LINE void add_subsurface(Closures* closures, float4 weight, const SubsurfaceInputs* in) {
    const float4 albedo = lobe_unit_colour(in->albedo), radius = lobe_colour(in->radius);
    // A colour that has no radius leaves where it entered.
    const float least = closures->may_go_beneath ? LEAST_SUBSURFACE_RADIUS : FAR;
    const float4 walks =
        make_xyz((float)(radius.x >= least), (float)(radius.y >= least), (float)(radius.z >= least));
    const float4 stays = -walks + 1.0f;
    if (sum_xyz(stays) > 0.0f) add_diffuse_lobe(closures, weight * stays, albedo, in->normal, 0.0f);
    weight = lobe_colour(weight) * walks;
    Subsurface* kept = &closures->subsurface;
    const float chance = mean_xyz(weight * albedo), before = mean_xyz(kept->weight * kept->albedo),
                total = before + chance;
    if (chance < FAINTEST_LOBE) return;
    if (next_random(&closures->random) * total < before) {
        kept->weight = kept->weight * fast_div(total, before);
        return;
    }
    const float index = lobe_clamp(in->index, 1.01f, 3.8f);
    // The scale of a radius is Blender's.
    const float4 ratio =
        in->method == SUBSURFACE_RANDOM_WALK_SKIN
            ? make_xyz(dipole_path_ratio(albedo.x, index), dipole_path_ratio(albedo.y, index),
                       dipole_path_ratio(albedo.z, index))
            : FLOAT4(0.25f / PI);
    kept->weight = weight * fast_div(total, chance);
    kept->albedo = albedo;
    kept->free_path = (radius + stays * largest_xyz(radius)) * ratio;
    kept->free_path.w = in->method == SUBSURFACE_BURLEY ? 0.0f : lobe_clamp(in->anisotropy, 0.0f, 0.9f);
    kept->direction = subsurface_entry(closures, in, index);
    kept->normal = in->normal;
}

/// Without the feature, no material has a subsurface of any weight or radius.
INLINE void add_subsurface_or_diffuse(Closures* closures, float4 weight, const SubsurfaceInputs* in) {
    if (HAS_SUBSURFACE)
        add_subsurface(closures, weight, in);
    else
        add_diffuse_lobe(closures, weight, lobe_unit_colour(in->albedo), in->normal, 0.0f);
}
