// A GPU's way through the BVH. Traversals differ greatly in length, and a warp would wait for its longest. So
// each takes a few steps at a time, and a lane whose shadow ray has arrived sets off on its next segment.
// Shading costs the warp the same however few lanes need it, so it waits until most of them do.

#define TAKES_TURNS (HAS_BVH && !ON_CPU)
// Long shading does not fit NVIDIA's instruction cache. A work-group that goes through it together fetches it
// only once. The host decides where that pays.
#ifndef SHADES_TOGETHER
#define SHADES_TOGETHER 0
#endif

#if TAKES_TURNS
#define STEPS_AT_A_TIME (HAS_TRIANGLES ? 4 : 7)
// Lanes of 32 that are still traversing. The more shading costs, the more lanes should share it.
#define SHADES_BELOW (SHADES_TOGETHER ? 2 : 8)
#define STEPS_PER_BLIND_TURN 12  // where a lane cannot know what the others are doing

typedef struct {
    Traversal traversal;
    bool under_way;
    bool goes_on;  // the last shading's verdict
} Turn;

INLINE void set_off(World world, Path* path, Turn* turn) {
    const ShadowRay* shadow = &path->shadow;
    const Hit hit = shadow->pending ? no_hit(shadow->distance) : begin_segment(world, path);
    const Vector origin = choose(shadow->pending, shadow->ray.origin, path->ray.origin);
    const Vector direction = choose(shadow->pending, shadow->ray.direction, path->ray.direction);
    turn->traversal =
        start_traversal(world, float4_in(origin, 0), float4_in(direction, 0), hit.distance, hit.id,
                        shadow->pending ? shadow->light : -1,
                        shadow->pending ? RAY_SHADOW | catcher_rules(path) : segment_rules(path),
                        shadow->pending ? shadow_salt_of(path) : salt_of(path));
    turn->under_way = true;
}

INLINE Hit hit_found(const Traversal* traversal) {
    const Hit hit = {
        as_float(traversal->nearest), traversal->found, traversal->found_instance, traversal->u, traversal->v,
        shares_face(traversal)};
    return hit;
}

INLINE bool on_glass(const Traversal* traversal) {
    return HAS_CLEAR_GLASS && (traversal->found_flags & FOUND_CLEAR);
}

INLINE bool keeps_traversing(uint warp, bool could, int steps) {
    if (!HAS_TRIANGLES) return false;  // spheres are cheap to shade
    if (!ON_NVIDIA) return could && steps < STEPS_PER_BLIND_TURN;
    return 32 * popcount(lanes_where(warp, could)) > SHADES_BELOW * popcount(warp);
}

/// The first half of a turn, which may end in the middle of a traversal.
INLINE void traverse_for_a_turn(World world, Path* path, Turn* turn, StackEntry* stack, uint warp) {
    ShadowRay* shadow = &path->shadow;
    Traversal* traversal = &turn->traversal;
    int steps = 0;
    do {
        if (!turn->under_way && (shadow->pending || turn->goes_on)) set_off(world, path, turn);
#pragma unroll 1
        for (int step = 0; step < STEPS_AT_A_TIME && traversal->child != TRAVERSAL_DONE; ++step)
            step_traversal(world, traversal, stack);
        steps += STEPS_AT_A_TIME;
        if (traversal->child == TRAVERSAL_DONE && shadow->pending && !on_glass(traversal)) {
            end_shadow_ray(world, path, hit_found(traversal));
            shadow->pending = turn->under_way = false;
        }
    } while (
        keeps_traversing(warp, turn->under_way ? traversal->child != TRAVERSAL_DONE : turn->goes_on, steps));
    *world.steps += steps;
}

/// The second half, for a lane whose ray has arrived. False where a path has ended.
INLINE mask shade_arrival(World world, Path* path, Turn* turn) {
    ShadowRay* shadow = &path->shadow;
    if (turn->traversal.child != TRAVERSAL_DONE) return 1;
    if (turn->under_way) {
        const bool for_shadow = HAS_CLEAR_GLASS && shadow->pending;
        const Hit hit = hit_found(&turn->traversal);
        if (for_shadow) end_shadow_ray(world, path, hit);
        const bool goes_on = shade(world, path, hit, 1, for_shadow);
        shadow->pending = for_shadow ? goes_on : shadow->pending;
        turn->goes_on = for_shadow ? turn->goes_on : goes_on;
    }
    // The compiler cannot tell that the rest of it is spent, and would keep it through the shading.
    const Traversal idle = {.child = TRAVERSAL_DONE};
    turn->traversal = idle;
    turn->under_way = false;
    if (turn->goes_on || shadow->pending) return 1;
    turn->goes_on = true;  // for the next path
    return 0;
}
#endif
