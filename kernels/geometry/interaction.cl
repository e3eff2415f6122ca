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
    real clearance;       // how far off a new ray must start
    real rounded_height;  // of the surface that a triangle's normals imply, along `normal`
    mask is_permeable;    // it is a triangle that light may pass through
} SurfaceInteraction;

/// The sphere that was hit, or else the first, which is always there to be read.
INLINE integer sphere_index(integer id) {
    return HAS_TRIANGLES || HAS_LAMPS || HAS_SKY_MAP
               ? (id < FIRST_TRIANGLE ? max(id, INTEGER(0)) : INTEGER(0))
               : max(id, INTEGER(0));
}

/// Whether a ray in this direction leaves by the far side. That goes by the shading normal. A reflection that
/// dips under the true surface stays on the near side and meets the surface again, so no light is lost or
/// leaks.
INLINE mask crosses_surface(const SurfaceInteraction* surface, Vector direction) {
    return (!surface->on_triangle || surface->is_permeable) &&
           dot3(direction, surface->shading_normal) < 0.0f;
}

/// Where a ray starts: just clear of the surface, on the side that it leaves by. A grazing ray starts from
/// the rounded surface, or a coarse mesh would shadow itself in steps.
INLINE Vector ray_origin_from(const SurfaceInteraction* surface, Vector direction) {
    const real rise = dot3(direction, surface->normal);
    if (!HAS_TRIANGLES) return along(surface->point, surface->normal, flip_sign(surface->clearance, rise));
    const real lift = greater(surface->rounded_height, REAL(0.0f)) * clamped_unit(1.0f - 10.0f * rise);
    return along(surface->point, surface->normal,
                 crosses_surface(surface, direction) ? -surface->clearance : surface->clearance + lift);
}
