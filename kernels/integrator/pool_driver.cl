// The stages for a GPU whose materials are shader graphs. Lanes that ran different programs would take turns,
// and a path's state would not fit in the registers beside a program's. So each work-group keeps a pool of
// paths, and takes all of them through one pass before the next, with the hits sorted by material. That is
// wavefront path tracing (Laine, Karras and Aila 2013) within one kernel.

#if POOLS_PATHS
#define STEPS_PER_RAY_TAKEN 6    // idle lanes gather, so that they take new rays together
#define STEPS_AFTER_LAST_RAY 12  // then a search waits for the next round, rather than the pool for it
#define WARP_LANES 32
#define NO_SEAT 0xffff
#define NO_JOB (~0u)
#define NOT_SHADED 0

#define END_PASS() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
/// The work-group shares out a list. A warp's lanes come together again before each entry: see warp.cl.
#define FOR_EACH_ENTRY(entry, count)                                       \
    for (uint entry = get_local_id(0), end = (count), warp = whole_warp(); \
         (warp = lanes_where(warp, entry < end)), entry < end; entry += get_local_size(0))

INLINE void store_sample(World world, Launch* launch, __global Seat* seat) {
    world = world_at(world, launch, seat);
    const Path path = load_path(world, seat, false);
    Job job = {seat->job};
    finish_sample(world, launch, &job, &path, 1);
    if (is_unusual(&path)) store_unusual(launch, job.number, &path, 1);
    store_job(launch, &job);
}

/// Stores the samples that have ended, and starts others in their seats.
KERNEL_BODY void renew_paths(World world, Launch* launch, Pool pool, __global PausedJob* paused) {
    FOR_EACH_ENTRY(entry, pool.counts->ended) {
        const uint number = pool.ended[entry];
        __global Seat* seat = pool.seats + number;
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
            pool.ray_states[2 * number + SEGMENT_RAY] = RAY_ABSENT;
            atomic_dec(&pool.counts->seats_in_use);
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
typedef char SearchesFit[sizeof(PooledSearch) <= POOL_BYTES_PER_ITEM ? 1 : -1];

INLINE __global PooledSearch* search_after(__global int4* pools, uint paths_per_item) {
    const size_t rows = get_global_size(0) * paths_per_item * (POOL_BYTES_PER_PATH / sizeof(int4));
    return (__global PooledSearch*)(pools + rows) + get_global_id(0);
}

/// While others add to it. OpenCL 1.2 has no atomic load, but NVIDIA's volatile one is.
INLINE uint present_value(volatile __local uint* counter) {
    return ON_NVIDIA ? *counter : atomic_add(counter, 0);
}

KERNEL_BODY void trace_rays(World world, Pool pool, __global PooledSearch* kept, SearchStack stack) {
    const uint count = pool.counts->rays[SEGMENT_RAY] + pool.counts->rays[SHADOW_RAY];
    Search search = no_search();
    int owner = kept->owner, steps_left = STEPS_AFTER_LAST_RAY;
    if (owner >= 0) search = kept->search;
    uint number = 0;
    for (uint warp = whole_warp();;) {
        if (owner < 0 && number < count && (number = atomic_inc(&pool.counts->rays_taken)) < count)
            search = begin_search(world, queued_ray(pool, number, &owner));
        warp = lanes_where(warp, owner >= 0 && steps_left > 0);
        if (owner < 0 || steps_left <= 0) break;
        continue_search(world, &search, stack, STEPS_PER_RAY_TAKEN);
        *world.steps += STEPS_PER_RAY_TAKEN;
        if (present_value(&pool.counts->rays_taken) >= count) steps_left -= STEPS_PER_RAY_TAKEN;
        if (!is_answered(&search)) continue;
        pool.ray_states[owner] = store_hit(pool.seats + owner / 2, owner & 1, answer_of(&search));
        owner = -1;
    }
    kept->owner = owner;
    if (owner >= 0) kept->search = search;
}

/// Hits of one kind are shaded side by side.
INLINE uint shading_kind(World world, Hit hit) {
    if (hit.in_medium || (HAS_SPHERES && hit.id < world.data->first_with_record)) return 1;
    return 2 + (uint)point_of_hit(world, hit, 0).material_index % (SHADING_KINDS - 2);
}

/// Takes a path up to the next thing that has a material. Returns its kind, or NOT_SHADED if it has ended.
INLINE uint arrive(World world, __global Seat* seat, __global uchar* states) {
    const uint segment_state = states[SEGMENT_RAY], shadow_state = states[SHADOW_RAY];
    const Path before = load_path(world, seat, shadow_state != RAY_ABSENT);
    Path path = before;
    Hit hit = load_hit(seat, SEGMENT_RAY, segment_state);
    if (path.shadow.pending) {
        const Hit blocker = load_hit(seat, SHADOW_RAY, shadow_state);
        if (shade_shadow(world, &path, &path.shadow, blocker)) {
            store_words(&path, &before, 0, seat->shadow, PATH_WORD(shadow), PATH_WORD(shadow) + 4);
            return shading_kind(world, blocker);
        }
        states[SHADOW_RAY] = RAY_ABSENT;
    }
    const bool is_shaded = segment_state != RAY_ABSENT && shade_volume(world, &path, &hit, 1);
    if (HAS_PHASE || HAS_SHADOWLESS) states[SEGMENT_RAY] = store_hit(seat, SEGMENT_RAY, hit);
    store_path(seat, &path, &before, 0);
    return is_shaded ? shading_kind(world, hit) : NOT_SHADED;
}

KERNEL_BODY void receive_rays(World world, const Launch* launch, Pool pool) {
    FOR_EACH_ENTRY(number, pool.size) {
        __global uchar* states = pool.ray_states + 2 * number;
        uint kind = NOT_SHADED;
        if (((states[SEGMENT_RAY] | states[SHADOW_RAY]) & (RAY_UNDER_WAY | RAY_ANSWERED)) == RAY_ANSWERED) {
            kind = arrive(world_at(world, launch, pool.seats + number), pool.seats + number, states);
            if (kind == NOT_SHADED)
                note_ended(pool, number);
            else
                atomic_inc(pool.counts->of_kind + kind);
        }
        pool.kinds[number] = (uchar)kind;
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
INLINE void place_kinds(Pool pool) {
    __local PoolCounts* counts = pool.counts;
    for (uint kind = get_local_id(0); kind < SHADING_KINDS; kind += get_local_size(0)) {
        const uint count = counts->of_kind[kind];
        if (count == 0) continue;
        uint start = 0;
        for (uint other = 0; other < SHADING_KINDS; ++other) {
            const uint others = counts->of_kind[other];
            if (is_common(others) == is_common(count) ? other < kind : is_common(others))
                start += places_for(others);
        }
        counts->next_of_kind[kind] = start;
        for (uint spare = count; spare < places_for(count); ++spare) pool.to_shade[start + spare] = NO_SEAT;
        atomic_add(&counts->to_shade, places_for(count));
    }
}

INLINE void forget_kinds(Pool pool) {
    for (uint kind = get_local_id(0); kind < SHADING_KINDS; kind += get_local_size(0))
        pool.counts->of_kind[kind] = 0;
}

INLINE void sort_hits(Pool pool) {
    forget_kinds(pool);
    for (uint number = get_local_id(0); number < pool.size; number += get_local_size(0)) {
        const uint kind = pool.kinds[number];
        if (kind != NOT_SHADED) pool.to_shade[atomic_inc(pool.counts->next_of_kind + kind)] = (ushort)number;
    }
}

INLINE Path path_to_shade(World world, __global const Seat* seat, bool on_glass) {
    Path path = load_path(world, seat, on_glass);
    if (on_glass) path.sampler = seat->shadow_sampler;
    return path;
}

KERNEL_BODY void shade_seat(World world, const Launch* launch, Pool pool, uint number) {
    __global Seat* seat = pool.seats + number;
    __global uchar* states = pool.ray_states + 2 * number;
    world = world_at(world, launch, seat);
    const bool on_glass = HAS_CLEAR_GLASS && states[SHADOW_RAY] != RAY_ABSENT;
    const int ray = on_glass ? SHADOW_RAY : SEGMENT_RAY;
    Path path = path_to_shade(world, seat, on_glass);
    Closures closures[1];
    ShadingPoint point = point_to_shade(world, &path, load_hit(seat, ray, states[ray]), closures, on_glass);
    // Loaded again, it takes no registers while the graph runs.
    const Path before = path = path_to_shade(world, seat, on_glass);
    const bool goes_on = shade_point(world, &path, &point, on_glass);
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

INLINE void open_pool(Pool pool) {
    for (uint number = get_local_id(0); number < pool.size; number += get_local_size(0)) {
        pool.seats[number].job = NO_JOB;
        pool.seats[number].log.photon_light.all = 0.0f;
        pool.ray_states[2 * number + SEGMENT_RAY] = pool.ray_states[2 * number + SHADOW_RAY] = RAY_ABSENT;
        pool.ended[number] = (ushort)number;
    }
    forget_kinds(pool);
    if (get_local_id(0) > 0) return;
    pool.counts->seats_in_use = pool.counts->ended = pool.size;
    pool.counts->rays[SEGMENT_RAY] = pool.counts->rays[SHADOW_RAY] = pool.counts->rays_taken = 0;
}

__kernel void render(RENDER_PARAMETERS, __global int4* pools, uint paths_per_item) {
    __local PoolCounts counts;
    uint steps = 0;
    World world = WORLD_FROM_PARAMETERS;
    prepare_world(&world, learned, training, photons);
    world.steps = &steps;
    Launch launch = start_launch(blocks, block_count, tally, slot_count, paused_jobs, step_budget);
    // A small launch is spread over all the work-groups.
    const uint room = paths_per_item * get_local_size(0);
    const Pool pool =
        pool_in(pools, room, min(room, launch.job_count / (uint)get_num_groups(0) + 1), &counts);
    __global PooledSearch* search = search_after(pools, paths_per_item);
    search->owner = -1;
    SearchStack stack;
    open_pool(pool);
    END_PASS();
    for (;;) {
        renew_paths(world, &launch, pool, paused_jobs + get_group_id(0) * room);
        END_PASS();
        if (counts.seats_in_use == 0) break;
        if (get_local_id(0) == 0) counts.ended = counts.to_shade = 0;
        trace_rays(world, pool, search, stack);
        END_PASS();
        if (get_local_id(0) == 0) counts.rays[SEGMENT_RAY] = counts.rays[SHADOW_RAY] = counts.rays_taken = 0;
        receive_rays(world, &launch, pool);
        END_PASS();
        place_kinds(pool);
        END_PASS();
        sort_hits(pool);
        END_PASS();
        // Warps that keep in step fetch the long code of shading only once.
        for (uint first = 0; first < counts.to_shade; first += get_local_size(0)) {
            const uint entry = first + get_local_id(0);
            const uint number = entry < counts.to_shade ? pool.to_shade[entry] : NO_SEAT;
            if (number != NO_SEAT) shade_seat(world, &launch, pool, number);
            END_PASS();
        }
    }
    end_launch(&launch, steps);
}
#endif
