// Where a path's segment ends, in the same terms for every shape and for a point inside a medium. Texture
// coordinates, vertex colours and tangents are read from its hit when a material asks for them.

typedef struct {
    Hit hit;
    mask has_record;   // otherwise its material is a sphere's CompactMaterial, or it is in a medium
    integer material;  // its id, where the scene has interiors
    integer flags;     // to be read through has_flag()
    Vector position;
    Vector outgoing;        // back along the ray
    Vector normal;          // the true one, on the side that the ray came from; zero in a medium
    Vector shading_normal;  // on the same side
    real cosine;            // between `normal` and `outgoing`
    mask from_outside;
    real clearance;       // how far off a new ray must start
    real rounded_height;  // of the surface that a triangle's normals imply, along `normal`
    Closures* closures;   // for each lane, once run_graphs() has filled them in
    mask is_z_up;         // along which axes they are
} ShadingPoint;

/// The flags that shading can meet in this scene. The tests for the others are compiled away.
#define SHADED_FLAGS                                                                         \
    ((HAS_CLEAR_GLASS ? SURFACE_CLEAR : 0) | (HAS_SOLID_GLASS ? SURFACE_SOLID : 0) |         \
     (HAS_CATCHER ? SURFACE_CATCHER : 0) | (HAS_SHADOWLESS ? SURFACE_NO_SHADOW : 0) |        \
     (HAS_GRAPHS ? SURFACE_GRAPH | SURFACE_SHEER : 0) | (LIGHT_PATHS ? SURFACE_CASTER : 0) | \
     (HAS_SUBSURFACE ? SURFACE_SKIN : 0) | (HAS_CULLING ? SURFACE_HOLDOUT : 0) |             \
     (HAS_FAR_SIDE || HAS_CLASSIC_RECORDS ? SURFACE_PERMEABLE : 0))

INLINE mask has_flag(const ShadingPoint* point, int flag) {
    return (point->flags & (flag & SHADED_FLAGS)) != 0;
}

INLINE Vector facing_same_way(Vector vector, Vector other) {
    return scaled(vector, flip_sign(REAL(1.0f), dot3(vector, other)));
}

/// A shading normal, bent if it must be so that a mirror's reflection stays above the true surface.
INLINE Vector reflecting_normal(const ShadingPoint* surface, Vector normal) {
    const Vector reflection = negated(mirrored_in(surface->outgoing, normal));
    const real shortfall = lesser(0.9f * surface->cosine, REAL(0.02f)) - dot3(reflection, surface->normal);
    if (!ANY(shortfall > 0.0f)) return normal;
    const Vector raised = normalised(along(reflection, surface->normal, shortfall + 1e-6f));
    return choose(shortfall > 0.0f, normalised(along(raised, surface->outgoing, REAL(1.0f))), normal);
}

INLINE void describe_sphere(World world, ShadingPoint* point) {
    const integer index = sphere_index(point->hit.id);
    const real4 sphere = gather(world.spheres, index);
    const Vector outward = minus(point->position, xyz(sphere));
    const real inverse_length = fast_rsqrt(dot3(outward, outward));
    const real facing = dot3(outward, point->outgoing);
    point->normal = scaled(outward, flip_sign(inverse_length, facing));
    point->shading_normal = point->normal;
    point->cosine = fabs(facing) * inverse_length;
    point->from_outside = facing > 0.0f;
    point->clearance = clearance(point->position, point->hit.distance, sphere.w, index < WALL_COUNT);
}

/// Adds what goes lane by lane: a triangle's normals, and for any shape its record's flags and normal maps.
INLINE void describe_with_record(World world, ShadingPoint* point, mask wanted) {
    Float4Lanes face = to_lanes(grey(0.5f), REAL(0.5f)), shading = face;
    IntegerLanes material = {point->material}, flags = {INTEGER(0)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const ShapePoint at = point_of_hit(world, point->hit, lane);
        Facet facet = {float4_in(point->normal, lane) *
                       (integer_in(point->from_outside, lane) ? 1.0f : -1.0f)};
        if (!at.on_sphere) facet = facet_at(world, at, float4_in(point->outgoing, lane));
        put_float4(&face, lane, facet.face, 0.25f * facet.reach);
        put_float4(&shading, lane, mapped_normal(world, at, smooth_normal(world, at, facet.face)),
                   facet.rounded_height);
        if (HAS_INTERIORS) material.lane[lane] = FIRST_RECORD + at.material_index;
        if (SHADED_FLAGS != 0) flags.lane[lane] = flags_at(at);
    }
    point->material = material.all;
    point->flags = flags.all;
    const mask here = point->has_record;
    const real facing = dot3(from_lanes(face), point->outgoing);
    const Vector normal = scaled(from_lanes(face), flip_sign(REAL(1.0f), facing));
    point->normal = choose(here, normal, point->normal);
    point->shading_normal = choose(here, facing_same_way(from_lanes(shading), normal), point->shading_normal);
    point->cosine = here ? fabs(facing) : point->cosine;
    point->from_outside = here ? facing >= 0.0f : point->from_outside;
    const mask on_triangle = HAS_SPHERE_RECORDS ? here && point->hit.id >= FIRST_TRIANGLE : here;
    point->clearance = on_triangle ? clearance(point->position, point->hit.distance, face.w.all, INTEGER(0))
                                   : point->clearance;
    point->rounded_height = here ? flip_sign(shading.w.all, facing) : REAL(0.0f);
    // The side that a ray leaves by goes by the shading normal, so that must face the ray.
    const mask permeable = has_flag(point, SURFACE_PERMEABLE);
    if (ANY(permeable))
        point->shading_normal =
            choose(permeable, reflecting_normal(point, point->shading_normal), point->shading_normal);
}

INLINE ShadingPoint shading_point_at(World world, Ray ray, Hit hit, mask wanted) {
    const mask on_surface = !hit.in_medium;
    ShadingPoint point = {hit, INTEGER(0), hit.id};
    if (HAS_RECORDS)
        point.has_record = HAS_SPHERES ? on_surface && hit.id >= world.data->first_with_record : on_surface;
    point.position = along(ray.origin, ray.direction, hit.distance);
    point.outgoing = negated(ray.direction);
    if (HAS_SPHERES) describe_sphere(world, &point);
    if (ANY(wanted && point.has_record)) describe_with_record(world, &point, wanted && point.has_record);
    point.normal = choose(on_surface, point.normal, grey(0.0f));
    point.shading_normal = choose(on_surface, point.shading_normal, grey(0.0f));
    point.clearance = on_surface ? point.clearance : REAL(0.0f);
    return point;
}

/// Whether a ray in this direction leaves by the far side. That goes by the shading normal. A reflection that
/// dips under the true surface stays on the near side and meets the surface again, so no light is lost or
/// leaks.
INLINE mask crosses_surface(const ShadingPoint* point, Vector direction) {
    return (!point->has_record || has_flag(point, SURFACE_PERMEABLE)) &&
           dot3(direction, point->shading_normal) < 0.0f;
}

/// Where a ray starts: just clear of the surface, on the side that it leaves by. A grazing ray starts from
/// the rounded surface, or a coarse mesh would shadow itself in steps.
INLINE Vector ray_origin_from(const ShadingPoint* point, Vector direction) {
    const real rise = dot3(direction, point->normal);
    if (!HAS_RECORDS) return along(point->position, point->normal, flip_sign(point->clearance, rise));
    const real lift = greater(point->rounded_height, REAL(0.0f)) * clamped_unit(1.0f - 10.0f * rise);
    return along(point->position, point->normal,
                 crosses_surface(point, direction) ? -point->clearance : point->clearance + lift);
}

/// One lane's shading normal a little way along the surface, as if its shape went on without end.
INLINE float4 normal_nearby(World world, const ShadingPoint* point, int lane, float4 shift) {
    const int id = integer_in(point->hit.id, lane);
    const float4 own = float4_in(point->shading_normal, lane);
    if (HAS_SPHERES && id < FIRST_TRIANGLE) {
        const float radius = world.spheres[id].w;
        return unit_or(own + shift * fast_div(integer_in(point->from_outside, lane) ? 1.0f : -1.0f, radius),
                       own);
    }
    if (!HAS_TRIANGLES) return own;
    ShapePoint at = point_of_hit(world, point->hit, lane);
    if (HAS_CURVES && is_round(at)) return own;
    const float4 to_b = to_world(world, at.instance, at.triangle->b - at.triangle->a, 0.0f),
                 to_c = to_world(world, at.instance, at.triangle->c - at.triangle->a, 0.0f);
    const float4 face = float4_in(point->normal, lane);
    const float scale = fast_div(1.0f, dot_xyz(cross_xyz(to_b, to_c), face) + 1e-30f);
    at.u += dot_xyz(cross_xyz(shift, to_c), face) * scale;
    at.v += dot_xyz(cross_xyz(to_b, shift), face) * scale;
    const float4 normal = mapped_normal(world, at, smooth_normal(world, at, own));
    return dot_xyz(normal, own) < 0.0f ? -normal : normal;
}
