// The light that a stretch of a ray in a medium is likely to get most from. It only steers where the ray
// scatters, so the chance of choosing it need not be known.

INLINE Focus focus_on(__global const LightNode* node, float4 origin, float4 direction) {
    const float4 offset = node->bounds - origin;
    const float along = dot_xyz(offset, direction);
    const float4 aside = offset - direction * along;
    const Focus focus = {along, safe_sqrt(dot_xyz(aside, aside) + 0.25f * node->bounds.w * node->bounds.w) +
                                    1e-6f * fabs(along)};
    return focus;
}

/// About the light that it gives, summed along the ray.
INLINE float importance_along(__global const LightNode* node, float4 origin, float4 direction, float reach) {
    const Focus focus = focus_on(node, origin, direction);
    const float4 leaving = origin + direction * lesser(greater(focus.along, 0.0f), reach) - node->bounds;
    const float inverse_distance = fast_rsqrt(dot_xyz(leaving, leaving) + 1e-36f),
                facing = dot_xyz(node->cone, leaving) * inverse_distance;
    const float within =
        (node->gain < 0.0f ? fabs(facing) : facing) + node->cone.w + 2.0f * node->bounds.w * inverse_distance;
    const float emitted = lesser(greater(within * fabs(node->gain), 0.05f), 1.0f);
    return fast_div(2.0f * PI * (turn_at(focus, reach) - turn_at(focus, 0.0f)), focus.aside + 1e-20f) *
               node->power * emitted +
           1e-30f;
}

/// Among the lights that are not distant, if there are any.
INLINE Focus choose_focus(World world, float4 origin, float4 direction, float reach, uint random) {
    __global const LightNode* node = world.light_nodes;
    // Where there are both kinds, the root's first child has the near ones.
    if (node->nearness == 0.0f && node->link >= 0) ++node;
    const Focus none = {0.0f, 0.0f};
    if (node->nearness == 0.0f) return none;
    while (node->link >= 0) {
        __global const LightNode* second = world.light_nodes + node->link;
        const float one = importance_along(node + 1, origin, direction, reach),
                    other = importance_along(second, origin, direction, reach);
        node = next_random(&random) * (one + other) >= one ? second : node + 1;
    }
    return focus_on(node, origin, direction);
}
