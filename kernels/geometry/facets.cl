// A triangle's true normal in the world, and how far from it a new ray must start.

/// How far a point lies under the tangent plane of one corner. A corner whose normal is over 45 degrees from
/// the face's is a crease that was smoothed by mistake, and does not count.
INLINE float depth_under_corner(float4 corner, float4 normal, float4 point, float4 face) {
    const float agreement = dot_xyz(normal, face);
    return fabs(agreement) > 0.7f ? dot_xyz(corner - point, normal) * (agreement < 0.0f ? -1.0f : 1.0f)
                                  : 0.0f;
}

/// How far outside the triangle lies the rounded surface that its normals imply (Hanika 2021), in the mesh's
/// units.
INLINE float rounded_height(World world, ShapePoint at, float4 face) {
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
    float reach;  // the size of the coordinates that the hit was worked out from
    float rounded_height;
} Facet;

INLINE Facet facet_at(World world, ShapePoint at, float4 outgoing) {
    const int instance = at.instance;
    const float4 to_b = at.triangle->b - at.triangle->a, to_c = at.triangle->c - at.triangle->a;
    const float4 area = cross_xyz(to_b, to_c);
    // Squaring a tiny triangle's area would underflow.
    const float4 own_face = unit_or(area * fast_div(1.0f, reach_of(area)), outgoing);
    // Only rounding along the normal matters, so level ground keeps its precision however wide it is.
    const float4 extent = make_float4(fabs(to_b.x) + fabs(to_c.x), fabs(to_b.y) + fabs(to_c.y),
                                      fabs(to_b.z) + fabs(to_c.z), 0.0f);
    Facet facet = {own_face, 2.0f * reach_of(extent * own_face), rounded_height(world, at, own_face)};
    if (HAS_INSTANCES && instance >= 0) {
        facet.face = unit_or(normal_to_world(world, instance, own_face), outgoing);
        const float stretch = dot_xyz(to_world(world, instance, own_face, 0.0f), facet.face);
        facet.reach = facet.reach * stretch + 2.0f * reach_of(to_world(world, instance, FLOAT4(0.0f), 1.0f));
        facet.rounded_height *= stretch;
    }
    return facet;
}
