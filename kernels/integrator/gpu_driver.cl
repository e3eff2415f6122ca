// The stages for a GPU's lanes, in turns. Ray queries differ greatly in length, and a warp would wait for its
// longest. So each takes a few steps at a time, and a lane whose shadow ray has arrived sets off on its next
// segment. Shading costs the warp the same however few lanes need it, so it waits until most of them do.

// Long shading does not fit NVIDIA's instruction cache. A work-group that goes through it together fetches it
// only once. The host decides where that pays.
#ifndef SHADES_TOGETHER
#define SHADES_TOGETHER 0
#endif

#if TAKES_TURNS
#define STEPS_AT_A_TIME (HAS_TRIANGLES ? 4 : 7)
// Lanes of 32 that are still searching. The more shading costs, the more lanes should share it.
#define SHADES_BELOW (SHADES_TOGETHER ? 2 : 8)
#define STEPS_PER_BLIND_TURN 12  // where a lane cannot know what the others are doing

typedef struct {
    Search search;
    bool under_way;
    bool goes_on;  // the last shading's verdict
} Turn;

INLINE bool keeps_searching(uint warp, bool could, int steps) {
    if (!HAS_TRIANGLES) return false;  // spheres are cheap to shade
    if (!ON_NVIDIA) return could && steps < STEPS_PER_BLIND_TURN;
    return 32 * popcount(lanes_where(warp, could)) > SHADES_BELOW * popcount(warp);
}

/// The first half of a turn, which may end in the middle of a search.
INLINE void search_for_a_turn(World world, Path* path, Turn* turn, SearchStack stack, uint warp) {
    ShadowRay* shadow = &path->shadow;
    Search* search = &turn->search;
    int steps = 0;
    do {
        if (!turn->under_way && (shadow->pending || turn->goes_on)) {
            RayQuery query = pending_query(path);
            if (!shadow->pending) query = segment_query(world, path);
            *search = begin_search(world, query);
            turn->under_way = true;
        }
        continue_search(world, search, stack, STEPS_AT_A_TIME);
        steps += STEPS_AT_A_TIME;
        if (is_answered(search) && shadow->pending && !answer_of(search).is_clear) {
            shade_shadow(world, path, shadow, answer_of(search));
            shadow->pending = turn->under_way = false;
        }
    } while (keeps_searching(warp, turn->under_way ? !is_answered(search) : turn->goes_on, steps));
    *world.steps += steps;
}

INLINE ShadingContext context_for(World world, const Path* path, const ShadingPoint* point, bool on_glass) {
    ShadingContext context = path_context(world, path, point);
    if (on_glass) context = pane_context(world, path, point);
    return context;
}

/// A segment and a shadow ray that has met clear glass share one copy of the long code of materials.
INLINE ShadingPoint point_to_shade(World world, const Path* path, Hit hit, Closures* closures,
                                   bool on_glass) {
    ShadingPoint point = shading_point_at(world, on_glass ? path->shadow.ray : path->ray, hit, 1);
    run_graphs(world, &point, closures, context_for(world, path, &point, on_glass),
               on_glass ? shadow_graph_ray(path) : graph_ray(path), 1);
    return point;
}

enum { RAY_ENDS, RAY_GOES_ON, RAY_AWAITS_WALK };

INLINE int shade_point(World world, Path* path, ShadingPoint* point, bool on_glass) {
    const bool arrives = !on_glass && !(POOL_WALKS && world.errands->has_walked);
    if (arrives) gather_emission(world, path, point, 1);
    if (arrives && pass_sheer_surfaces(world, path, point)) return RAY_GOES_ON;
    Bsdf bsdf = evaluate_material(world, point, context_for(world, path, point, on_glass), 1);
    if (!on_glass && !go_beneath(world, path, point, &bsdf, 1)) return RAY_AWAITS_WALK;
    const bool goes_on =
        on_glass ? cross_clear_glass(path, point, &bsdf, 1) : shade_surface(world, path, point, &bsdf, 1);
    return goes_on ? RAY_GOES_ON : RAY_ENDS;
}

INLINE bool shade_hit(World world, Path* path, Hit hit, bool on_glass) {
    if (!(on_glass ? shade_shadow(world, path, &path->shadow, hit) : shade_volume(world, path, &hit, 1)))
        return false;
    Closures closures[1];
    ShadingPoint point = point_to_shade(world, path, hit, closures, on_glass);
    return shade_point(world, path, &point, on_glass) == RAY_GOES_ON;
}

/// The second half, for a lane whose ray has arrived. False where a path has ended.
INLINE mask shade_arrival(World world, Path* path, Turn* turn) {
    ShadowRay* shadow = &path->shadow;
    if (!is_answered(&turn->search)) return 1;
    if (turn->under_way) {
        const bool on_glass = HAS_CLEAR_GLASS && shadow->pending;
        const bool goes_on = shade_hit(world, path, answer_of(&turn->search), on_glass);
        shadow->pending = on_glass ? goes_on : shadow->pending;
        turn->goes_on = on_glass ? turn->goes_on : goes_on;
    }
    // The compiler cannot tell that the rest of it is spent, and would keep it through the shading.
    turn->search = no_search();
    turn->under_way = false;
    if (turn->goes_on || shadow->pending) return 1;
    turn->goes_on = true;  // for the next path
    return 0;
}
#endif
