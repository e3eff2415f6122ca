// Shadow rays, and their way through clear glass.
//
// A ray to a light with a size is refracted as a path would be, and counts only if each solid lets it out in
// the direction that it came in. Any other way to that light is left to the BSDF. No path can find a light
// with no size, so a ray to one goes straight through glass of any shape, which dims and tints it but cannot
// focus it.

/// A shadow ray goes all the way to the light, less only what rounding could take for a hit on the light
/// itself.
INLINE void aim_shadow_ray(ShadowRay* shadow, const SurfaceInteraction* surface, LightSample light) {
    shadow->ray.origin = ray_origin_from(surface, light.direction);
    shadow->ray.direction = light.direction;
    shadow->distance = light.distance;
    if (!HAS_LIGHT_TREE) return;
    const mask is_near = light.distance < FAR;
    const Vector offset = along(minus(surface->point, shadow->ray.origin), light.direction,
                                is_near ? light.distance : REAL(1.0f));
    const real inverse_distance = fast_rsqrt(dot3(offset, offset) + 1e-36f);
    const real margin = fast_div(2.0f * clearance(surface->point, light.distance, light.distance, INTEGER(0)),
                                 greater(light.cosine, REAL(0.01f)));
    shadow->ray.direction = choose(is_near, scaled(offset, inverse_distance), light.direction);
    shadow->distance =
        is_near ? greater(dot3(offset, shadow->ray.direction) - margin, REAL(0.0f)) : REAL(FAR);
    shadow->to_delta_light = light.is_delta;
    shadow->to_light = scaled(shadow->ray.direction, is_near ? shadow->distance : REAL(1.0f));
    shadow->inner_stretch = REAL(1.0f);
    shadow->nearness = is_near ? inverse_distance : REAL(0.0f);
}

/// For the lanes whose shadow rays met nothing.
INLINE void reach_light(World world, Path* path, const ShadowRay* shadow, mask arrived) {
    if (HAS_CLEAR_GLASS && HAS_SOLID_GLASS) arrived = arrived && (shadow->to_delta_light || !shadow->in_pane);
    add_light(path, arrived, shadow->radiance);
    train_direct_light(world, arrived);
}

/// What a pane adds to a light beyond it: the reflections between its faces, and to a near light the little
/// that refraction brings it closer by.
INLINE real pane_gain(const ShadowRay* shadow, real reflectance, real inner_length) {
    const real nearer = shadow->nearer_by * inner_length * shadow->nearness;
    return fast_div(1.0f + 2.0f * nearer, greater(1.0f - reflectance * reflectance, REAL(0.01f)));
}

INLINE mask is_solid(HitKind kind) {
    return HAS_SOLID_GLASS ? (kind.flags & TRIANGLE_SOLID) != 0 : INTEGER(0);
}

/// The material outside the glass that a shadow ray has met.
INLINE integer solid_around_pane(const Path* path, HitKind kind) {
    return is_solid(kind) && !path->shadow.to_delta_light ? path->solids[0] : INTEGER(-1);
}

/// Sends the shadow rays that have met clear glass on from its far side. Returns those that still carry
/// light. `from_outside` is the true side, which `surface` does not give for a ray that goes straight.
INLINE mask cross_clear_glass(Path* path, const SurfaceInteraction* surface, const Bsdf* bsdf, HitKind kind,
                              mask from_outside, mask wanted) {
    ShadowRay* shadow = &path->shadow;
    const Hit hit = surface->hit;
    const mask solid = is_solid(kind), enters = solid && from_outside, leaves = solid && !from_outside;
    const mask straight = shadow->to_delta_light;
    const integer around = solid_around_pane(path, kind);
    const ClearPassage passage = clear_passage(bsdf, surface);

    const mask is_near = shadow->distance < FAR;
    const Vector to_light =
        along(shadow->to_light, shadow->ray.direction, is_near ? -hit.distance : REAL(0.0f));
    const real inverse_distance = fast_rsqrt(dot3(to_light, to_light) + 1e-36f);
    const Vector aim = scaled(to_light, inverse_distance);
    const mask in_turn = !solid || (enters ? !shadow->in_pane
                                           : shadow->in_pane && is_undeviated(normalised(shadow->to_light),
                                                                              passage.direction));
    const real gain =
        leaves && shadow->in_pane ? pane_gain(shadow, passage.reflectance, hit.distance) : REAL(1.0f);
    shadow->radiance = scaled(times(shadow->radiance, passage.transmittance), gain);

    const real cosine = dot3(surface->shading_normal, surface->outgoing);
    const real inner_cosine = fabs(dot3(surface->shading_normal, passage.direction));
    const mask is_flat = dot3(surface->shading_normal, surface->normal) > 0.99999f;
    if (HAS_SOLID_GLASS) {
        shadow->inner_stretch = enters && straight ? fast_div(cosine, inner_cosine + 1e-6f)
                                : solid            ? REAL(1.0f)
                                                   : shadow->inner_stretch;
        shadow->nearer_by =
            enters && is_flat ? (1.0f - fast_div(REAL(1.0f), passage.index)) * cosine : REAL(0.0f);
        shadow->solid = enters ? kind.material : leaves ? around : shadow->solid;
        shadow->in_pane = enters || (shadow->in_pane && !leaves);
    }
    shadow->ray.direction =
        choose(enters && !straight, normalised(passage.direction), choose(solid, aim, shadow->ray.direction));
    shadow->ray.origin = along(surface->point, surface->normal, -surface->clearance);
    shadow->to_light = along(to_light, surface->normal, is_near ? surface->clearance : REAL(0.0f));
    shadow->distance = is_near ? dot3(shadow->to_light, aim) : REAL(FAR);
    shadow->crossings += 1;
    return wanted && (straight || in_turn) && largest(shadow->radiance) > 0.0f &&
           shadow->crossings < FREE_CROSSINGS && shadow->distance > 0.0f;
}

/// The pending shadow rays have been traced as far as `hit`.
INLINE void end_shadow_ray(World world, Path* path, Hit hit) {
    ShadowRay* shadow = &path->shadow;
    const integer solid = shadow->pending && hit.distance < FAR ? shadow->solid : INTEGER(-1);
    shadow->radiance = absorbed(world, shadow->radiance, solid, hit.distance * shadow->inner_stretch);
    reach_light(world, path, shadow, shadow->pending && hit.id < 0);
}
