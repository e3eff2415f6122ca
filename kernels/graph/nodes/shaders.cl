// The shaders that have no microfacets, and the list of a surface's shaders but for hair.

#define Emission_SOCKETS(MODE, IN, OUT) IN(Weight, weight, 1) IN(Colour, colour, 1) IN(Number, strength, 1)
DECLARE_NODE(Emission)
INLINE void run_emission(EmissionNode in, EmissionOutputs* out) {
    (void)out;
    if (in.weight > 0.0f)
        in.closures->emission = in.closures->emission + in.colour * (in.strength * in.weight);
}

#define Transparent_SOCKETS(MODE, IN, OUT) IN(Weight, weight, 1) IN(Colour, colour, 1)
DECLARE_NODE(Transparent)
INLINE void run_transparent(TransparentNode in, TransparentOutputs* out) {
    (void)out;
    in.closures->transparency = in.closures->transparency + lobe_colour(in.colour) * lobe_amount(in.weight);
}

#define Holdout_SOCKETS(MODE, IN, OUT) IN(Weight, weight, 1)
DECLARE_NODE(Holdout)
INLINE void run_holdout(HoldoutNode in, HoldoutOutputs* out) {
    (void)out;
    in.closures->holdout += lobe_amount(in.weight);
}

// clang-format off
#define Diffuse_SOCKETS(MODE, IN, OUT) \
    IN(Weight, weight, 1) IN(Colour, colour, 0.8) IN(Number, roughness, 0) IN(Normal, normal, 0)
// clang-format on
DECLARE_NODE(Diffuse)
INLINE void run_diffuse(DiffuseNode in, DiffuseOutputs* out) {
    (void)out;
    add_diffuse_lobe(in.closures, FLOAT4(in.weight), lobe_colour(in.colour),
                     lobe_normal(in.closures, in.normal), in.roughness);
}

// clang-format off
#define Subsurface_SOCKETS(MODE, IN, OUT) \
    MODE(falloff, SUBSURFACE_RANDOM_WALK, SUBSURFACE_METHODS) \
    IN(Weight, weight, 1) IN(Colour, colour, 0.8) IN(Number, scale, 0.05) \
    IN(Vector, radius, THREE(1, 0.2, 0.1)) IN(Number, ior, 1.4) IN(Number, roughness, 1) IN(Number, anisotropy, 0) \
    IN(Normal, normal, 0)
// clang-format on
DECLARE_NODE(Subsurface)
INLINE void run_subsurface(SubsurfaceNode in, SubsurfaceOutputs* out) {
    (void)out;
    const SubsurfaceInputs beneath = {
        in.falloff,   in.colour, in.radius * in.scale, lobe_normal(in.closures, in.normal),
        in.roughness, in.ior,    in.anisotropy};
    add_subsurface_or_diffuse(in.closures, FLOAT4(in.weight), &beneath);
}

#define Translucent_SOCKETS(MODE, IN, OUT) IN(Weight, weight, 1) IN(Colour, colour, 0.8) IN(Normal, normal, 0)
DECLARE_NODE(Translucent)
INLINE void run_translucent(TranslucentNode in, TranslucentOutputs* out) {
    (void)out;
    Lobe lobe =
        new_lobe(LOBE_TRANSLUCENT, lobe_reflecting_normal(in.closures, lobe_normal(in.closures, in.normal)));
    add_lobe(in.closures, &lobe, lobe_colour(in.colour) * in.weight, FLOAT4(1.0f), 0.0f);
}

#define SHEEN_DISTRIBUTIONS SHEEN_ASHIKHMIN, SHEEN_MICROFIBER
enum { SHEEN_DISTRIBUTIONS };
// clang-format off
#define Sheen_SOCKETS(MODE, IN, OUT) \
    MODE(distribution, SHEEN_MICROFIBER, SHEEN_DISTRIBUTIONS) \
    IN(Weight, weight, 1) IN(Colour, colour, 0.8) IN(Number, roughness, 0.5) IN(Normal, normal, 0)
// clang-format on
DECLARE_NODE(Sheen)
INLINE void run_sheen(SheenNode in, SheenOutputs* out) {
    (void)out;
    const float4 weight = lobe_colour(in.colour) * in.weight, normal = lobe_normal(in.closures, in.normal);
    if (in.distribution == SHEEN_MICROFIBER)
        add_fibres_lobe(in.closures, weight, normal, in.roughness);
    else
        add_velvet_lobe(in.closures, weight, normal, in.roughness);
}

#define TOON_COMPONENTS TOON_DIFFUSE, TOON_GLOSSY
enum { TOON_COMPONENTS };
// clang-format off
#define Toon_SOCKETS(MODE, IN, OUT) \
    MODE(component, TOON_DIFFUSE, TOON_COMPONENTS) \
    IN(Weight, weight, 1) IN(Colour, colour, 0.8) IN(Number, size, 0.5) IN(Number, smooth, 0) \
    IN(Normal, normal, 0)
// clang-format on
DECLARE_NODE(Toon)
INLINE void run_toon(ToonNode in, ToonOutputs* out) {
    (void)out;
    add_toon_lobe(in.closures, in.component == TOON_GLOSSY ? LOBE_GLOSSY_TOON : LOBE_DIFFUSE_TOON,
                  lobe_colour(in.colour) * in.weight, lobe_normal(in.closures, in.normal), in.size,
                  in.smooth);
}

// clang-format off
#define SHADER_NODES(NODE) \
    NODE(emission, Emission) NODE(transparent, Transparent) NODE(holdout, Holdout) NODE(diffuse, Diffuse) \
    NODE(subsurface, Subsurface) NODE(translucent, Translucent) NODE(sheen, Sheen) NODE(toon, Toon) \
    NODE(glossy, Glossy) NODE(metallic, Metallic) NODE(glass, Glass) NODE(refraction, Refraction) \
    NODE(principled, Principled)
// clang-format on
