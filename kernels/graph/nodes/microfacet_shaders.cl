// The shaders that are one lobe of microfacets, and what the principled one shares with them.

// A node that has fewer distributions lists the first of these.
#define GLOSSY_DISTRIBUTIONS GLOSSY_GGX, GLOSSY_MULTI_GGX, GLOSSY_BECKMANN, GLOSSY_ASHIKHMIN_SHIRLEY
enum { GLOSSY_DISTRIBUTIONS };
#define SMITH_DISTRIBUTIONS GLOSSY_GGX, GLOSSY_MULTI_GGX, GLOSSY_BECKMANN

INLINE LobeSurface even_lobe_surface(const Closures* closures, int distribution, float4 normal,
                                     float roughness) {
    const float alpha = saturated(roughness) * saturated(roughness);
    const LobeSurface surface = {distribution == GLOSSY_BECKMANN            ? LOBE_BECKMANN
                                 : distribution == GLOSSY_ASHIKHMIN_SHIRLEY ? LOBE_PHONG
                                                                            : 0,
                                 distribution == GLOSSY_MULTI_GGX,
                                 lobe_reflecting_normal(closures, normal),
                                 FLOAT4(0.0f),
                                 alpha,
                                 alpha};
    return surface;
}

/// Makes it rougher by `stretch` along the tangent, once that is turned about the axis, and smoother across.
INLINE_ON_GPU void brush_lobe_surface(LobeSurface* surface, float stretch, float4 tangent, float4 axis,
                                      float turns) {
    float sine, cosine;
    sine_and_cosine(lobe_clamp(turns - floor(turns + 0.5f), -0.5f, 0.5f), &sine, &cosine);
    surface->tangent =
        tangent + lobe_across(tangent, axis) * (cosine - 1.0f) + cross_xyz(axis, tangent) * sine;
    surface->alpha_x *= stretch;
    surface->alpha_y = fast_div(surface->alpha_y, stretch);
}

/// Burley's (2012).
INLINE float principled_stretch(float anisotropy) {
    return fast_rsqrt(1.0f - 0.9f * saturated(anisotropy));
}

INLINE Lobe new_metal_lobe(float4 head_on, float4 edge_tint) {
    Lobe lobe = {LOBE_METAL};
    head_on = lobe_unit_colour(head_on);
    lobe.shape.microfacets.fresnel.metal.head_on = lobe_triple(head_on);
    lobe.shape.microfacets.fresnel.metal.dip = lobe_triple(
        lobe_metal_dip(lobe_schlick_at_82(head_on) * (FLOAT4(1.0f) - lobe_unit_colour(edge_tint))));
    return lobe;
}

INLINE float lobe_index(float ior) {
    return lobe_clamp(ior, 1e-5f, 1e5f);
}

INLINE Lobe new_dielectric_lobe(int type, float index, float4 head_on) {
    Lobe lobe = {type};
    lobe.shape.microfacets.fresnel.dielectric.head_on = lobe_triple(lobe_unit_colour(head_on));
    lobe.shape.microfacets.fresnel.dielectric.index = index;
    return lobe;
}

INLINE Lobe new_glass_lobe(const Closures* closures, int type, float ior, float4 reflection_tint,
                           float4 tint) {
    Lobe lobe = new_dielectric_lobe(type, closures->is_backfacing ? fast_div(1.0f, ior) : ior,
                                    reflection_tint * lobe_head_on(ior));
    lobe.shape.microfacets.extra.tint = lobe_triple(tint);
    return lobe;
}

// clang-format off
#define Glossy_SOCKETS(MODE, IN, OUT) \
    MODE(distribution, GLOSSY_MULTI_GGX, GLOSSY_DISTRIBUTIONS) \
    IN(Weight, weight, 1) IN(Colour, colour, 0.8) IN(Number, roughness, 0.5) \
    IN(Number, anisotropy, 0) IN(Number, rotation, 0) IN(Normal, normal, 0) IN(Tangent, tangent, 0)
// clang-format on
DECLARE_NODE(Glossy)
INLINE void run_glossy(GlossyNode in, GlossyOutputs* out) {
    (void)out;
    LobeSurface surface =
        even_lobe_surface(in.closures, in.distribution, lobe_normal(in.closures, in.normal), in.roughness);
    if (fabs(in.anisotropy) > 1e-4f) {
        const float squeeze = 1.0f - lesser(fabs(in.anisotropy), 0.99f);
        brush_lobe_surface(&surface, in.anisotropy < 0.0f ? fast_div(1.0f, squeeze) : squeeze, in.tangent,
                           surface.normal, in.rotation);
    }
    Lobe lobe = new_metal_lobe(FLOAT4(1.0f), FLOAT4(1.0f));
    add_lobe_of_microfacets(in.closures, &lobe, &surface, FLOAT4(in.weight), lobe_colour(in.colour));
}

#define METALLIC_FRESNEL_TYPES METALLIC_PHYSICAL_CONDUCTOR, METALLIC_F82
enum { METALLIC_FRESNEL_TYPES };
// clang-format off
#define Metallic_SOCKETS(MODE, IN, OUT) \
    MODE(distribution, GLOSSY_MULTI_GGX, SMITH_DISTRIBUTIONS) \
    MODE(fresnel_type, METALLIC_F82, METALLIC_FRESNEL_TYPES) \
    IN(Weight, weight, 1) \
    IN(Colour, base_colour, THREE(0.617, 0.577, 0.54)) IN(Colour, edge_tint, THREE(0.695, 0.726, 0.77)) \
    IN(Vector, ior, THREE(2.757, 2.513, 2.231)) IN(Vector, extinction, THREE(3.867, 3.404, 3.009)) \
    IN(Number, roughness, 0.5) IN(Number, anisotropy, 0) IN(Number, rotation, 0) \
    IN(Normal, normal, 0) IN(Tangent, tangent, 0)
// clang-format on
DECLARE_NODE(Metallic)
INLINE void run_metallic(MetallicNode in, MetallicOutputs* out) {
    (void)out;
    const float4 normal = lobe_normal(in.closures, in.normal);
    LobeSurface surface = even_lobe_surface(in.closures, in.distribution, normal, in.roughness);
    if (in.anisotropy > 0.0f)
        brush_lobe_surface(&surface, principled_stretch(in.anisotropy), in.tangent, normal, in.rotation);
    Lobe lobe = {LOBE_CONDUCTOR};
    if (in.fresnel_type == METALLIC_F82) {
        lobe = new_metal_lobe(in.base_colour, in.edge_tint);
    } else {
        lobe.shape.microfacets.fresnel.conductor.index = lobe_triple(lobe_colour(in.ior));
        lobe.shape.microfacets.fresnel.conductor.extinction = lobe_triple(lobe_colour(in.extinction));
    }
    add_lobe_of_microfacets(in.closures, &lobe, &surface, FLOAT4(in.weight), FLOAT4(1.0f));
}

OUT_OF_LINE void add_glass_lobe(Closures* closures, int type, int distribution, float weight, float4 colour,
                                float4 normal, float roughness, float ior) {
    const LobeSurface surface =
        even_lobe_surface(closures, distribution, lobe_normal(closures, normal), roughness);
    Lobe lobe = new_glass_lobe(closures, type, lobe_index(ior), FLOAT4(1.0f), FLOAT4(1.0f));
    add_lobe_of_microfacets(closures, &lobe, &surface, FLOAT4(weight), lobe_colour(colour));
}

// clang-format off
#define Glass_SOCKETS(MODE, IN, OUT) \
    MODE(distribution, GLOSSY_MULTI_GGX, SMITH_DISTRIBUTIONS) \
    IN(Weight, weight, 1) IN(Colour, colour, 1) IN(Number, roughness, 0) IN(Number, ior, 1.5) \
    IN(Normal, normal, 0)
// clang-format on
DECLARE_NODE(Glass)
INLINE void run_glass(GlassNode in, GlassOutputs* out) {
    (void)out;
    add_glass_lobe(in.closures, LOBE_GLASS, in.distribution, in.weight, in.colour, in.normal, in.roughness,
                   in.ior);
}

#define REFRACTION_DISTRIBUTIONS REFRACTION_BECKMANN, REFRACTION_GGX
enum { REFRACTION_DISTRIBUTIONS };
// clang-format off
#define Refraction_SOCKETS(MODE, IN, OUT) \
    MODE(distribution, REFRACTION_BECKMANN, REFRACTION_DISTRIBUTIONS) \
    IN(Weight, weight, 1) IN(Colour, colour, 1) IN(Number, roughness, 0) IN(Number, ior, 1.45) \
    IN(Normal, normal, 0)
// clang-format on
DECLARE_NODE(Refraction)
INLINE void run_refraction(RefractionNode in, RefractionOutputs* out) {
    (void)out;
    add_glass_lobe(in.closures, LOBE_REFRACTION,
                   in.distribution == REFRACTION_GGX ? GLOSSY_GGX : GLOSSY_BECKMANN, in.weight, in.colour,
                   in.normal, in.roughness, in.ior);
}
