// The way of shadow rays through clear glass.
//
// A shadow ray is refracted as a path would be, and counts only if each solid lets it out in the direction
// that it came in. Any other way to the light is left to the BSDF and to photons.

#define FREE_CROSSINGS 128  // how many meetings with glass do not count against the depth
/// A solid that bends a ray by less than this, in radians, is a pane, and a light is sampled through it.
/// That light is not focused, which would leave a dark spot in the middle of the caustic that photons give.
#define PANE_DEVIATION (LIGHT_PATHS ? 0.001f : 0.02f)

INLINE mask is_in_pane(const Path* path) {
    return HAS_CLEAR_GLASS && HAS_SOLID_GLASS ? path->in_pane : INTEGER(0);
}

INLINE mask is_undeviated(Vector before, Vector after) {
    const Vector change = minus(after, before);
    return dot3(change, change) < PANE_DEVIATION * PANE_DEVIATION;
}

/// What a pane adds to a light beyond it: the reflections between its faces, and to a near light the little
/// that refraction brings it closer by.
INLINE real pane_gain(const ShadowRay* shadow, real reflectance, real inner_length) {
    const real nearer = shadow->nearer_by * inner_length * shadow->nearness;
    return fast_div(1.0f + 2.0f * nearer, greater(1.0f - reflectance * reflectance, REAL(0.01f)));
}

/// The medium outside the glass that a shadow ray has met.
INLINE integer medium_around_pane(const Path* path, const ShadingPoint* point) {
    const mask started_inside = has_flag(point, SURFACE_SHEER) && path->media[0] == point->material;
    return has_flag(point, SURFACE_SOLID) ? (started_inside ? path->media[1] : path->media[0]) : INTEGER(-1);
}

/// Sends the shadow rays that have met clear glass on from its far side. Returns those that still carry
/// light.
INLINE mask cross_clear_glass(Path* path, const ShadingPoint* point, const Bsdf* bsdf, mask wanted) {
    ShadowRay* shadow = &path->shadow;
    const Hit hit = point->hit;
    const mask solid = has_flag(point, SURFACE_SOLID) && !has_flag(point, SURFACE_SHEER),
               enters = solid && point->from_outside, leaves = solid && !point->from_outside;
    const integer around = medium_around_pane(path, point);
    const ClearPassage passage = clear_passage(bsdf, point);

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

    const real cosine = dot3(point->shading_normal, point->outgoing);
    const mask is_flat = dot3(point->shading_normal, point->normal) > 0.99999f;
    if (HAS_SOLID_GLASS) {
        shadow->nearer_by =
            enters && is_flat ? (1.0f - fast_div(REAL(1.0f), passage.index)) * cosine : REAL(0.0f);
        shadow->medium = !has_flag(point, SURFACE_SOLID) ? shadow->medium
                         : point->from_outside           ? point->material
                                                         : around;
        shadow->in_pane = enters || (shadow->in_pane && !leaves);
    }
    shadow->ray.direction =
        choose(enters, normalised(passage.direction), choose(solid, aim, shadow->ray.direction));
    shadow->ray.origin = along(point->position, point->normal, -point->clearance);
    shadow->to_light = along(to_light, point->normal, is_near ? point->clearance : REAL(0.0f));
    shadow->distance = is_near ? dot3(shadow->to_light, aim) : REAL(FAR);
    shadow->crossings += 1;
    if (LIMITS_PATHS) {
        const mask is_sheer = has_flag(point, SURFACE_SHEER);
        shadow->glass_left = is_sheer ? shadow->glass_left : shadow->glass_left - 1;
        shadow->sheer_left = is_sheer ? shadow->sheer_left - 1 : shadow->sheer_left;
        wanted = wanted && (is_sheer ? shadow->sheer_left : shadow->glass_left) >= 0;
    }
    const real strength = HAS_LIGHT_RULES ? fabs(average(shadow->radiance)) : largest(shadow->radiance);
    return wanted && in_turn && strength > 0.0f && shadow->crossings < FREE_CROSSINGS &&
           shadow->distance > 0.0f;
}

/// Whether a shadow ray from the last vertex would have come this way too, so that MIS still applies after
/// the sample. The rules are those of cross_clear_glass(), which also counts the reflections inside a pane.
INLINE mask follows_shadow_ray(Path* path, const ShadingPoint* point, BsdfSample sample) {
    if (!HAS_CLEAR_GLASS) return INTEGER(0);
    const mask on_clear = sample.is_delta && has_flag(point, SURFACE_CLEAR) &&
                          !has_flag(point, SURFACE_SHEER) && path->bsdf_pdf > 0.0f;
    if (!HAS_SOLID_GLASS) return on_clear && sample.transmits;
    const mask solid = has_flag(point, SURFACE_SOLID), was_in_pane = path->in_pane;
    const mask enters = solid && point->from_outside && !was_in_pane;
    const mask from_within = solid && !point->from_outside && was_in_pane;
    const mask leaves = from_within && is_undeviated(path->before_pane, sample.direction);
    const mask follows = on_clear && (sample.transmits ? !solid || enters || leaves : from_within);
    path->before_pane = choose(enters, path->ray.direction, path->before_pane);
    path->in_pane = follows && (solid ? enters || !sample.transmits : was_in_pane);
    return follows;
}
