// One lane's point on any shape that has a Material record, and the shape's attributes there.

typedef struct {
    bool on_sphere;
    __global const Triangle* triangle;  // not to be read on a sphere
    __global const Material* material;
    int instance;
    float u, v;
    int material_index;
    int id, shape;
} ShapePoint;

INLINE bool is_sphere(int id) {
    return HAS_LEAF_SPHERES && (!HAS_TRIANGLES || id < FIRST_TRIANGLE);
}

INLINE bool has_record(World world, int id) {
    return !is_sphere(id) || (HAS_SPHERE_RECORDS && id >= world.data->first_with_record);
}

INLINE ShapePoint shape_point(World world, int id, int instance, float u, float v) {
    ShapePoint at = {HAS_SPHERE_RECORDS && is_sphere(id),
                     world.triangles,
                     world.materials,
                     instance,
                     u,
                     v,
                     0,
                     id,
                     shape_of(world, instance)};
    if (at.on_sphere) {
        at.material_index = (int)((__global const CompactMaterial*)world.sphere_materials)[id].transparency;
    } else {
        at.triangle = RECORD(world, triangles,
                             id - FIRST_TRIANGLE + moment_of(world.instances, instance).first_triangle);
        at.material_index = at.triangle->material;
    }
    at.material += at.material_index;
    return at;
}

INLINE ShapePoint point_of_hit(World world, Hit hit, int lane) {
    return shape_point(world, integer_in(hit.id, lane), integer_in(hit.instance, lane), real_in(hit.u, lane),
                       real_in(hit.v, lane));
}

/// A sphere, a curve or a point, whose true normal is smooth.
INLINE bool is_round(ShapePoint at) {
    return at.on_sphere || (HAS_CURVES && at.shape != SHAPE_TRIANGLES);
}

/// In the mesh's space. Not for a sphere.
INLINE Corners corners_of(World world, ShapePoint at) {
    if (HAS_DEFORMATION)
        return corners_at(PIECES(world, triangles), at.id, moment_of(world.instances, at.instance));
    const Corners corners = {at.triangle->a, at.triangle->b, at.triangle->c};
    return corners;
}

/// A triangle has a copy of its material's, which saves a load.
INLINE int flags_at(ShapePoint at) {
    return at.on_sphere ? at.material->surface_flags : (int)at.triangle->b.w;
}

/// Both sets of texture coordinates.
INLINE float4 coordinates_at(World world, ShapePoint at) {
    if (!HAS_TEXTURES) return FLOAT4(0.0f);
    return at.on_sphere ? make_float4(at.u, at.v, at.u, at.v)
                        : interpolated(world, at.triangle, 1, at.u, at.v);
}

INLINE float4 vertex_colour_at(World world, ShapePoint at) {
    if (!HAS_TEXTURES || at.on_sphere) return FLOAT4(1.0f);
    return between(corner_colour(world, at.triangle, 0), corner_colour(world, at.triangle, 1),
                   corner_colour(world, at.triangle, 2), at.u, at.v) *
           (1.0f / 65535.0f);
}

/// The chance that a ray stops at this point.
INLINE float coverage_at(World world, ShapePoint at) {
    const uint mode = at.material->modes >> MAPS;
    if (!HAS_CUTOUTS || mode == ALPHA_OPAQUE) return 1.0f;
    const float opacity = at.material->colour.w * vertex_colour_at(world, at).w *
                          look_up(world, at.material, MAP_OPACITY, coordinates_at(world, at)).w;
    return mode == ALPHA_BLEND ? opacity : opacity >= at.material->alpha_cutoff ? 1.0f : 0.0f;
}
