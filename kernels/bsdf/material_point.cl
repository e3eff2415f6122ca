// A triangle's material at one point, with its textures applied. It is read one lane at a time.

/// X(name, whether the scene needs it): the rows that read_material() fills.
#define MATERIAL_ROWS(X)                                                                               \
    X(colour, true) /* w: the index */                                                                 \
    X(blend, true)  /* metallic, roughness, specular, transmission */                                  \
    X(specular_colour, HAS_SPECULAR_COLOUR)                                                            \
    X(kind, HAS_MESH_GLASS || HAS_UNLIT)      /* 1 if solid, dispersion, radiance of white if unlit */ \
    X(clearcoat, HAS_CLEARCOAT)               /* weight, roughness */                                  \
    X(sheen, HAS_SHEEN)                       /* w: its roughness */                                   \
    X(film, HAS_IRIDESCENCE)                  /* weight, index, thickness */                           \
    X(translucency, HAS_DIFFUSE_TRANSMISSION) /* w: its weight */

#define AS_FLOAT4(name, needed) float4 name;
typedef struct {
    MATERIAL_ROWS(AS_FLOAT4)
} OneMaterialPoint;

#define AS_REAL4(name, needed) real4 name;
typedef struct {
    MATERIAL_ROWS(AS_REAL4)
    real4 clearcoat_normal;
    real4 tangent;  // the direction in which it is roughest; w: the anisotropy
} MaterialPoint;

INLINE float4 with_w(float4 row, float w) {
    return make_float4(row.x, row.y, row.z, w);
}

INLINE OneMaterialPoint read_material(World world, __global const Triangle* triangle, float u, float v) {
    __global const Material* material = world.materials + triangle->material;
    const float4 coordinates = coordinates_at(world, triangle, u, v);
#define MAP(name) look_up(world, material, MAP_##name, coordinates)
    OneMaterialPoint point = {0};
    point.colour =
        with_w(material->colour * vertex_colour_at(world, triangle, u, v) * MAP(COLOUR), material->index);
    const float4 rough = MAP(ROUGHNESS), metal = material->shares_roughness_map ? rough : MAP(METALLIC);
    point.blend = make_float4(material->metallic * metal.z, material->roughness * rough.y,
                              material->specular * MAP(SPECULAR).w,
                              HAS_MESH_GLASS ? material->transmission * MAP(TRANSMISSION).x : 0.0f);
    if (HAS_SPECULAR_COLOUR) {
        point.specular_colour = material->specular_colour * MAP(SPECULAR_COLOUR);
        point.blend.y += (1.0f - point.blend.y) * (1.0f - MAP(GLOSSINESS).w);
    }
    point.kind = make_float4((float)material->solid, material->dispersion, material->unlit_radiance, 0.0f);
    if (HAS_CLEARCOAT) {
        point.clearcoat = make_float4(material->clearcoat * MAP(CLEARCOAT).x,
                                      material->clearcoat_roughness * MAP(CLEARCOAT_ROUGHNESS).y, 0.0f, 0.0f);
    }
    if (HAS_SHEEN) {
        point.sheen = with_w(material->sheen_colour * MAP(SHEEN_COLOUR),
                             material->sheen_roughness * MAP(SHEEN_ROUGHNESS).w);
    }
    if (HAS_IRIDESCENCE) {
        const float least = material->iridescence_least_thickness;
        const float thickness =
            least + (material->iridescence_thickness - least) * MAP(IRIDESCENCE_THICKNESS).y;
        point.film = make_float4(thickness > 0.0f ? material->iridescence * MAP(IRIDESCENCE).x : 0.0f,
                                 material->iridescence_index, thickness, 0.0f);
    }
    if (HAS_DIFFUSE_TRANSMISSION) {
        point.translucency = with_w(material->diffuse_transmission_colour * MAP(DIFFUSE_TRANSMISSION_COLOUR),
                                    material->diffuse_transmission * MAP(DIFFUSE_TRANSMISSION).w);
    }
#undef MAP
    return point;
}

/// The direction of greatest roughness, and in w the anisotropy.
INLINE float4 read_anisotropy(World world, TrianglePoint at, float4 normal) {
    __global const Material* material = world.materials + at.triangle->material;
    if (material->anisotropy == 0.0f) return FLOAT4(0.0f);
    float4 map = make_float4(1.0f, 0.5f, 1.0f, 0.0f);
    if (has_map(material, MAP_ANISOTROPY))
        map = look_up(world, material, MAP_ANISOTROPY, coordinates_at(world, at.triangle, at.u, at.v));
    const float x = 2.0f * map.x - 1.0f, y = 2.0f * map.y - 1.0f;
    const float cosine = material->anisotropy_cosine, sine = material->anisotropy_sine;
    const TangentFrame frame = tangent_frame(world, at, normal);
    return with_w(frame.across * (cosine * x - sine * y) + frame.above * (sine * x + cosine * y),
                  material->anisotropy * map.z);
}

INLINE real4 from_float4_lanes(Float4Lanes lanes) {
    const real4 rows = {lanes.x.all, lanes.y.all, lanes.z.all, lanes.w.all};
    return rows;
}

INLINE MaterialPoint material_point_at(World world, const SurfaceInteraction* surface, mask wanted) {
    const Float4Lanes idle = to_lanes(grey(0.0f), REAL(0.0f));
#define DECLARE_LANES(name, needed) Float4Lanes name = idle;
    MATERIAL_ROWS(DECLARE_LANES)
    Float4Lanes clearcoat_normal = idle, tangent = idle;
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const TrianglePoint at = triangle_point(world, surface->hit, lane);
        const OneMaterialPoint one = read_material(world, at.triangle, at.u, at.v);
#define PUT_LANE(name, needed) \
    if (needed) put_float4(&name, lane, one.name, one.name.w);
        MATERIAL_ROWS(PUT_LANE)
        if (!HAS_CLEARCOAT && !HAS_ANISOTROPY) continue;
        const float side = integer_in(surface->from_outside, lane) ? 1.0f : -1.0f;
        const float4 smooth = smooth_normal(world, at, float4_in(surface->normal, lane) * side);
        if (HAS_CLEARCOAT)
            put_float4(&clearcoat_normal, lane, clearcoat_shading_normal(world, at, smooth), 0.0f);
        if (HAS_ANISOTROPY) {
            const float4 direction = read_anisotropy(world, at, smooth);
            put_float4(&tangent, lane, direction, direction.w);
        }
    }
#define FROM_LANES(name, needed) from_float4_lanes(name),
    const MaterialPoint point = {MATERIAL_ROWS(FROM_LANES) from_float4_lanes(clearcoat_normal),
                                 from_float4_lanes(tangent)};
    return point;
}
