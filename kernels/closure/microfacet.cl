// The GGX distribution of microfacets (Walter et al. 2007), with height-correlated Smith shadowing (Heitz
// 2014).

typedef struct {
    Vector normal;
    real roughness;  // 0 for a delta lobe
    Vector tangent;  // these two count only where a function is told that it is `anisotropic`
    real anisotropy;
} Ggx;

INLINE mask is_smooth(Ggx ggx) {
    return ggx.roughness == 0.0f;
}

INLINE real alpha_of(Ggx ggx) {
    return greater(ggx.roughness * ggx.roughness, REAL(1e-4f));
}

INLINE real tangent_alpha_of(Ggx ggx) {
    return between_reals(alpha_of(ggx), REAL(1.0f), ggx.anisotropy * ggx.anisotropy);
}

/// Zero for a surface so smooth that it is treated as a delta lobe.
INLINE real effective_roughness(real roughness, ShadingContext context) {
    roughness = greater(roughness, context.least_roughness);
    return roughness < DELTA_ROUGHNESS ? REAL(0.0f) : roughness;
}

/// Scales a vector by the alphas across the normal. It turns a direction, or back a normal, into its
/// counterpart on a surface of roughness 1.
INLINE Vector stretched(Ggx ggx, bool anisotropic, Vector vector) {
    const real alpha = alpha_of(ggx);
    const Vector even = along(scaled(vector, alpha), ggx.normal, (1.0f - alpha) * dot3(vector, ggx.normal));
    return anisotropic ? along(even, ggx.tangent, (tangent_alpha_of(ggx) - alpha) * dot3(vector, ggx.tangent))
                       : even;
}

/// The length of a stretched direction, which is its cosine times 1 + 2 Lambda.
INLINE real stretched_length(Ggx ggx, bool anisotropic, Vector direction, real cosine) {
    const real spread = alpha_of(ggx) * alpha_of(ggx);
    real square = mul_add((1.0f - spread) * cosine, cosine, spread);
    if (anisotropic) {
        const real sideways = dot3(direction, ggx.tangent);
        square += (tangent_alpha_of(ggx) * tangent_alpha_of(ggx) - spread) * sideways * sideways;
    }
    return fast_sqrt(square);
}

/// The density of microfacets with this normal. Its slope is found without cancellation, for narrow lobes.
INLINE real ggx_density(Ggx ggx, bool anisotropic, Vector halfway) {
    const real alpha = alpha_of(ggx), tilt = dot3(halfway, ggx.normal);
    Vector aside = along(halfway, ggx.normal, -tilt);
    const real ratio = anisotropic ? fast_div(alpha, tangent_alpha_of(ggx)) : REAL(1.0f);
    if (anisotropic) aside = along(aside, ggx.tangent, (ratio - 1.0f) * dot3(aside, ggx.tangent));
    const real peak = fast_div(alpha, dot3_plus(aside, aside, alpha * alpha * tilt * tilt));
    return peak * peak * ratio * (1.0f / PI);
}

typedef struct {
    real pdf;         // of the direction, if a visible microfacet is chosen and sends the ray that way
    real unshadowed;  // the share of such rays that no other microfacet blocks
    real cosine;      // between the outgoing direction and that microfacet
} MicrofacetValue;

/// `index` is the one beyond the surface over the one before it where the ray `refracts`.
INLINE MicrofacetValue microfacet_eval(Ggx ggx, bool anisotropic, Vector outgoing, Vector incoming,
                                       mask refracts, real index) {
    const real view = greater(dot3(ggx.normal, outgoing), REAL(1e-6f)),
               signed_light = dot3(ggx.normal, incoming);
    const real light = refracts ? -signed_light : signed_light;
    const Vector sum = along(outgoing, incoming, refracts ? index : REAL(1.0f));
    const real inverse_length = fast_rsqrt(dot3_plus(sum, sum, REAL(1e-20f)));
    const Vector halfway =
        scaled(sum, refracts ? flip_sign(inverse_length, dot3(sum, ggx.normal)) : inverse_length);
    const real met = dot3(halfway, outgoing), left = -dot3(halfway, incoming);
    const real jacobian =
        refracts ? met * left * index * index * inverse_length * inverse_length : REAL(0.25f);
    const real view_length = stretched_length(ggx, anisotropic, outgoing, view),
               light_length = stretched_length(ggx, anisotropic, incoming, light);
    const mask possible = !is_smooth(ggx) && light > 0.0f && (!refracts || (met > 0.0f && left > 0.0f));
    const real pdf = fast_div(2.0f * ggx_density(ggx, anisotropic, halfway) * jacobian, view + view_length);
    const real unshadowed = fast_div(light * (view + view_length), light * view_length + view * light_length);
    const MicrofacetValue value = {possible ? pdf : REAL(0.0f), possible ? unshadowed : REAL(0.0f),
                                   fabs(met)};
    return value;
}

/// With the roughness stretched to 1, a visible normal is the view plus a point of a spherical cap (Dupuy and
/// Benyoub 2023). These two give the cap's depth, and the normal for a point of it.
INLINE real visible_cap_depth(Ggx ggx, Vector stretched_view) {
    return 1.0f + dot3(stretched_view, ggx.normal);
}

INLINE Vector visible_microfacet(Ggx ggx, bool anisotropic, Vector stretched_view, Vector cap_point) {
    const Vector rough =
        normalised(stretched(ggx, anisotropic, along(cap_point, stretched_view, REAL(1.0f))));
    return choose(is_smooth(ggx), ggx.normal, rough);
}
