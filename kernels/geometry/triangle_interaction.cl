// What a ray finds where it meets a triangle: its normals, and its material with the textures applied.

typedef struct {
    mask present;
    Vector normal;  // for shading, on the side that the ray came from
    Vector back;    // along the ray
    Vector colour;
    Vector emission;
    real light_density;  // of light samples, per unit of area
    real metallic, roughness, specular, transmission;
    real index;
    mask refracts;  // it bounds a solid, and is not a thin sheet
    mask from_inside;
} Facet;

typedef struct {
    Float4Lanes face;     // outward; w: the size of the coordinates that the hit was worked out from
    Float4Lanes shading;  // w: the index
    Float4Lanes colour, emission, blend;
} FacetLanes;

INLINE float4 to_world(World world, int instance, float4 a, float w) {
    return HAS_INSTANCES && instance >= 0 ? transformed(world.instances[instance].to_world, a, w) : a;
}

INLINE float4 normal_to_world(World world, int instance, float4 normal) {
    if (!HAS_INSTANCES || instance < 0) return normal;
    __global const float4* inverse = world.instances[instance].to_mesh;
    return inverse[0] * normal.x + inverse[1] * normal.y + inverse[2] * normal.z;
}

INLINE float reach_of(float4 point) {
    return fabs(point.x) + fabs(point.y) + fabs(point.z);
}

/// Applies the normal map, in the mesh's own tangents or else in those of the map's coordinates.
INLINE float4 mapped_normal(World world, __global const Triangle* triangle, int instance, float u, float v,
                         float4 normal) {
    __global const Material* material = world.materials + triangle->material;
    __global const Texture* map = material->maps + MAP_NORMAL;
    const float4 first_tangent = vertex_row(world, triangle, 0, 2);
    float4 across = interpolated(world, triangle, 2, u, v), above;
    if (dot_xyz(first_tangent, first_tangent) > 0.0f) {
        above = cross_xyz(interpolated(world, triangle, 0, u, v), across) *
                (dot_xyz(first_tangent, first_tangent) > 2.0f ? -1.0f : 1.0f);
    } else {
        const float4 start = texture_place(map, vertex_row(world, triangle, 0, 1));
        const float4 to_b = texture_place(map, vertex_row(world, triangle, 1, 1)) - start;
        const float4 to_c = texture_place(map, vertex_row(world, triangle, 2, 1)) - start;
        const float side = to_b.x * to_c.y < to_c.x * to_b.y ? -1.0f : 1.0f;
        across = ((triangle->b - triangle->a) * to_c.y - (triangle->c - triangle->a) * to_b.y) * side;
        above = ((triangle->b - triangle->a) * to_c.x - (triangle->c - triangle->a) * to_b.x) * side;
    }
    across = to_world(world, instance, across, 0.0f);
    across = unit_or(across - normal * dot_xyz(across, normal), FLOAT4(0.0f));
    const float4 square = cross_xyz(normal, across);
    above = dot_xyz(square, to_world(world, instance, above, 0.0f)) < 0.0f ? square * -1.0f : square;
    const float4 bump = look_up(world, material, MAP_NORMAL, coordinates_at(world, triangle, u, v)) * 2.0f + -1.0f;
    return unit_or((across * bump.x + above * bump.y) * material->normal_scale + normal * bump.z, normal);
}

INLINE void read_facet(World world, FacetLanes* facets, int lane, int id, int instance, float u, float v,
                       float4 incoming) {
    __global const Triangle* triangle = world.triangles + (id - FIRST_TRIANGLE);
    const float4 a = triangle->a, to_b = triangle->b - a, to_c = triangle->c - a;
    const float4 area = cross_xyz(to_b, to_c);
    // Squaring a tiny triangle's area would underflow.
    const float size = reach_of(area);
    const float4 face = unit_or(normal_to_world(world, instance, area * fast_div(1.0f, size)), incoming * -1.0f);
    float reach =
        reach_of(to_world(world, instance, to_b, 0.0f)) + reach_of(to_world(world, instance, to_c, 0.0f));
    if (HAS_INSTANCES && instance >= 0) reach += 2.0f * reach_of(to_world(world, instance, FLOAT4(0.0f), 1.0f));
    put_float4(&facets->face, lane, face, 0.25f * reach);

    __global const Material* material = world.materials + triangle->material;
    float4 shading = unit_or(normal_to_world(world, instance, interpolated(world, triangle, 0, u, v)), face);
    if (has_map(material, MAP_NORMAL)) shading = mapped_normal(world, triangle, instance, u, v, shading);
    put_float4(&facets->shading, lane, shading, material->index);

    const float4 coordinates = coordinates_at(world, triangle, u, v);
    const float4 colour = material->colour * vertex_colour_at(world, triangle, u, v) *
                       look_up(world, material, MAP_COLOUR, coordinates);
    put_float4(&facets->colour, lane, colour, 0.0f);
    put_float4(&facets->emission, lane, emission_at(world, triangle, u, v),
            fast_div(2.0f * a.w, fabs(dot_xyz(area, face))));
    const float4 blend = material->blend * make_float4(look_up(world, material, MAP_METALLIC, coordinates).z,
                                               look_up(world, material, MAP_ROUGHNESS, coordinates).y,
                                               look_up(world, material, MAP_SPECULAR, coordinates).w,
                                               look_up(world, material, MAP_TRANSMISSION, coordinates).x);
    put_float4(&facets->blend, lane, blend, blend.w);
}

/// Also corrects `surface`, which was worked out as if every lane had met a sphere.
INLINE Facet facet_at(World world, Ray ray, Hit hit, mask wanted, Surface* surface) {
    Facet facet = {0};
    facet.present = HAS_TRIANGLES ? wanted && hit.id >= FIRST_TRIANGLE : INTEGER(0);
    if (!ANY(facet.present)) return facet;

    const Float4Lanes harmless = to_lanes(grey(0.5f), REAL(0.5f));
    FacetLanes lanes = {harmless, harmless, harmless, harmless, harmless};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(facet.present, lane)) continue;
        read_facet(world, &lanes, lane, integer_in(hit.id, lane), integer_in(hit.instance, lane),
                   real_in(hit.u, lane), real_in(hit.v, lane), float4_in(ray.direction, lane));
    }
    facet.back = scaled(ray.direction, REAL(-1.0f));
    const real facing = dot3(from_lanes(lanes.face), facet.back);
    surface->normal = choose(facet.present, scaled(from_lanes(lanes.face), flip_sign(REAL(1.0f), facing)),
                             surface->normal);
    surface->cosine = facet.present ? fabs(facing) : surface->cosine;
    surface->clearance = facet.present ? clearance(surface->point, hit.distance, lanes.face.w.all, INTEGER(0))
                                       : surface->clearance;
    surface->kind = facet.present ? INTEGER(KIND_MESH) : surface->kind;
    surface->detail.y = facet.present ? REAL(0.0f) : surface->detail.y;

    // A smooth normal may face away from the ray near a silhouette, and is bent just enough to be seen.
    Vector normal = from_lanes(lanes.shading);
    normal = scaled(normal, flip_sign(REAL(1.0f), dot3(normal, surface->normal)));
    const real shortfall = lesser(0.5f * surface->cosine, REAL(0.02f)) - dot3(normal, facet.back);
    facet.normal = normalised(along(normal, facet.back, greater(shortfall, REAL(0.0f))));
    facet.colour = from_lanes(lanes.colour);
    facet.emission = from_lanes(lanes.emission);
    facet.light_density = lanes.emission.w.all;
    facet.metallic = lanes.blend.x.all;
    facet.roughness = lanes.blend.y.all;
    facet.specular = lanes.blend.z.all;
    facet.transmission = HAS_MESH_GLASS ? lanes.blend.w.all : REAL(0.0f);
    facet.index = fabs(lanes.shading.w.all);
    facet.refracts = facet.transmission > 0.0f && lanes.shading.w.all > 0.0f;
    facet.from_inside = facet.refracts && facing < 0.0f;
    return facet;
}
