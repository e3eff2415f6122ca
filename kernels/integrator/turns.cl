// A GPU's way through the BVH. Traversals differ greatly in length, and a warp would wait for its longest. So
// each takes a few steps at a turn, and between turns the lanes that have arrived shade and set off again,
// on a shadow ray or on the next segment alike.

#ifndef STEPS_PER_TURN
#define STEPS_PER_TURN 14
#endif
#define TAKES_TURNS (HAS_BVH && !ON_CPU)

#if TAKES_TURNS
/// As advance(), except that it may return in the middle of a traversal. `*goes_on` is the last shading's
/// verdict.
INLINE mask take_turn(World world, Path* path, Traversal* traversal, StackEntry* stack, mask* goes_on) {
    ShadowRay* shadow = &path->shadow;
    if (traversal->child == TRAVERSAL_DONE) {
        const Hit hit = shadow->pending ? no_hit(shadow->distance) : begin_segment(world, path);
        const Vector origin = choose(shadow->pending, shadow->ray.origin, path->ray.origin);
        const Vector direction = choose(shadow->pending, shadow->ray.direction, path->ray.direction);
        *traversal = start_traversal(world, float4_in(origin, 0), float4_in(direction, 0), hit.distance,
                                     hit.id, shadow->pending ? shadow->light : -1,
                                     shadow->pending ? RAY_SHADOW | catcher_rules(path) : segment_rules(path),
                                     shadow->pending ? shadow_salt_of(path) : salt_of(path));
    }
#pragma unroll 1
    for (int step = 0; step < STEPS_PER_TURN && traversal->child != TRAVERSAL_DONE; ++step)
        step_traversal(world, traversal, stack);
    if (traversal->child != TRAVERSAL_DONE) return 1;

    const Hit hit = {
        as_float(traversal->nearest), traversal->found, traversal->found_instance, traversal->u, traversal->v,
        shares_face(traversal)};
    if (shadow->pending) {
        finish_shadow_ray(world, path, hit);
    } else {
        *goes_on = shade(world, path, hit, 1);
    }
    return *goes_on || shadow->pending;
}
#endif
