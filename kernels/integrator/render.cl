// The kernel, where each lane keeps to one path. A lane whose path ends starts its next sample at once.

#if !POOLS_PATHS
// Paths among triangles differ so much in length that a GPU's lane does not wait for its warp to finish a
// job. Nor must one whose warp may be waiting for it at a barrier.
#define CHANGES_JOBS_ALONE (TAKES_TURNS && (HAS_TRIANGLES || SHADES_TOGETHER))

INLINE void run_jobs(WorldData world, Launch* launch) {
    // The first is what the last launch left to this work-item, if anything.
    Job job = {HAS_BVH ? launch->paused->job - 1u : ~0u};
    IntegerLanes taken = {INTEGER(0)};
    if (job.number != ~0u) {
        for (int lane = 0; lane < LANES; ++lane) taken.lane[lane] = launch->paused->samples_taken[lane];
        launch->paused->job = 0;
    }
    Path path = {0};
#if TAKES_TURNS
    SearchStack stack;
    Turn turn = {no_search(), false, true};
#endif
    bool has_job = false, out_of_jobs = false;
    for (uint warp = whole_warp();;) {
        if (!has_job && !out_of_jobs &&
            (has_job = next_job(launch, &job, job.number, taken.all, *world.steps <= launch->step_budget))) {
            use_block(&world, block_of(launch, job.number));
            start_path(world, &path, !INTEGER(0), job.pixel, job.sampler);
        }
        const uint working = lanes_where(warp, has_job);
        if (!SHADES_TOGETHER && !has_job) return;
        if (!SHADES_TOGETHER) warp = working;
        out_of_jobs = !has_job;
        do {
            const mask alive = LANES == 1 ? !INTEGER(0) : job.sample < job.end;
#if TAKES_TURNS
            if (has_job) search_for_a_turn(world, &path, &turn, stack, working);
            if (SHADES_TOGETHER && !any_in_work_group(has_job)) return;
            if (out_of_jobs) break;
            const mask goes_on = shade_arrival(world, &path, &turn);
#else
            const mask goes_on = advance(world, &path, alive);
            if (HAS_BVH) *world.steps += STEPS_PER_SHADING;
#endif
            if (ANY(alive && !goes_on)) finish_sample(world, launch, &job, &path, alive && !goes_on);
            has_job = ANY(job.sample < job.end);
            // Idle lanes restart too: left alone they drift into NaNs and denormals, which are slow on a CPU.
            if (has_job && ANY(!goes_on)) start_path(world, &path, !goes_on, job.pixel, job.sampler);
        } while (has_job && !CHANGES_JOBS_ALONE);
        if (has_job || out_of_jobs) continue;
        if (LANES == 1 && ANY(is_unusual(&path))) store_unusual(launch, job.number, &path, !INTEGER(0));
        store_job(launch, &job);
        taken.all = job.sample - (int)block_of(launch, job.number)->first_sample;
    }
}

KERNEL_BODY void run_work_item(WorldData world, Launch launch) {
    uint steps = 0;
    world.steps = &steps;
    struct TrainingLog log;
    log.photon_light.all = REAL(0.0f);
    world.log = &log;
    struct Footprint footprint;
    world.footprint = &footprint;
    run_jobs(world, &launch);
    end_launch(&launch, steps);
}

__kernel void render(RENDER_PARAMETERS) {
    if (HAS_BVH && *(volatile __global uint*)&tally->paused != 0) return;
    WorldData world = WORLD_FROM_PARAMETERS;
    prepare_world(&world, learned, training, photons);
    run_work_item(world,
                  start_launch(blocks, block_count, tally, slot_count, paused_jobs + WORK_ITEM, step_budget));
}
#endif
