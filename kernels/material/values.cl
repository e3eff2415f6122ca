// A Material record's parameters at one point, with their textures applied. They are read one lane at a time.

/// KIND(name, whether the scene needs it, its value). Three numbers are a VECTOR, and MAP looks a texture up.
// clang-format off
#define MATERIAL_VALUES(VECTOR, NUMBER) \
    VECTOR(colour, true, material->colour * vertex_colour_at(world, at) * MAP(COLOUR)) \
    NUMBER(index, true, material->index) \
    NUMBER(metallic, true, material->metallic * (material->shares_roughness_map ? rough : MAP(METALLIC)).z) \
    NUMBER(roughness, true, with_glossiness(material->roughness * rough.y, HAS_SPECULAR_COLOUR ? MAP(GLOSSINESS).w : 1.0f)) \
    NUMBER(specular, true, material->specular * MAP(SPECULAR).w) \
    VECTOR(specular_colour, HAS_SPECULAR_COLOUR, material->specular_colour * MAP(SPECULAR_COLOUR)) \
    NUMBER(transmission, HAS_LAYERED_GLASS || HAS_CLASSIC_RECORDS, material->transmission * MAP(TRANSMISSION).x) \
    NUMBER(solid, HAS_LAYERED_GLASS, (float)material->solid) \
    NUMBER(dispersion, HAS_DISPERSION, material->dispersion) \
    NUMBER(unlit_radiance, HAS_UNLIT, material->unlit_radiance) \
    NUMBER(subsurface, HAS_SUBSURFACE, material->subsurface) \
    NUMBER(kind, HAS_CLASSIC_RECORDS, (float)material->kind) \
    NUMBER(clearcoat, HAS_CLEARCOAT, material->clearcoat * MAP(CLEARCOAT).x) \
    NUMBER(clearcoat_roughness, HAS_CLEARCOAT, material->clearcoat_roughness * MAP(CLEARCOAT_ROUGHNESS).y) \
    VECTOR(sheen_colour, HAS_SHEEN, material->sheen_colour * MAP(SHEEN_COLOUR)) \
    NUMBER(sheen_roughness, HAS_SHEEN, material->sheen_roughness * MAP(SHEEN_ROUGHNESS).w) \
    NUMBER(iridescence, HAS_IRIDESCENCE, thickness > 0.0f ? material->iridescence * MAP(IRIDESCENCE).x : 0.0f) \
    NUMBER(iridescence_index, HAS_IRIDESCENCE, material->iridescence_index) \
    NUMBER(iridescence_thickness, HAS_IRIDESCENCE, thickness) \
    NUMBER(diffuse_transmission, HAS_DIFFUSE_TRANSMISSION, material->diffuse_transmission * MAP(DIFFUSE_TRANSMISSION).w) \
    VECTOR(diffuse_transmission_colour, HAS_DIFFUSE_TRANSMISSION, material->diffuse_transmission_colour * MAP(DIFFUSE_TRANSMISSION_COLOUR)) \
    VECTOR(clearcoat_normal, HAS_CLEARCOAT, clearcoat_shading_normal(world, at, smooth)) \
    VECTOR(tangent, HAS_ANISOTROPY, stretch) /* the direction in which it is roughest */ \
    NUMBER(anisotropy, HAS_ANISOTROPY, stretch.w)
// clang-format on

#define VECTOR_MEMBER(name, needed, value) Vector name;
#define NUMBER_MEMBER(name, needed, value) real name;
typedef struct {
    MATERIAL_VALUES(VECTOR_MEMBER, NUMBER_MEMBER)
} MaterialValues;

INLINE float with_glossiness(float roughness, float glossiness) {
    return HAS_SPECULAR_COLOUR ? roughness + (1.0f - roughness) * (1.0f - glossiness) : roughness;
}

/// The direction of greatest roughness, and in w the anisotropy.
INLINE float4 read_anisotropy(World world, ShapePoint at, float4 normal) {
    __global const Material* material = at.material;
    if (material->anisotropy == 0.0f) return FLOAT4(0.0f);
    float4 map = make_float4(1.0f, 0.5f, 1.0f, 0.0f);
    if (has_map(material, MAP_ANISOTROPY))
        map = look_up(world, material, MAP_ANISOTROPY, coordinates_at(world, at));
    const float x = 2.0f * map.x - 1.0f, y = 2.0f * map.y - 1.0f;
    const float cosine = material->anisotropy_cosine, sine = material->anisotropy_sine;
    const TangentFrame frame = tangent_frame(world, at, normal);
    const float4 tangent = frame.across * (cosine * x - sine * y) + frame.above * (sine * x + cosine * y);
    return make_float4(tangent.x, tangent.y, tangent.z, material->anisotropy * map.z);
}

#define MAP(name) look_up(world, material, MAP_##name, coordinates)
#define VECTOR_LANES(name, needed, value) Float4Lanes name = to_lanes(grey(0.0f), REAL(0.0f));
#define NUMBER_LANES(name, needed, value) RealLanes name = {REAL(0.0f)};
#define PUT_VECTOR(name, needed, value) \
    if (needed) put_vector(&name, lane, value);
#define PUT_NUMBER(name, needed, value) \
    if (needed) name.lane[lane] = value;
#define ALL_VECTORS(name, needed, value) from_lanes(name),
#define ALL_NUMBERS(name, needed, value) name.all,

INLINE MaterialValues material_values_at(World world, const ShadingPoint* point, mask wanted) {
    MATERIAL_VALUES(VECTOR_LANES, NUMBER_LANES)
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const ShapePoint at = point_of_hit(world, point->hit, lane);
        __global const Material* material = at.material;
        const float4 coordinates = coordinates_at(world, at), rough = MAP(ROUGHNESS);
        const float least = material->iridescence_least_thickness;
        const float thickness =
            HAS_IRIDESCENCE ? least + (material->iridescence_thickness - least) * MAP(IRIDESCENCE_THICKNESS).y
                            : 0.0f;
        const float4 face =
            float4_in(point->normal, lane) * (integer_in(point->from_outside, lane) ? 1.0f : -1.0f);
        const float4 smooth = HAS_CLEARCOAT || HAS_ANISOTROPY ? smooth_normal(world, at, face) : face;
        const float4 stretch = HAS_ANISOTROPY ? read_anisotropy(world, at, smooth) : FLOAT4(0.0f);
        MATERIAL_VALUES(PUT_VECTOR, PUT_NUMBER)
    }
    const MaterialValues values = {MATERIAL_VALUES(ALL_VECTORS, ALL_NUMBERS)};
    return values;
}

INLINE bool glows_towards(ShapePoint at, bool from_front) {
    return !HAS_CULLING || from_front || !(flags_at(at) & SURFACE_SINGLE_SIDED);
}

INLINE float4 emission_at(World world, ShapePoint at, bool from_front) {
    if (!glows_towards(at, from_front)) return FLOAT4(0.0f);
    __global const Material* material = at.material;
    const float4 coordinates = coordinates_at(world, at);
    return material->emission * MAP(EMISSION);
}
#undef MAP
