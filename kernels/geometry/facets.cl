// A primitive's true normal in the world, and how far from it a new ray must start.

/// How far a point lies under the tangent plane of one corner. A corner whose normal is over 45 degrees from
/// the face's is a crease that was smoothed by mistake, and does not count.
INLINE float depth_under_corner(float4 corner, float4 normal, float4 point, float4 face) {
    const float agreement = dot_xyz(normal, face);
    return fabs(agreement) > 0.7f ? dot_xyz(corner - point, normal) * (agreement < 0.0f ? -1.0f : 1.0f)
                                  : 0.0f;
}

/// How far outside the triangle lies the rounded surface that its normals imply (Hanika 2021), in the mesh's
/// units.
INLINE float rounded_height(World world, ShapePoint at, float4 to_b, float4 to_c, float4 face) {
    const float4 point = to_b * at.u + to_c * at.v;
    return (1.0f - at.u - at.v) * depth_under_corner(FLOAT4(0.0f), corner_normal(world, at, 0), point, face) +
           at.u * depth_under_corner(to_b, corner_normal(world, at, 1), point, face) +
           at.v * depth_under_corner(to_c, corner_normal(world, at, 2), point, face);
}

typedef struct {
    float4 face;  // outward
    float reach;  // the size of the coordinates that the hit was worked out from
    float rounded_height;
} Facet;

/// Towards its tip, in the mesh's space.
INLINE float4 curve_tangent(World world, ShapePoint at) {
    const Corners segment = corners_of(world, at);
    const Bend bend = bend_of(world, at.id, segment, moment_of(world.instances, at.instance));
    return unit_or(curve_derivative(segment, bend, at.u), make_float4(0.0f, 1.0f, 0.0f, 0.0f));
}

/// Of a curve or a point, in the mesh's space. It goes by u and v, since a hair is too thin for a position to
/// tell.
INLINE Facet round_facet(World world, ShapePoint at, float4 outgoing) {
    const Corners corners = corners_of(world, at);
    Facet facet = {outgoing, 2.0f * (reach_of(corners.a) + corners.c.x)};
    if (at.shape == SHAPE_POINTS) {
        float level, height, east, north;
        sine_and_cosine(0.5f * at.v, &level, &height);
        sine_and_cosine(at.u - 0.5f, &east, &north);
        facet.face = make_float4(level * east, height, level * north, 0.0f);
        return facet;
    }
    const float4 back = unit_or(transformed(world.instances[at.instance].to_mesh, outgoing, 0.0f), outgoing);
    const float4 tangent = curve_tangent(world, at), across = unit_or(cross_xyz(tangent, back), FLOAT4(0.0f));
    facet.face = unit_or(across * at.v + cross_xyz(across, tangent) * safe_sqrt(1.0001f - at.v * at.v), back);
    return facet;
}

INLINE Facet flat_facet(World world, ShapePoint at, float4 outgoing) {
    const Corners corners = corners_of(world, at);
    const float4 to_b = corners.b - corners.a, to_c = corners.c - corners.a;
    const float4 area = cross_xyz(to_b, to_c);
    // Squaring a tiny triangle's area would underflow.
    const float4 own_face = unit_or(area * fast_div(1.0f, reach_of(area)), outgoing);
    // Only rounding along the normal matters, so level ground keeps its precision however wide it is.
    const float4 extent = make_float4(fabs(to_b.x) + fabs(to_c.x), fabs(to_b.y) + fabs(to_c.y),
                                      fabs(to_b.z) + fabs(to_c.z), 0.0f);
    const Facet facet = {own_face, 2.0f * reach_of(extent * own_face),
                         rounded_height(world, at, to_b, to_c, own_face)};
    return facet;
}

/// Not for a sphere.
INLINE Facet facet_at(World world, ShapePoint at, float4 outgoing) {
    const int instance = at.instance;
    Facet facet =
        HAS_CURVES && is_round(at) ? round_facet(world, at, outgoing) : flat_facet(world, at, outgoing);
    const float4 own_face = facet.face;
    if (HAS_INSTANCES && instance >= 0) {
        facet.face = unit_or(normal_to_world(world, instance, own_face), outgoing);
        const float stretch = dot_xyz(to_world(world, instance, own_face, 0.0f), facet.face);
        facet.reach = facet.reach * stretch + 2.0f * reach_of(to_world(world, instance, FLOAT4(0.0f), 1.0f));
        facet.rounded_height *= stretch;
    }
    return facet;
}
