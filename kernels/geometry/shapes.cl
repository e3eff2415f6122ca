// From a hit to its SurfaceInteraction, whatever the shape.

/// The material and the TRIANGLE_ flags of a hit; -1 and 0 off a triangle.
typedef struct {
    integer material, flags;
} HitKind;

INLINE HitKind kind_of_hit(World world, Hit hit, mask wanted) {
    IntegerLanes material = {INTEGER(-1)}, flags = {INTEGER(0)};
    for (int lane = 0; HAS_TRIANGLE_FLAGS && lane < LANES; ++lane) {
        if (!integer_in(wanted && hit.id >= FIRST_TRIANGLE, lane)) continue;
        __global const Triangle* triangle =
            RECORD(world, triangles, integer_in(hit.id, lane) - FIRST_TRIANGLE);
        material.lane[lane] = (int)triangle->material;
        flags.lane[lane] = flags_of(triangle);
    }
    const HitKind kind = {material.all, flags.all};
    return kind;
}

INLINE SurfaceInteraction interaction_at(World world, Ray ray, Hit hit, mask wanted, mask in_medium) {
    SurfaceInteraction surface = {0};
    surface.hit = hit;
    surface.in_medium = in_medium;
    surface.on_triangle = !HAS_TRIANGLES ? INTEGER(0)
                          : HAS_SPHERES  ? hit.id >= FIRST_TRIANGLE && !in_medium
                                         : !in_medium;
    surface.point = along(ray.origin, ray.direction, hit.distance);
    surface.outgoing = negated(ray.direction);
    if (HAS_SPHERES) describe_sphere(world, &surface);
    if (ANY(wanted && surface.on_triangle)) describe_triangle(world, &surface, wanted && surface.on_triangle);
    surface.normal = choose(in_medium, grey(0.0f), surface.normal);
    surface.shading_normal = choose(in_medium, grey(0.0f), surface.shading_normal);
    surface.clearance = in_medium ? REAL(0.0f) : surface.clearance;
    return surface;
}
