// The light that a stretch of a ray in a medium is likely to get most from. It only steers where the ray
// scatters, so the chance of choosing it need not be known.

INLINE Focus focus_on(__global const LightNode* node, float4 origin, float4 direction, float reach) {
    const float4 offset = node->bounds - origin;
    const float along = dot_xyz(offset, direction), radius = node->bounds.w;
    const float4 aside = direction * along - offset;
    Focus focus = {along,
                   safe_sqrt(dot_xyz(aside, aside) + 0.25f * radius * radius) + 1e-6f * fabs(along) + 1e-20f};
    focus.first_turn = turn_at(&focus, 0.0f);
    focus.last_turn = turn_at(&focus, reach);
    focus.power = node->power;
    // Along the ray, the cosine from a cone's axis is a sinusoid of the turn.
    const float inverse = fast_div(1.0f, focus.aside), least = -node->cone.w - radius * inverse;
    const float level = dot_xyz(node->cone, aside) * inverse, rise = dot_xyz(node->cone, direction);
    if (node->gain < 0.0f || least < -0.01f) return focus;
    const float middle = atan2_turns(rise, level),
                half_width = atan2_turns(safe_sqrt(level * level + rise * rise - least * least), least);
    focus.first_turn = greater(focus.first_turn, middle - half_width);
    focus.last_turn = greater(lesser(focus.last_turn, middle + half_width), focus.first_turn);
    return focus;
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
        const float one = light_along(focus_on(node + 1, origin, direction, reach)),
                    other = light_along(focus_on(second, origin, direction, reach));
        node = next_random(&random) * (one + other + 2e-30f) >= one + 1e-30f ? second : node + 1;
    }
    Focus focus = focus_on(node, origin, direction, reach);
    // Until the picture's mean is known, any light may be all of it.
    focus.power *= knows_lights(world) ? learned_header(world)->value_scale : 1e9f;
    return focus;
}
