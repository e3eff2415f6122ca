// Where a path's segment ends, in the same terms for every shape and for a point inside a medium.

typedef struct {
    Hit hit;
    mask on_triangle, in_medium;  // with neither, it is on a sphere
    Vector point;
    Vector outgoing;        // back along the ray
    Vector normal;          // the true one, on the side that the ray came from; zero in a medium
    Vector shading_normal;  // on the same side
    real cosine;            // between `normal` and `outgoing`
    mask from_outside;
    real clearance;  // how far off a new ray must start
} SurfaceInteraction;

/// The sphere that was hit, or else the first, which is always there to be read.
INLINE integer sphere_index(integer id) {
    return HAS_TRIANGLES || HAS_LAMPS || HAS_SKY_MAP
               ? (id < FIRST_TRIANGLE ? max(id, INTEGER(0)) : INTEGER(0))
               : max(id, INTEGER(0));
}

/// Where a ray starts: just clear of the surface, on the side that it is heading for.
INLINE Vector ray_origin_from(const SurfaceInteraction* surface, Vector direction) {
    return along(surface->point, surface->normal,
                 flip_sign(surface->clearance, dot3(direction, surface->normal)));
}
