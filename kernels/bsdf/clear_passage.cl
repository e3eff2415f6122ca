// What a shadow ray needs to know of smooth glass, for one lane. It is found by the code that paths use, so
// the two agree.

typedef struct {
    float4 transmittance;  // of the delta lobe; zero if it is rough, or totally reflects
    float reflectance;
    float index;  // beyond the surface, over that on the ray's side; 1 for a thin sheet
} ClearPassage;

INLINE real4 in_every_lane(float4 row) {
    const real4 rows = {REAL(row.x), REAL(row.y), REAL(row.z), REAL(row.w)};
    return rows;
}

/// Normal maps and dispersion are left out.
INLINE ClearPassage clear_passage(World world, __global const Triangle* triangle, float u, float v,
                                  float cosine, bool from_outside, float outer_index) {
    OneMaterialPoint one = read_material(world, triangle, u, v);
    one.kind.y = 0.0f;
    const float4 up = make_float4(0.0f, 0.0f, 1.0f, 0.0f);
    const float anisotropy = HAS_ANISOTROPY ? world.materials[triangle->material].anisotropy : 0.0f;
#define IN_EVERY_LANE(name, needed) in_every_lane(one.name),
    const MaterialPoint point = {MATERIAL_ROWS(IN_EVERY_LANE) in_every_lane(up),
                                 in_every_lane(make_float4(1.0f, 0.0f, 0.0f, anisotropy))};
    SurfaceInteraction surface = {0};
    surface.normal = surface.shading_normal = splat(up);
    surface.cosine = REAL(cosine);
    surface.outgoing = triple(safe_sqrt(1.0f - surface.cosine * surface.cosine), REAL(0.0f), surface.cosine);
    surface.from_outside = REAL(from_outside ? 1.0f : 0.0f) > 0.0f;
    surface.is_permeable = !INTEGER(0);
    BsdfContext context = {0};
    context.outer_index = REAL(outer_index);

    GltfBsdf bsdf = {0};
    bsdf.ggx = base_microfacets(&point, &surface, context);
    add_microfacet_surface(&bsdf, &point, surface.from_outside, context);
    add_outer_layers(world.albedos, &bsdf, &point, &surface, context);
    const Split split = split_at(&bsdf, surface.cosine, true);
    const ClearPassage passage = {
        float4_in(scaled(split.transmitted, is_smooth(bsdf.ggx) ? bsdf.passage : REAL(0.0f)), 0),
        real_in(average(split.reflected), 0),
        real_in(bsdf.glass.refracts ? bsdf.glass.index : REAL(1.0f), 0)};
    return passage;
}
