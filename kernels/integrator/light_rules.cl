// LightRules: which surfaces and which kinds of lobe a light reaches, what shades it, and its sign. A light's
// samples and the rays that meet it must agree on them, or MIS would lose or double light. Rules are for the
// last surface before the light, so one that has any is not sampled through glass, and sends no photons.

typedef struct {
    integer flags, shadow_link;
    mask has_rules, reaches;
    mask is_only_sampled;  // a ray from the BSDF would be blocked by what its shadow ray passes
} LightVerdict;

INLINE LightRules rules_of_light(World world, int id) {
    if (id < 0 || id >= FIRST_SKY_REGION) return world.data->sky_rules;
    if (id >= FIRST_LAMP) return world.lamps[id - FIRST_LAMP].rules;
    LightRules rules = {0, ANY_BOUNCES};
    if (!HAS_RECORDS || (id < FIRST_TRIANGLE && (!HAS_SPHERE_RECORDS || id < world.data->first_with_record)))
        return rules;
    __global const Material* material = shape_point(world, id, -1, 0.0f, 0.0f).material;
    rules.flags = material->surface_flags & SURFACE_LOBE_RULES;
    rules.link = material->link;
    rules.shadow_link = material->shadow_link;
    return rules;
}

/// For a receiver that the path came to after `bounces`.
INLINE LightVerdict light_verdict(World world, integer id, integer unlit_by, integer bounces, mask wanted) {
    IntegerLanes flags = {INTEGER(0)}, shadow_link = flags, has_rules = flags, reaches = flags;
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const LightRules rules = rules_of_light(world, integer_in(id, lane));
        flags.lane[lane] = rules.flags;
        shadow_link.lane[lane] = rules.shadow_link;
        has_rules.lane[lane] = (rules.flags & ~SURFACE_HIDDEN) != 0 || rules.link > 0 ||
                               rules.shadow_link > 0 || rules.most_bounces < ANY_BOUNCES;
        reaches.lane[lane] = integer_in(bounces, lane) <= rules.most_bounces &&
                             !has_link((uint)integer_in(unlit_by, lane), rules.link);
    }
    const LightVerdict verdict = {
        flags.all, shadow_link.all, has_rules.all != 0, reaches.all != 0,
        (flags.all & ((int)SURFACE_NO_SHADOW | (int)LIGHT_UNMET)) != 0 || shadow_link.all > 0};
    return verdict;
}

INLINE integer unlit_by_at(World world, const ShadingPoint* point, mask wanted) {
    IntegerLanes links = {INTEGER(0)};
    for (int lane = 0; HAS_LIGHT_RULES && HAS_RECORDS && lane < LANES; ++lane) {
        if (integer_in(wanted && point->has_record && !point->hit.in_medium, lane))
            links.lane[lane] = (int)point_of_hit(world, point->hit, lane).material->unlit_by;
    }
    return links.all;
}

/// Leaves the lobes that see the light.
INLINE BsdfValue lit_lobes(BsdfValue value, LightVerdict light, const ShadingPoint* point, Vector direction) {
    const mask diffuse =
                   light.reaches && (light.flags & lobe_rule_towards(point, direction, !INTEGER(0))) == 0,
               rest = light.reaches && (light.flags & lobe_rule_towards(point, direction, INTEGER(0))) == 0;
    const Vector others = choose(rest, minus(value.weight, value.diffuse), grey(0.0f));
    value.diffuse = choose(diffuse, value.diffuse, grey(0.0f));
    value.weight = along(others, value.diffuse, REAL(1.0f));
    return value;
}

/// Keeps either the diffuse lobes or the rest, by their shares of the value, and returns where it is the
/// first. Going by the lobe that drew the direction would let in the light of the others.
INLINE mask keep_one_kind(BsdfValue* value, real u) {
    const real share = share_of(average(value->diffuse), average(value->weight));
    const mask is_diffuse = u < share;
    value->weight = scaled(choose(is_diffuse, value->diffuse, minus(value->weight, value->diffuse)),
                           fast_div(REAL(1.0f), is_diffuse ? share : 1.0f - share));
    value->diffuse = choose(is_diffuse, value->weight, grey(0.0f));
    return is_diffuse;
}

INLINE real sign_of(LightVerdict light) {
    return (light.flags & (int)LIGHT_SUBTRACTS) != 0 ? REAL(-1.0f) : REAL(1.0f);
}

/// What a light that the path's ray has met is multiplied by. `is_shared` is whether a sample could find it.
INLINE real ruled_gain(const Path* path, LightVerdict light, mask is_shared) {
    const integer rule = path->segments == 1 ? INTEGER(SURFACE_HIDDEN) : path->lobe_rule;
    const mask counts = light.reaches && (light.flags & (rule | (int)LIGHT_UNMET)) == 0 &&
                        !(light.is_only_sampled && is_shared);
    return counts ? sign_of(light) : REAL(0.0f);
}

/// For a shadow ray that has been aimed.
INLINE void rule_shadow_ray(ShadowRay* shadow, LightVerdict light) {
    shadow->radiance = scaled(shadow->radiance, sign_of(light));
    shadow->distance = (light.flags & (int)SURFACE_NO_SHADOW) != 0 ? REAL(0.0f) : shadow->distance;
    shadow->glass_left = light.has_rules ? INTEGER(0) : shadow->glass_left;
    shadow->rules = light.shadow_link << (int)RAY_LINK_SHIFT;
}
