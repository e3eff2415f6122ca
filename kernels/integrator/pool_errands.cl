// The passes that run a pool's errands. Like the search for hits, each takes one step at a time, and a lane
// that has finished takes another errand. So a warp's lanes stay busy, however long the longest takes.

#if POOLS_PATHS
/// A work-item's walk, which may last for several rounds.
typedef struct {
    Walker walker;
    int seat;  // -1 for none
} PooledWalk;

INLINE void finish_walk(__local Pool* pool, uint number, WalkExit exit) {
    __global struct Errands* errands = errands_of(pool->seats + number);
    __global uchar* state = pool->ray_states + 2 * number + SEGMENT_RAY;
    // A path that brings no light needs no more shading, except to write its passes.
    const bool is_lost = !KEEPS_PASSES && largest_xyz(exit.weight) == 0.0f;
    errands->of.exit = exit;
    errands->has_walked = !is_lost;
    *state = is_lost ? RAY_ABSENT : *state & ~RAY_UNDER_WAY;
    if (is_lost) note_ended(pool, number);
    atomic_dec(&pool->walks.unfinished);
}

KERNEL_BODY void take_walks(World world, __local Pool* pool, __global PooledWalk* kept) {
    __local Queue* queue = &pool->walks;
    const uint count = queue->count;
    const LocalWorld shapes = local_world(world);
    Walker walker = {{{0}}};
    int seat = kept->seat;
    if (seat >= 0) walker = kept->walker;
    uint number = 0;
    for (uint warp = whole_warp(), goes_on = true;;) {
        if (seat < 0 && takes_from(queue, count, &number)) {
            seat = pool->walks.list[number];
            walker.walk = errands_of(pool->seats + seat)->of.walk;
            start_walker(&walker);
            goes_on = true;
        }
        warp = lanes_where(warp, seat >= 0 && goes_on);
        if (seat < 0 || !goes_on) break;
        WalkExit exit;
        if (!take_walk_step(&shapes, &walker, &exit, world.steps)) {
            finish_walk(pool, seat, exit);
            seat = -1;
        }
        goes_on = is_worth_waiting(pool, queue, count);
    }
    kept->seat = seat;
    if (seat >= 0) kept->walker = walker;
}

/// A work-item's flight, which may last for several rounds.
typedef struct {
    int owner;  // as in queued_ray(); -1 for none
    Tracker tracker;
} PooledFlight;

/// Starts as shade_volume() or shade_shadow() would. False if the latter would not look at the media.
INLINE bool start_tracking(World world, const Launch* launch, __local Pool* pool, int owner,
                           Tracker* tracker) {
    __global Seat* seat = pool->seats + owner / 2;
    const int ray = owner & 1;
    world = world_at(world, launch, seat);
    Hit hit = load_hit(seat, ray, pool->ray_states[owner]);
    if (ray == SHADOW_RAY) {
        const Path path = load_path(world, seat, true);
        start_shadow_flight(world, tracker, &path, path.shadow.radiance, path.shadow.ray, hit.distance, 0);
        return reaches_light(&path.shadow, hit) || hit.is_clear;
    }
    Path path = load_path(world, seat, false);
    path.segments += 1;
    if (HAS_SHADOWLESS) split_at_shadowless(&path, hit);
    if (HAS_MEDIA) sample_flight(world, &path, &hit);
    start_flight(world, tracker, &path, hit.distance, 0);
    return true;
}

INLINE void finish_tracking(__local Pool* pool, int owner, const Tracker* tracker) {
    errands_of(pool->seats + owner / 2)->of.flights[owner & 1] = flight_of(tracker);
    pool->ray_states[owner] &= ~RAY_UNDER_WAY;
}

INLINE void count_steps(World world, Tracker* tracker) {
    *world.steps += tracker->ray.steps;
    tracker->ray.steps = 0;
}

/// Most rays meet no collision. They are answered here, where all the lanes start together.
KERNEL_BODY void sift_flights(World world, const Launch* launch, __local Pool* pool) {
    FOR_EACH_ENTRY(entry, pool->traced.count) {
        const int owner = pool->traced.list[entry];
        Tracker tracker;
        if (start_tracking(world, launch, pool, owner, &tracker) && seek_collision(&tracker))
            add_to_queue(&pool->flights, owner);
        else
            finish_tracking(pool, owner, &tracker);
        count_steps(world, &tracker);
    }
}

KERNEL_BODY void track_flights(World world, const Launch* launch, __local Pool* pool, PooledFlight* own) {
    __local Queue* queue = &pool->flights;
    const uint count = queue->count;
    uint number = 0;
    for (uint warp = whole_warp();;) {
        if (own->owner < 0 && takes_from(queue, count, &number)) {
            own->owner = pool->flights.list[number];
            start_tracking(world, launch, pool, own->owner, &own->tracker);
        }
        const bool is_busy = own->owner >= 0;
        if (!any_lane(warp, is_busy)) break;
        const bool collides = is_busy && seek_collision(&own->tracker);
        rejoin(warp);
        if (is_busy && !(collides && pass_collision(&own->tracker))) {
            finish_tracking(pool, own->owner, &own->tracker);
            atomic_dec(&queue->unfinished);
            own->owner = -1;
        }
        if (is_busy) count_steps(world, &own->tracker);
        if (!any_lane(warp, is_worth_waiting(pool, queue, count))) break;
    }
}
#endif
