// The kernel. Work-items stay resident and take jobs from a counter: a job is LANES neighbouring pixels of
// a block. A lane whose path ends starts its next sample at once.
//
// Nobody can tell beforehand how long a BVH will take. So a work-item that has used up its budget of steps
// finishes the samples that it has begun and pauses the launch, and the host launches it again.

#define JOBS_PER_BLOCK (TILE_PIXELS / LANES)
#define STEPS_PER_SHADING (4 * LANES)

/// What a work-item has yet to finish.
typedef struct {
    uint job;  // plus one; 0 for none
    int samples_taken[LANES];
} PausedJob;

/// A work-item's view of the launch.
typedef struct {
    __global uint* sums;
    __global SlotCounts* counts;
    __global PausedJob* paused;
    uint step_budget;
    uint samples, checksum;
} Launch;

/// Adds to a 64-bit sum with the 32-bit atomics that every device has.
INLINE void store_sum(Launch* launch, uint slot, int channel, int place, Fixed total) {
    if (total == 0) return;
    __global uint* halves = launch->sums + 2 * ((slot * CHANNELS + channel) * TILE_PIXELS + place);
    const uint low = (uint)total, before = atomic_add(halves, low);
    const uint high = (uint)(total >> 32) + (before + low < before ? 1u : 0u);
    if (high != 0) atomic_add(halves + 1, high);
    launch->checksum += low + high;
}

INLINE void store_count(Launch* launch, __global uint* counter, uint count) {
    atomic_add(counter, count);
    launch->checksum += count;
}

/// The rare samples that are very bright, or not a number.
INLINE void store_unusual(Launch* launch, uint slot, integer place, Vector radiance, mask wanted) {
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const float4 light = float4_in(radiance, lane);
#pragma unroll 1
        for (int channel = 0; channel < COLOUR_CHANNELS; ++channel) {
            const float value = channel == 0 ? light.x : channel == 1 ? light.y : light.z;
            store_sum(launch, slot, channel, integer_in(place, lane), excess_of(value));
        }
        if (light.x > SAMPLE_CAP || light.y > SAMPLE_CAP || light.z > SAMPLE_CAP)
            store_count(launch, &launch->counts[slot].capped, 1);
        if (isnan(light.x + light.y + light.z)) store_count(launch, &launch->counts[slot].nan, 1);
    }
}

/// The same excess, for the passes that hold light.
INLINE void store_pass_excess(Launch* launch, uint slot, integer place, const Path* path, mask wanted) {
    real values[ALL_CHANNELS];
    channel_values(path, values);
    UNROLL
    for (int channel = DENOISER_CHANNELS; channel < CHANNELS; ++channel) {
        const real value = wanted ? values[channel] : REAL(0.0f);
        if (!ANY(value > USUAL_LIMIT)) continue;
#pragma unroll 1
        for (int lane = 0; lane < LANES; ++lane)
            store_sum(launch, slot, channel, integer_in(place, lane), excess_of(real_in(value, lane)));
    }
}

INLINE uint lane_total(integer values) {
    const IntegerLanes lanes = {values};
    uint total = 0;
    for (int lane = 0; lane < LANES; ++lane) total += lanes.lane[lane];
    return total;
}

/// Each lane's pixel in the tile. They form 4x4 patches, so that a vector or a warp sees much the same thing.
INLINE integer place_of(uint job) {
    IntegerLanes order;
    for (int lane = 0; lane < LANES; ++lane) order.lane[lane] = job % JOBS_PER_BLOCK * LANES + lane;
    const integer column = (order.all & 3) | ((order.all >> 2) & 28);
    const integer row = ((order.all >> 2) & 3) | ((order.all >> 5) & 28);
    return row * TILE_SIDE + column;
}

INLINE void resume_job(Launch* launch, integer* sample, Sampler* sampler) {
    IntegerLanes next = {*sample}, phase;
    for (int lane = 0; lane < LANES; ++lane) {
        const int taken = launch->paused->samples_taken[lane];
        next.lane[lane] += taken;
        phase.lane[lane] = (int)phase_of(next.lane[lane]);
        launch->samples -= taken;
    }
    launch->paused->job = 0;
    *sample = next.all;
    sampler->phase = as_bits(phase.all);
}

INLINE void pause_job(Launch* launch, uint job, integer taken) {
    launch->paused->job = job + 1;
    for (int lane = 0; lane < LANES; ++lane) launch->paused->samples_taken[lane] = integer_in(taken, lane);
}

INLINE void run_job(World world, Launch* launch, __global const Block* block, uint job, bool resumes) {
    const integer column = place_of(job) & (TILE_SIDE - 1), row = place_of(job) / TILE_SIDE;
    const mask inside = column < (int)block->width && row < (int)block->height;
    if (!ANY(inside)) return;

    const integer x = column + (int)block->x, y = row + (int)block->y;
    const Pixel pixel = {to_real(x) * block->pixel_width, to_real(y) * block->pixel_height,
                         block->pixel_width, block->pixel_height};
    integer end = INTEGER(block->first_sample + block->sample_count);
    integer sample = inside ? INTEGER(block->first_sample) : end, segments = INTEGER(0);
    Sampler sampler = {BITS(phase_of(block->first_sample)),
                       pixel_shift(as_bits(x), as_bits(y), block->seed_low, block->seed_high)};
    if (resumes) resume_job(launch, &sample, &sampler);
    struct TrainingLog log;
    world.log = &log;
    world.trains = block->trains;
    Sum channels[ALL_CHANNELS] = {0};
    Path path = {0};
    start_path(world, &path, !INTEGER(0), pixel, sampler);
#if TAKES_TURNS
    StackEntry stack[STACK_SIZE];
    Traversal traversal = {.child = TRAVERSAL_DONE};
    mask verdict = 0;
#endif
    do {
        const mask alive = LANES == 1 ? !INTEGER(0) : sample < end;
#if TAKES_TURNS
        const mask goes_on = take_turn(world, &path, &traversal, stack, &verdict);
        *world.steps += STEPS_PER_TURN;
#else
        const mask goes_on = advance(world, &path, alive);
        if (HAS_BVH) *world.steps += STEPS_PER_SHADING;
#endif
        const mask ended = alive && !goes_on;
        if (ANY(ended)) {
            add_path(channels, &path, ended);
            if (CHANNELS > DENOISER_CHANNELS)
                store_pass_excess(launch, block->slot, place_of(job), &path, ended);
            train_path(world, path.segments, average(path.radiance), ended);
            const mask unusual =
                ended && !(path.radiance.x + path.radiance.y + path.radiance.z < USUAL_LIMIT);
            if (ANY(unusual)) store_unusual(launch, block->slot, place_of(job), path.radiance, unusual);
            segments = ended ? segments + path.segments : segments;
            if (HAS_BVH && *world.steps > launch->step_budget) end = min(end, sample + 1);
            sample = ended ? sample + 1 : sample;
            sampler.phase = ended ? next_phase(sampler.phase, sample) : sampler.phase;
        }
        // Idle lanes restart too: left alone they drift into NaNs and denormals, which are slow on a CPU.
        if (ANY(!goes_on)) start_path(world, &path, !goes_on, pixel, sampler);
    } while (ANY(sample < end));

    const IntegerLanes place = {place_of(job)};
    UNROLL
    for (int channel = 0; channel < CHANNELS; ++channel) {
        const IntegerLanes whole = {channels[channel].whole}, fraction = {channels[channel].fraction};
        for (int lane = 0; lane < LANES; ++lane) {
            store_sum(launch, block->slot, channel, place.lane[lane],
                      fixed_point(whole.lane[lane], fraction.lane[lane]));
        }
    }
    store_count(launch, launch->counts[block->slot].segments + job % SEGMENT_COUNTERS, lane_total(segments));
    const integer taken = inside ? sample - (int)block->first_sample : INTEGER(0);
    launch->samples += lane_total(taken);
    if (HAS_BVH && ANY(inside && taken < (int)block->sample_count)) pause_job(launch, job, taken);
}

__kernel void render(WORLD_PARAMETERS, __global const Block* blocks, uint block_count, __global Tally* tally,
                     uint slot_count, __global const float4* learned, __global uint* training,
                     __global PausedJob* paused_jobs, uint step_budget) {
    if (HAS_BVH && *(volatile __global uint*)&tally->paused != 0) return;
    uint steps = 0;
    World world = WORLD_FROM_PARAMETERS;
    world.learned = learned;
    world.training = training;
    world.steps = &steps;
    __global uint* sums = (__global uint*)tally + TALLY_BYTES / sizeof(uint);
    Launch launch = {sums,
                     (__global SlotCounts*)(sums + 2 * CHANNELS * TILE_PIXELS * slot_count),
                     paused_jobs + get_global_id(0),
                     step_budget,
                     0,
                     0};
    for (bool resumes = HAS_BVH && launch.paused->job != 0; steps <= step_budget; resumes = false) {
        const uint job = resumes ? launch.paused->job - 1 : atomic_inc(&tally->next_job);
        if (job >= block_count * JOBS_PER_BLOCK) break;
        run_job(world, &launch, blocks + job / JOBS_PER_BLOCK, job, resumes);
    }
    if (launch.samples == 0) return;
    atomic_add(&tally->samples, launch.samples);
    atomic_add(&tally->checksum, launch.checksum);
    if (steps > step_budget) atomic_inc(&tally->paused);
}
