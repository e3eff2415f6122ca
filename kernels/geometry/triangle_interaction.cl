// A triangle's part of a SurfaceInteraction: its true normal, and the one that it is shaded with.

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
    const float4 bump =
        look_up(world, material, MAP_NORMAL, coordinates_at(world, triangle, u, v)) * 2.0f + -1.0f;
    return unit_or((across * bump.x + above * bump.y) * material->normal_scale + normal * bump.z, normal);
}

typedef struct {
    float4 face;  // outward
    float4 shading;
    float reach;  // the size of the coordinates that the hit was worked out from
} TriangleNormals;

INLINE TriangleNormals triangle_normals(World world, int id, int instance, float u, float v,
                                        float4 outgoing) {
    __global const Triangle* triangle = world.triangles + (id - FIRST_TRIANGLE);
    const float4 to_b = triangle->b - triangle->a, to_c = triangle->c - triangle->a;
    const float4 area = cross_xyz(to_b, to_c);
    TriangleNormals normals;
    // Squaring a tiny triangle's area would underflow.
    normals.face = unit_or(normal_to_world(world, instance, area * fast_div(1.0f, reach_of(area))), outgoing);
    normals.reach =
        reach_of(to_world(world, instance, to_b, 0.0f)) + reach_of(to_world(world, instance, to_c, 0.0f));
    if (HAS_INSTANCES && instance >= 0)
        normals.reach += 2.0f * reach_of(to_world(world, instance, FLOAT4(0.0f), 1.0f));
    normals.shading =
        unit_or(normal_to_world(world, instance, interpolated(world, triangle, 0, u, v)), normals.face);
    if (has_map(world.materials + triangle->material, MAP_NORMAL))
        normals.shading = mapped_normal(world, triangle, instance, u, v, normals.shading);
    return normals;
}

/// A smooth normal may face away from the ray near a silhouette, and is bent just enough to be seen.
INLINE Vector visible_normal(Vector shading, Vector normal, Vector outgoing, real cosine) {
    shading = scaled(shading, flip_sign(REAL(1.0f), dot3(shading, normal)));
    const real shortfall = lesser(0.5f * cosine, REAL(0.02f)) - dot3(shading, outgoing);
    return normalised(along(shading, outgoing, greater(shortfall, REAL(0.0f))));
}

INLINE void describe_triangle(World world, SurfaceInteraction* surface, mask wanted) {
    const Hit hit = surface->hit;
    Float4Lanes face = to_lanes(grey(0.5f), REAL(0.5f)), shading = face;
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const TriangleNormals normals =
            triangle_normals(world, integer_in(hit.id, lane), integer_in(hit.instance, lane),
                             real_in(hit.u, lane), real_in(hit.v, lane), float4_in(surface->outgoing, lane));
        put_float4(&face, lane, normals.face, 0.25f * normals.reach);
        put_float4(&shading, lane, normals.shading, 0.0f);
    }
    const mask here = surface->on_triangle;
    const real facing = dot3(from_lanes(face), surface->outgoing);
    const Vector normal = scaled(from_lanes(face), flip_sign(REAL(1.0f), facing));
    surface->normal = choose(here, normal, surface->normal);
    surface->shading_normal =
        choose(here, visible_normal(from_lanes(shading), normal, surface->outgoing, fabs(facing)),
               surface->shading_normal);
    surface->cosine = here ? fabs(facing) : surface->cosine;
    surface->from_outside = here ? facing >= 0.0f : surface->from_outside;
    surface->clearance =
        here ? clearance(surface->point, hit.distance, face.w.all, INTEGER(0)) : surface->clearance;
}
