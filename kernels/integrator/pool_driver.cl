// The stages for a GPU whose materials are shader graphs. Lanes that ran different programs would take turns,
// and a path's state would not fit in the registers beside a program's. So each work-group keeps a pool of
// paths, and takes all of them through one pass before the next, with the hits sorted by material. That is
// wavefront path tracing (Laine, Karras and Aila 2013) within one kernel.

#if POOLS_PATHS
#define STEPS_PER_RAY_TAKEN 6  // idle lanes gather, so that they take new rays together
#define WARP_LANES 32
#define NO_SEAT 0xffff
#define NO_JOB (~0u)
#define NOT_SHADED 0

INLINE void store_sample(World world, Launch* launch, __global Seat* seat) {
    world = world_at(world, launch, seat);
    const Path path = load_path(world, seat, false);
    Job job = {seat->job};
    finish_sample(world, launch, &job, &path, 1);
    if (is_unusual(&path)) store_unusual(launch, job.number, &path, 1);
    store_job(launch, &job);
}

/// Stores the samples that have ended, and starts others in their seats.
KERNEL_BODY void renew_paths(World world, Launch* launch, __local Pool* pool, __global PausedJob* paused) {
    FOR_EACH_ENTRY(entry, pool->ended_count) {
        const uint number = pool->ended[entry];
        __global Seat* seat = pool->seats + number;
        Job job = {seat->job};
        int taken = seat->samples_taken + 1;
        launch->paused = paused + number;
        if (job.number != NO_JOB) {
            store_sample(world, launch, seat);
        } else {
            job.number = launch->paused->job - 1u;
            taken = launch->paused->samples_taken[0];
            launch->paused->job = 0;
        }
        if (!next_job(launch, &job, job.number, taken, *world.steps <= launch->step_budget)) {
            pool->ray_states[2 * number + SEGMENT_RAY] = RAY_ABSENT;
            atomic_dec(&pool->seats_in_use);
            continue;
        }
        seat->job = job.number;
        seat->samples_taken = job.sample - (int)block_of(launch, job.number)->first_sample;
        const World own = world_at(world, launch, seat);
        Path path = {0};
        start_path(own, &path, 1, job.pixel, job.sampler);
        queue_ray(pool, number, SEGMENT_RAY, segment_query(own, &path));
        const Path before = load_path(own, seat, false);
        store_path(seat, &path, &before, PATH_WORD(media));
    }
}

/// A work-item's search, which may last for several rounds.
typedef struct {
    Search search;
    int owner;  // as in queued_ray(); -1 for none
} PooledSearch;

/// What a work-item keeps from one round to the next.
typedef struct {
    PooledSearch search;
    PooledWalk walk;
} Unfinished;
typedef char ItemsFit[sizeof(Unfinished) <= POOL_BYTES_PER_ITEM ? 1 : -1];

INLINE __global Unfinished* unfinished_after(__global int4* pools, uint paths_per_item) {
    const size_t rows = get_global_size(0) * paths_per_item * (POOL_BYTES_PER_PATH / sizeof(int4));
    return (__global Unfinished*)(pools + rows) + WORK_ITEM;
}

INLINE void finish_search(__local Pool* pool, int owner, Hit hit) {
    const uchar state = store_hit(pool->seats + owner / 2, owner & 1, hit);
    pool->ray_states[owner] = POOL_TRACKS ? state | RAY_UNDER_WAY : state;
    if (POOL_TRACKS) add_to_queue(&pool->traced, owner);
    atomic_dec(&pool->searches.unfinished);
}

KERNEL_BODY void trace_rays(World world, __local Pool* pool, __global PooledSearch* kept, SearchStack stack) {
    __local Queue* queue = &pool->searches;
    const uint count = queue->count;
    Search search = no_search();
    int owner = kept->owner;
    if (owner >= 0) search = kept->search;
    uint number = 0;
    for (uint warp = whole_warp(), goes_on = true;;) {
        if (owner < 0 && takes_from(queue, count, &number)) {
            search = begin_search(world, queued_ray(pool, number, &owner));
            goes_on = true;
        }
        warp = lanes_where(warp, owner >= 0 && goes_on);
        if (owner < 0 || !goes_on) break;
        continue_search(world, &search, stack, STEPS_PER_RAY_TAKEN);
        *world.steps += STEPS_PER_RAY_TAKEN;
        goes_on = is_worth_waiting(pool, queue, count);
        if (!is_answered(&search)) continue;
        finish_search(pool, owner, answer_of(&search));
        owner = -1;
    }
    kept->owner = owner;
    if (owner >= 0) kept->search = search;
}

/// Hits of one kind are shaded side by side.
INLINE uint shading_kind(World world, Hit hit, bool has_walked) {
    if (hit.in_medium || (HAS_SPHERES && hit.id < world.data->first_with_record)) return 1;
    const uint material = point_of_hit(world, hit, 0).material_index;
    return 2 + (material + (has_walked ? SHADING_KINDS / 2 : 0)) % (SHADING_KINDS - 2);
}

/// Takes a path up to the next thing that has a material. Returns its kind, or NOT_SHADED if it has ended.
INLINE uint arrive(World world, __global Seat* seat, __global uchar* states) {
    const uint segment_state = states[SEGMENT_RAY], shadow_state = states[SHADOW_RAY];
    Hit hit = load_hit(seat, SEGMENT_RAY, segment_state);
    if (POOL_WALKS && world.errands->has_walked) return shading_kind(world, hit, true);
    const Path before = load_path(world, seat, shadow_state != RAY_ABSENT);
    Path path = before;
    if (path.shadow.pending) {
        const Hit blocker = load_hit(seat, SHADOW_RAY, shadow_state);
        if (shade_shadow(world, &path, &path.shadow, blocker)) {
            store_words(&path, &before, 0, seat->shadow, PATH_WORD(shadow), PATH_WORD(shadow) + 4);
            return shading_kind(world, blocker, false);
        }
        states[SHADOW_RAY] = RAY_ABSENT;
    }
    const bool is_shaded = segment_state != RAY_ABSENT && shade_volume(world, &path, &hit, 1);
    if (HAS_PHASE || HAS_SHADOWLESS) states[SEGMENT_RAY] = store_hit(seat, SEGMENT_RAY, hit);
    store_path(seat, &path, &before, 0);
    return is_shaded ? shading_kind(world, hit, false) : NOT_SHADED;
}

INLINE void list_arrivals(__local Pool* pool) {
    for (uint number = get_local_id(0); number < pool->size; number += get_local_size(0)) {
        __global const uchar* states = pool->ray_states + 2 * number;
        if (((states[SEGMENT_RAY] | states[SHADOW_RAY]) & (RAY_UNDER_WAY | RAY_ANSWERED)) == RAY_ANSWERED)
            pool->arrived[atomic_inc(&pool->arrived_count)] = (ushort)number;
    }
}

KERNEL_BODY void receive_rays(World world, const Launch* launch, __local Pool* pool) {
    FOR_EACH_ENTRY(entry, pool->arrived_count) {
        const uint number = pool->arrived[entry];
        __global Seat* seat = pool->seats + number;
        const uint kind = arrive(world_at(world, launch, seat), seat, pool->ray_states + 2 * number);
        if (kind == NOT_SHADED)
            note_ended(pool, number);
        else
            atomic_inc(pool->of_kind + kind);
        pool->kinds[entry] = (uchar)kind;
    }
}

INLINE bool is_common(uint count) {
    return count >= 4 * WARP_LANES;
}

INLINE uint places_for(uint count) {
    return is_common(count) ? (count + WARP_LANES - 1) / WARP_LANES * WARP_LANES : count;
}

/// The first half of a counting sort. The common kinds come first, and fill whole warps: the others would
/// wait for one that ran two programs.
INLINE void place_kinds(__local Pool* pool) {
    for (uint kind = get_local_id(0); kind < SHADING_KINDS; kind += get_local_size(0)) {
        const uint count = pool->of_kind[kind];
        if (count == 0) continue;
        uint start = 0;
        for (uint other = 0; other < SHADING_KINDS; ++other) {
            const uint others = pool->of_kind[other];
            if (is_common(others) == is_common(count) ? other < kind : is_common(others))
                start += places_for(others);
        }
        pool->next_of_kind[kind] = start;
        for (uint spare = count; spare < places_for(count); ++spare) pool->to_shade[start + spare] = NO_SEAT;
        atomic_add(&pool->shaded_count, places_for(count));
    }
}

INLINE void forget_kinds(__local Pool* pool) {
    for (uint kind = get_local_id(0); kind < SHADING_KINDS; kind += get_local_size(0))
        pool->of_kind[kind] = 0;
}

INLINE void sort_hits(__local Pool* pool) {
    forget_kinds(pool);
    for (uint entry = get_local_id(0); entry < pool->arrived_count; entry += get_local_size(0)) {
        const uint kind = pool->kinds[entry];
        if (kind != NOT_SHADED) pool->to_shade[atomic_inc(pool->next_of_kind + kind)] = pool->arrived[entry];
    }
}

INLINE Path path_to_shade(World world, __global const Seat* seat, bool on_glass) {
    Path path = load_path(world, seat, on_glass);
    if (on_glass) path.sampler = seat->shadow_sampler;
    return path;
}

KERNEL_BODY void shade_seat(World world, const Launch* launch, __local Pool* pool, uint number) {
    __global Seat* seat = pool->seats + number;
    __global uchar* states = pool->ray_states + 2 * number;
    world = world_at(world, launch, seat);
    const bool on_glass = HAS_CLEAR_GLASS && states[SHADOW_RAY] != RAY_ABSENT;
    const int ray = on_glass ? SHADOW_RAY : SEGMENT_RAY;
    Path path = path_to_shade(world, seat, on_glass);
    Closures closures[1];
    ShadingPoint point = point_to_shade(world, &path, load_hit(seat, ray, states[ray]), closures, on_glass);
    // Loaded again, it takes no registers while the graph runs.
    const Path before = path = path_to_shade(world, seat, on_glass);
    const int outcome = shade_point(world, &path, &point, on_glass);
    if (POOL_WALKS && outcome == RAY_AWAITS_WALK) {
        states[ray] |= RAY_UNDER_WAY;
        add_to_queue(&pool->walks, number);
        store_path(seat, &path, &before, 0);
        return;
    }
    if (POOL_WALKS) world.errands->has_walked = false;
    const bool goes_on = outcome == RAY_GOES_ON;
    states[ray] = RAY_ABSENT;
    if (on_glass) path.shadow.pending = goes_on;
    if (path.shadow.pending) {
        store_shadow(world, seat, &path);
        queue_ray(pool, number, SHADOW_RAY, pending_query(&path));
    } else if (!goes_on && states[SEGMENT_RAY] == RAY_ABSENT) {
        note_ended(pool, number);
    }
    if (on_glass) return;
    if (goes_on) queue_ray(pool, number, SEGMENT_RAY, segment_query(world, &path));
    store_path(seat, &path, &before, PATH_WORD(media));
}

INLINE void open_pool(__local Pool* pool) {
    for (uint number = get_local_id(0); number < pool->size; number += get_local_size(0)) {
        pool->seats[number].job = NO_JOB;
        pool->seats[number].log.photon_light.all = 0.0f;
        if (POOL_WALKS) errands_of(pool->seats + number)->has_walked = false;
        pool->ray_states[2 * number + SEGMENT_RAY] = pool->ray_states[2 * number + SHADOW_RAY] = RAY_ABSENT;
        pool->ended[number] = (ushort)number;
    }
    forget_kinds(pool);
}

/// For one work-item, once a round's rays and walks are all queued.
INLINE void open_round(__local Pool* pool) {
    pool->ended_count = pool->arrived_count = pool->shaded_count = pool->traced.count = pool->flights.count =
        0;
    pool->searches.count = pool->ray_counts[SEGMENT_RAY] + pool->ray_counts[SHADOW_RAY];
    open_queue(&pool->searches);
    open_queue(&pool->walks);
}

/// PoCL 3.1's compiler crashes if the pool is a variable of the kernel's own.
__kernel void render(RENDER_PARAMETERS, __global int4* pools, uint paths_per_item, __local Pool* pool) {
    uint steps = 0;
    WorldData world = WORLD_FROM_PARAMETERS;
    prepare_world(&world, learned, training, photons);
    world.steps = &steps;
    Launch launch = start_launch(blocks, block_count, tally, slot_count, paused_jobs, step_budget);
    // A small launch is spread over all the work-groups.
    const uint room = paths_per_item * get_local_size(0);
    if (get_local_id(0) == 0)
        lay_out_pool(pool, pools, room, min(room, launch.job_count / (uint)get_num_groups(0) + 1));
    END_PASS();
    __global Unfinished* unfinished = unfinished_after(pools, paths_per_item);
    PooledFlight flight;
    unfinished->search.owner = unfinished->walk.seat = flight.owner = -1;
    SearchStack stack;
    open_pool(pool);
    END_PASS();
    for (;;) {
        renew_paths(world, &launch, pool, paused_jobs + get_group_id(0) * room);
        END_PASS();
        if (pool->seats_in_use == 0) break;
        if (get_local_id(0) == 0) open_round(pool);
        END_PASS();
        trace_rays(world, pool, &unfinished->search, stack);
        if (POOL_WALKS) {
            END_PASS();
            take_walks(world, pool, &unfinished->walk);
        }
        if (POOL_TRACKS) {
            END_PASS();
            sift_flights(world, &launch, pool);
            END_PASS();
            if (get_local_id(0) == 0) open_queue(&pool->flights);
            END_PASS();
            track_flights(world, &launch, pool, &flight);
        }
        END_PASS();
        if (get_local_id(0) == 0)
            pool->ray_counts[SEGMENT_RAY] = pool->ray_counts[SHADOW_RAY] = pool->walks.count = 0;
        list_arrivals(pool);
        // All have waited for the busiest, so its steps count against the budget of each.
        atomic_max(&pool->steps, steps);
        END_PASS();
        steps = pool->steps;
        receive_rays(world, &launch, pool);
        END_PASS();
        place_kinds(pool);
        END_PASS();
        sort_hits(pool);
        END_PASS();
        // Warps that keep in step fetch the long code of shading only once.
        for (uint first = 0; first < pool->shaded_count; first += get_local_size(0)) {
            const uint entry = first + get_local_id(0);
            const uint number = entry < pool->shaded_count ? pool->to_shade[entry] : NO_SEAT;
            if (number != NO_SEAT) shade_seat(world, &launch, pool, number);
            END_PASS();
        }
    }
    end_launch(&launch, steps);
}
#endif
