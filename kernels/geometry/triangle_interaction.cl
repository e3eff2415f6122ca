// A triangle's part of a SurfaceInteraction: its true normal, and the one that it is shaded with.

/// How far a point lies under the tangent plane of one corner. A corner whose normal is over 45 degrees from
/// the face's is a crease that was smoothed by mistake, and does not count.
INLINE float depth_under_corner(float4 corner, float4 normal, float4 point, float4 face) {
    const float agreement = dot_xyz(normal, face);
    return fabs(agreement) > 0.7f ? dot_xyz(corner - point, normal) * (agreement < 0.0f ? -1.0f : 1.0f)
                                  : 0.0f;
}

/// How far outside the triangle lies the rounded surface that its normals imply (Hanika 2021), in the mesh's
/// units.
INLINE float rounded_height(World world, TrianglePoint at, float4 face) {
    __global const Triangle* triangle = at.triangle;
    const float4 to_b = triangle->b - triangle->a, to_c = triangle->c - triangle->a;
    const float4 point = to_b * at.u + to_c * at.v;
    return (1.0f - at.u - at.v) *
               depth_under_corner(FLOAT4(0.0f), vertex_row(world, triangle, 0, 0), point, face) +
           at.u * depth_under_corner(to_b, vertex_row(world, triangle, 1, 0), point, face) +
           at.v * depth_under_corner(to_c, vertex_row(world, triangle, 2, 0), point, face);
}

typedef struct {
    float4 face;  // outward
    float4 shading;
    float reach;  // the size of the coordinates that the hit was worked out from
    float rounded_height;
} TriangleNormals;

INLINE TriangleNormals triangle_normals(World world, TrianglePoint at, float4 outgoing) {
    const int instance = at.instance;
    const float4 to_b = at.triangle->b - at.triangle->a, to_c = at.triangle->c - at.triangle->a;
    const float4 area = cross_xyz(to_b, to_c);
    // Squaring a tiny triangle's area would underflow.
    const float4 own_face = unit_or(area * fast_div(1.0f, reach_of(area)), outgoing);
    TriangleNormals normals = {
        own_face, own_face,
        reach_of(to_world(world, instance, to_b, 0.0f)) + reach_of(to_world(world, instance, to_c, 0.0f)),
        rounded_height(world, at, own_face)};
    if (HAS_INSTANCES && instance >= 0) {
        normals.face = unit_or(normal_to_world(world, instance, own_face), outgoing);
        normals.reach += 2.0f * reach_of(to_world(world, instance, FLOAT4(0.0f), 1.0f));
        normals.rounded_height *= dot_xyz(to_world(world, instance, own_face, 0.0f), normals.face);
    }
    normals.shading = mapped_normal(world, at, smooth_normal(world, at, normals.face));
    return normals;
}

INLINE Vector facing_same_way(Vector vector, Vector other) {
    return scaled(vector, flip_sign(REAL(1.0f), dot3(vector, other)));
}

/// A shading normal, bent if it must be so that a mirror's reflection stays above the true surface.
INLINE Vector reflecting_normal(const SurfaceInteraction* surface, Vector normal) {
    const Vector reflection = negated(mirrored_in(surface->outgoing, normal));
    const real shortfall = lesser(0.9f * surface->cosine, REAL(0.02f)) - dot3(reflection, surface->normal);
    if (!ANY(shortfall > 0.0f)) return normal;
    const Vector raised = normalised(along(reflection, surface->normal, shortfall + 1e-6f));
    return choose(shortfall > 0.0f, normalised(along(raised, surface->outgoing, REAL(1.0f))), normal);
}

INLINE void describe_triangle(World world, SurfaceInteraction* surface, mask wanted) {
    Float4Lanes face = to_lanes(grey(0.5f), REAL(0.5f)), shading = face;
    RealLanes permeable = {REAL(0.0f)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const TrianglePoint at = triangle_point(world, surface->hit, lane);
        const TriangleNormals normals = triangle_normals(world, at, float4_in(surface->outgoing, lane));
        put_float4(&face, lane, normals.face, 0.25f * normals.reach);
        put_float4(&shading, lane, normals.shading, normals.rounded_height);
        __global const Material* material = world.materials + at.triangle->material;
        if (HAS_FAR_SIDE) permeable.lane[lane] = material->transmission + material->diffuse_transmission;
    }
    const mask here = surface->on_triangle;
    const real facing = dot3(from_lanes(face), surface->outgoing);
    const Vector normal = scaled(from_lanes(face), flip_sign(REAL(1.0f), facing));
    surface->normal = choose(here, normal, surface->normal);
    surface->shading_normal =
        choose(here, facing_same_way(from_lanes(shading), normal), surface->shading_normal);
    surface->cosine = here ? fabs(facing) : surface->cosine;
    surface->from_outside = here ? facing >= 0.0f : surface->from_outside;
    surface->clearance =
        here ? clearance(surface->point, surface->hit.distance, face.w.all, INTEGER(0)) : surface->clearance;
    surface->rounded_height = here ? flip_sign(shading.w.all, facing) : REAL(0.0f);
    surface->is_permeable = permeable.all > 0.0f;
    if (HAS_FAR_SIDE && ANY(surface->is_permeable)) {
        surface->shading_normal =
            choose(surface->is_permeable, reflecting_normal(surface, surface->shading_normal),
                   surface->shading_normal);
    }
}
