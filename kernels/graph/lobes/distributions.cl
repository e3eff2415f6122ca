// The distributions of microfacets: GGX and Beckmann's (Walter et al. 2007) with Smith's shadowing (Heitz
// 2014), and Ashikhmin and Shirley's anisotropic Phong (2000).

/// The part of a vector across the lobe's normal, scaled by `x` along its tangent and by `y` across that.
INLINE float4 lobe_scaled_across(const Lobe* lobe, float4 vector, float x, float y) {
    const float4 across = lobe_across(vector, lobe_vector(&lobe->normal));
    if (x == y) return across * y;
    const float4 tangent = lobe_vector(&lobe->shape.microfacets.extra.tangent);
    const float4 lengthways = tangent * dot_xyz(across, tangent);
    return lengthways * x + (across - lengthways) * y;
}

/// Scaled by the alphas. That turns a direction, or back a normal, into its counterpart at a roughness of 1.
INLINE float4 lobe_stretched_across(const Lobe* lobe, float4 vector) {
    return lobe_scaled_across(lobe, vector, lobe->shape.microfacets.alpha_x, lobe->shape.microfacets.alpha_y);
}

/// Twice the area that Beckmann's microfacets with slopes under `slope` show to a stretched direction. The
/// error function is Abramowitz and Stegun's 7.1.26.
OUT_OF_LINE float beckmann_area_under(float slope, float cosine, float sine) {
    const float t = fast_div(1.0f, 1.0f + 0.3275911f * fabs(slope)), bell = decay(slope * slope);
    const float tail =
        bell * t *
        (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
    return cosine * (slope < 0.0f ? tail : 2.0f - tail) + sine * bell * 0.56418958f;
}

/// The steepest slope that faces a stretched direction. Those beyond 4 are too rare to count.
INLINE float beckmann_last_slope(float cosine, float sine) {
    return cosine < 4.0f * sine ? fast_div(cosine, sine) : 4.0f;
}

/// Inverts that area by bisection.
OUT_OF_LINE float beckmann_visible_slope(float cosine, float sine, float u) {
    float low = -4.0f, high = beckmann_last_slope(cosine, sine);
    float low_area = 0.0f, high_area = beckmann_area_under(high, cosine, sine);
    const float wanted = u * high_area;
    for (int halving = 0; halving < 9; ++halving) {
        const float middle = 0.5f * (low + high), area = beckmann_area_under(middle, cosine, sine);
        if (area < wanted) {
            low = middle;
            low_area = area;
        } else {
            high = middle;
            high_area = area;
        }
    }
    return low + (high - low) * saturated(fast_div(wanted - low_area, high_area - low_area + 1e-20f));
}

/// A direction's cosine, times 1 + 2 Lambda.
INLINE float lobe_reach(const Lobe* lobe, float4 direction, float cosine) {
    const float4 aside = lobe_stretched_across(lobe, direction);
    if (!(lobe->kind & LOBE_BECKMANN)) return fast_sqrt(dot_xyz(aside, aside) + cosine * cosine);
    const float sine = safe_sqrt(dot_xyz(aside, aside));
    return beckmann_area_under(beckmann_last_slope(cosine, sine), cosine, sine) - cosine;
}

/// Of GGX's or Beckmann's microfacets with this normal.
INLINE float lobe_density(const Lobe* lobe, float4 facet) {
    const float alpha_x = lobe->shape.microfacets.alpha_x, alpha_y = lobe->shape.microfacets.alpha_y;
    const float4 aside = lobe_scaled_across(lobe, facet, alpha_y, alpha_x);
    const float tilt = dot_xyz(facet, lobe_vector(&lobe->normal)), area = alpha_x * alpha_y;
    const float upright = area * area * tilt * tilt + 1e-24f, sideways = dot_xyz(aside, aside);
    const bool is_beckmann = lobe->kind & LOBE_BECKMANN;
    const float peak = fast_div(area, is_beckmann ? upright : upright + sideways);
    const float density = peak * area * peak * (1.0f / PI);
    if (!is_beckmann) return density;
    return sideways < 16.0f * upright ? density * decay(fast_div(sideways, upright)) : 0.0f;
}

/// With the roughness stretched to 1, a visible GGX normal is the view plus a point of a spherical cap (Dupuy
/// and Benyoub 2023). A lobe that only reflects needs just this share of the cap's lower part, since the rest
/// reflects under the horizon (Eto and Tokuyoshi 2023).
INLINE float lobe_useful_cap(const Lobe* lobe, float view) {
    if (lobe_type(lobe) >= LOBE_GLASS || lobe->kind & LOBE_BECKMANN) return 1.0f;
    const float alpha = lesser(lobe->shape.microfacets.alpha_x, lobe->shape.microfacets.alpha_y);
    const float wide = 1.0f + lobe_sine(view);
    return fast_div((1.0f - alpha * alpha) * wide * wide, wide * wide + alpha * alpha * view * view);
}

/// A Phong exponent, plus 1.
INLINE float phong_order(float alpha) {
    return fast_div(2.0f, alpha * alpha) - 1.0f;
}

/// The pdf of a microfacet's normal. Series take over where a narrow lobe's cosine would round to 1.
OUT_OF_LINE float phong_facet_pdf(const Lobe* lobe, float4 facet) {
    const float x = phong_order(lobe->shape.microfacets.alpha_x),
                y = phong_order(lobe->shape.microfacets.alpha_y);
    const float4 aside = lobe_scaled_across(lobe, facet, 1.0f, 1.0f);
    const float square = lesser(dot_xyz(aside, aside), 0.9999999f);
    const float growth = square < 0.01f ? 1.0f + square * (0.5f + square * (1.0f / 3.0f))
                                        : fast_div(-natural_log(1.0f - square), square);
    const float spread = dot_xyz(aside, lobe_scaled_across(lobe, facet, x - 1.0f, y - 1.0f));
    return fast_sqrt(x * y) * (0.5f / PI) * decay(0.5f * growth * spread);
}

OUT_OF_LINE float4 phong_facet(const Lobe* lobe, float u, float turn) {
    const float x = phong_order(lobe->shape.microfacets.alpha_x),
                y = phong_order(lobe->shape.microfacets.alpha_y);
    const float4 normal = lobe_vector(&lobe->normal);
    const float4 aside =
        lobe_scaled_across(lobe, lobe_around(normal, 0.0f, 1.0f, turn), fast_rsqrt(x), fast_rsqrt(y));
    const float inverse_order = dot_xyz(aside, aside);
    const float exponent = -2.0f * natural_log(1.0f - u) * inverse_order;
    const float square = exponent < 0.01f ? exponent * (1.0f - exponent * (0.5f - exponent * (1.0f / 6.0f)))
                                          : 1.0f - decay(exponent);
    return normal * safe_sqrt(1.0f - square) + aside * safe_sqrt(fast_div(square, inverse_order));
}

/// Draws a microfacet's normal. GGX's and Beckmann's are drawn as they are seen from `outgoing`.
INLINE float4 lobe_facet(const Lobe* lobe, float4 outgoing, float u, float turn) {
    if (lobe->kind & LOBE_PHONG) return phong_facet(lobe, u, turn);
    const float4 normal = lobe_vector(&lobe->normal);
    const float view = dot_xyz(normal, outgoing);
    const float4 stretched_view = unit_or(lobe_stretched_across(lobe, outgoing) + normal * view, normal);
    const float cosine = dot_xyz(stretched_view, normal);
    float4 facet;
    if (lobe->kind & LOBE_BECKMANN) {
        const float4 ahead = lobe_tangent(stretched_view, normal);
        facet = normal - ahead * beckmann_visible_slope(cosine, dot_xyz(stretched_view, ahead), u) -
                cross_xyz(normal, ahead) * beckmann_visible_slope(1.0f, 0.0f, turn + 0.5f);
    } else {
        const float depth = u * (1.0f + cosine * lobe_useful_cap(lobe, view));
        facet = stretched_view + lobe_around(normal, 1.0f - depth, safe_sqrt(depth * (2.0f - depth)), turn);
    }
    return unit_or(lobe_stretched_across(lobe, facet) + normal * dot_xyz(facet, normal), normal);
}
