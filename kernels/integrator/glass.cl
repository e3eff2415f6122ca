// A path's way through the glass of meshes: the solids that it is inside, and what they absorb.

#define FREE_CROSSINGS 128  // how many meetings with glass do not count against the depth
/// A solid that bends a ray by less than this, in radians, is a pane, and a light is sampled through it.
#define PANE_DEVIATION 0.02f

/// The index of a material, or 1 for none.
INLINE real index_of_solid(World world, integer material) {
    RealLanes index = {REAL(1.0f)};
    for (int lane = 0; HAS_SOLID_GLASS && lane < LANES; ++lane) {
        if (integer_in(material, lane) >= 0)
            index.lane[lane] = world.materials[integer_in(material, lane)].index;
    }
    return index.all;
}

/// What is left of `light` after a distance inside a material, by the Beer-Lambert law.
INLINE Vector absorbed(World world, Vector light, integer material, real distance) {
    if (!HAS_SOLID_GLASS || !ANY(material >= 0)) return light;
    Float4Lanes rate = to_lanes(grey(0.0f), REAL(0.0f));
    for (int lane = 0; lane < LANES; ++lane) {
        if (integer_in(material, lane) >= 0)
            put_float4(&rate, lane, world.materials[integer_in(material, lane)].absorption, 0.0f);
    }
    return times(light, triple(transmittance(rate.x.all, distance), transmittance(rate.y.all, distance),
                               transmittance(rate.z.all, distance)));
}

/// The material on the outer side of a solid's surface. Where solids overlap, the one that was entered last
/// fills the space, so the surface of an earlier one has its own material on both sides and cannot be seen.
INLINE integer solid_around(const Path* path, const SurfaceInteraction* surface, HitKind kind) {
    const integer* solids = path->solids;
    const mask is_earlier = solids[1] == kind.material || solids[2] == kind.material;
    const integer beyond = solids[0] == kind.material ? solids[1] : is_earlier ? kind.material : solids[0];
    return (kind.flags & TRIANGLE_SOLID) == 0 ? INTEGER(-1) : surface->from_outside ? solids[0] : beyond;
}

INLINE void cross_solid(Path* path, const SurfaceInteraction* surface, integer material, mask crosses) {
    integer* solids = path->solids;
    const mask enters = crosses && surface->from_outside, leaves = crosses && !surface->from_outside;
    const mask deepens = enters && !surface->hit.shares_face;
    const mask first_goes = leaves && solids[0] == material;
    const mask second_goes = first_goes || (leaves && solids[1] == material);
    const mask third_goes = second_goes || (leaves && solids[2] == material);
    const integer first = solids[0], second = solids[1], third = solids[2];
    solids[0] = enters ? material : first_goes ? second : first;
    solids[1] = deepens ? first : second_goes ? third : second;
    solids[2] = deepens ? second : third_goes ? INTEGER(-1) : third;
}

INLINE mask is_undeviated(Vector before, Vector after) {
    const Vector change = minus(after, before);
    return dot3(change, change) < PANE_DEVIATION * PANE_DEVIATION;
}

/// Whether a shadow ray from the last vertex would have come this way too, so that MIS still applies after
/// the sample. The rules are those of cross_clear_glass(), which also counts the reflections inside a pane.
INLINE mask follows_shadow_ray(Path* path, const SurfaceInteraction* surface, HitKind kind,
                               BsdfSample sample) {
    if (!HAS_CLEAR_GLASS) return INTEGER(0);
    const mask on_clear = sample.is_delta && (kind.flags & TRIANGLE_CLEAR) != 0 && path->bsdf_pdf > 0.0f;
    if (!HAS_SOLID_GLASS) return on_clear && sample.transmits;
    const mask solid = (kind.flags & TRIANGLE_SOLID) != 0, was_in_pane = path->in_pane;
    const mask enters = solid && surface->from_outside && !was_in_pane;
    const mask from_within = solid && !surface->from_outside && was_in_pane;
    const mask leaves = from_within && is_undeviated(path->before_pane, sample.direction);
    const mask follows = on_clear && (sample.transmits ? !solid || enters || leaves : from_within);
    path->before_pane = choose(enters, path->ray.direction, path->before_pane);
    path->in_pane = follows && (solid ? enters || !sample.transmits : was_in_pane);
    return follows;
}
