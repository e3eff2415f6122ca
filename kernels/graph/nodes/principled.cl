// The principled shader. From the top it has a sheen, a coat, and then a mix of metal, glass, and a
// dielectric over a diffuse base. Each layer dims those under it by its albedo from the outgoing direction.

#define PRINCIPLED_DISTRIBUTIONS GLOSSY_GGX, GLOSSY_MULTI_GGX

// clang-format off
#define Principled_SOCKETS(MODE, IN, OUT) \
    MODE(distribution, GLOSSY_MULTI_GGX, PRINCIPLED_DISTRIBUTIONS) \
    MODE(subsurface_method, SUBSURFACE_RANDOM_WALK, SUBSURFACE_METHODS) \
    IN(Weight, weight, 1) IN(Colour, base_colour, 0.8) IN(Number, metallic, 0) \
    IN(Number, roughness, 0.5) IN(Number, ior, 1.5) IN(Number, alpha, 1) IN(Normal, normal, 0) \
    IN(Number, diffuse_roughness, 0) \
    IN(Number, subsurface_weight, 0) IN(Vector, subsurface_radius, THREE(1, 0.2, 0.1)) \
    IN(Number, subsurface_scale, 0.05) IN(Number, subsurface_ior, 1.4) IN(Number, subsurface_anisotropy, 0) \
    IN(Number, specular_ior_level, 0.5) IN(Colour, specular_tint, 1) \
    IN(Number, anisotropic, 0) IN(Number, anisotropic_rotation, 0) IN(Tangent, tangent, 0) \
    IN(Number, transmission_weight, 0) \
    IN(Number, coat_weight, 0) IN(Number, coat_roughness, 0.03) IN(Number, coat_ior, 1.5) \
    IN(Colour, coat_tint, 1) IN(Normal, coat_normal, 0) \
    IN(Number, sheen_weight, 0) IN(Number, sheen_roughness, 0.5) IN(Colour, sheen_tint, 1) \
    IN(Colour, emission_colour, 1) IN(Number, emission_strength, 0) \
    IN(Number, thin_film_thickness, 0) IN(Number, thin_film_ior, 1.33)
// clang-format on
DECLARE_NODE(Principled)

// Its inputs would fill a GPU's registers, so each is read only where it is needed.
#define MODE_ROW(name, usual, words) PRINCIPLED_ROW_##name,
#define INPUT_ROW(Kind, name, usual) PRINCIPLED_ROW_##name,
enum { Principled_SOCKETS(MODE_ROW, INPUT_ROW, NO_OUTPUT) };
#define LATE(name) operand(in.inputs + PRINCIPLED_ROW_##name, in.registers)

/// Beer's law, for a tint that is given at a depth of 1.
INLINE float coat_tint_at(float tint, float depth) {
    return tint > 1e-30f ? fast_exp2(lobe_clamp(fast_log2(tint) * depth, -100.0f, 30.0f)) : 0.0f;
}

/// Returns the share of each colour that is left for the layers under it.
OUT_OF_LINE float4 add_principled_coat(Closures* closures, float4 weight, float amount, float4 normal,
                                       float roughness, float ior, float4 tint) {
    const float index = lobe_clamp(ior, 1.0f, 1e5f);
    const LobeSurface surface = even_lobe_surface(closures, GLOSSY_MULTI_GGX, normal, roughness);
    Lobe lobe = new_dielectric_lobe(LOBE_DIELECTRIC, index, FLOAT4(lobe_head_on(index)));
    const float passage =
        index > 1.0f ? add_lobe_of_microfacets(closures, &lobe, &surface, weight * amount, FLOAT4(1.0f))
                     : 1.0f;
    const float view = dot_xyz(surface.normal, closures->outgoing);
    const float depth = index * fast_rsqrt(index * index - 1.0f + view * view + 1e-12f);
    tint = make_float4(coat_tint_at(tint.x, depth), coat_tint_at(tint.y, depth), coat_tint_at(tint.z, depth),
                       0.0f);
    return lobe_colour(lobe_towards_white(tint, 1.0f - amount)) * saturated(1.0f - amount * (1.0f - passage));
}

INLINE void add_lobe_film(Lobe* lobe, float thickness, float index) {
    if (!(thickness > THINNEST_LOBE_FILM)) return;
    lobe->shape.microfacets.fresnel.dielectric.film_thickness = lesser(thickness, 1e6f);
    lobe->shape.microfacets.fresnel.dielectric.film_index = index;
}

/// The index whose head-on reflectance is twice `level` times that of `ior`.
INLINE float principled_specular_index(float ior, float level) {
    if (level == 0.5f) return ior;
    if (level == 0.0f) return 1.0f;
    const float root = safe_sqrt(lesser(2.0f * level * lobe_head_on(ior), 0.99f)),
                amplitude = ior < 1.0f ? -root : root;
    return fast_div(1.0f + amplitude, 1.0f - amplitude);
}

INLINE void run_principled(PrincipledNode in, PrincipledOutputs* out) {
    (void)out;
    Closures* const closures = in.closures;
    const float4 normal = lobe_normal(closures, LATE(normal)), white = FLOAT4(1.0f);
    const float alpha = saturated(LATE(alpha).x), coat = lobe_amount(in.coat_weight);
    if (alpha < 1.0f)
        closures->transparency = closures->transparency + lobe_amount(in.weight) * (1.0f - alpha);
    float4 weight = FLOAT4(lobe_amount(in.weight) * alpha);

    if (in.sheen_weight > FAINTEST_LOBE) {
        const float4 tint = lobe_colour(LATE(sheen_tint)) * lobe_amount(in.sheen_weight);
        const float4 top = normal + (lobe_normal(closures, LATE(coat_normal)) - normal) * saturated(coat);
        const float albedo =
            add_fibres_lobe(closures, weight * tint, unit_or(top, normal), LATE(sheen_roughness).x);
        weight = weight * lobe_layer_passage(tint * albedo);
    }
    if (coat > FAINTEST_LOBE)
        weight =
            weight * add_principled_coat(closures, weight, coat, lobe_normal(closures, LATE(coat_normal)),
                                         LATE(coat_roughness).x, LATE(coat_ior).x, LATE(coat_tint));
    const float strength = LATE(emission_strength).x;
    if (strength != 0.0f) closures->emission = closures->emission + LATE(emission_colour) * weight * strength;

    const float4 colour = lobe_colour(LATE(base_colour)), albedo = lobe_unit_colour(colour),
                 tint = lobe_colour(LATE(specular_tint));
    const float metallic = saturated(LATE(metallic).x), transmission = saturated(LATE(transmission_weight).x);
    const float ior = lobe_index(LATE(ior).x);
    LobeSurface surface = even_lobe_surface(closures, in.distribution, normal, LATE(roughness).x);
    // Glass comes first, since it alone is never anisotropic.
    if (transmission > FAINTEST_LOBE && metallic < 1.0f) {
        const float4 one_face =
            make_float4(safe_sqrt(albedo.x), safe_sqrt(albedo.y), safe_sqrt(albedo.z), 0.0f);
        Lobe lobe = new_glass_lobe(closures, LOBE_GLASS, ior, tint, one_face);
        const float film_ior = lobe_index(LATE(thin_film_ior).x);
        add_lobe_film(&lobe, in.thin_film_thickness,
                      closures->is_backfacing ? fast_div(film_ior, ior) : film_ior);
        add_lobe_of_microfacets(closures, &lobe, &surface, weight * ((1.0f - metallic) * transmission),
                                white);
    }
    if (in.anisotropic > 0.0f)
        brush_lobe_surface(&surface, principled_stretch(in.anisotropic), LATE(tangent), normal,
                           LATE(anisotropic_rotation).x);
    if (metallic > FAINTEST_LOBE) {
        Lobe lobe = new_metal_lobe(albedo, tint);
        add_lobe_of_microfacets(closures, &lobe, &surface, weight * metallic, white);
    }
    weight = weight * ((1.0f - metallic) * (1.0f - transmission));
    if (mean_xyz(weight) <= 0.0f) return;

    const float level = lobe_amount(LATE(specular_ior_level).x),
                index = principled_specular_index(ior, level);
    if (index != 1.0f || in.thin_film_thickness > THINNEST_LOBE_FILM) {
        Lobe lobe = new_dielectric_lobe(LOBE_DIELECTRIC, index, tint * (2.0f * level * lobe_head_on(ior)));
        add_lobe_film(&lobe, in.thin_film_thickness, lobe_index(LATE(thin_film_ior).x));
        weight = weight * add_lobe_of_microfacets(closures, &lobe, &surface, weight, white);
    }
    const float subsurface = saturated(LATE(subsurface_weight).x);
    if (subsurface > 0.0f) {
        const float roughness = LATE(roughness).x;
        const SubsurfaceInputs beneath = {
            in.subsurface_method,
            albedo,
            LATE(subsurface_radius) * LATE(subsurface_scale).x,
            normal,
            roughness * roughness,
            in.subsurface_method == SUBSURFACE_RANDOM_WALK_SKIN ? LATE(subsurface_ior).x : index,
            LATE(subsurface_anisotropy).x};
        add_subsurface_or_diffuse(closures, weight * subsurface, &beneath);
    }
    add_diffuse_lobe(closures, weight * (1.0f - subsurface), colour, normal, LATE(diffuse_roughness).x);
}
