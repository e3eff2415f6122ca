// Work-items stay resident and take jobs from a counter: a job is LANES neighbouring pixels of a block.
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
    __global const Block* blocks;
    uint job_count;
    __global Tally* tally;
    __global uint* sums;
    __global SlotCounts* counts;
    __global PausedJob* paused;
    uint step_budget;
    uint samples, checksum;
} Launch;

#define RENDER_PARAMETERS                                                                    \
    WORLD_PARAMETERS, __global const Block *blocks, uint block_count, __global Tally *tally, \
        uint slot_count, __global const float4 *learned, __global uint *training,            \
        __global PausedJob *paused_jobs, uint step_budget, __global uint *photons

INLINE Launch start_launch(__global const Block* blocks, uint block_count, __global Tally* tally,
                           uint slot_count, __global PausedJob* paused, uint step_budget) {
    __global uint* sums = (__global uint*)tally + TALLY_BYTES / sizeof(uint);
    const Launch launch = {blocks,
                           block_count * JOBS_PER_BLOCK,
                           tally,
                           sums,
                           (__global SlotCounts*)(sums + 2 * CHANNELS * TILE_PIXELS * slot_count),
                           paused,
                           step_budget,
                           0,
                           0};
    return launch;
}

INLINE void end_launch(const Launch* launch, uint steps) {
    if (steps > launch->step_budget) atomic_inc(&launch->tally->paused);
    if (launch->samples == 0) return;
    atomic_add(&launch->tally->samples, launch->samples);
    atomic_add(&launch->tally->checksum, launch->checksum);
}

INLINE void store_sum(Launch* launch, uint slot, int channel, int place, Fixed total) {
    launch->checksum +=
        add_to_halves(launch->sums + 2 * ((slot * CHANNELS + channel) * TILE_PIXELS + place), total);
}

INLINE void store_count(Launch* launch, __global uint* counter, uint count) {
    atomic_add(counter, count);
    launch->checksum += count;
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

typedef struct {
    uint number;
    Pixel pixel;
    Sampler sampler;
    integer first, sample, end;  // a lane may be given an earlier end than its block's
    integer segments;
    Sum channels[ALL_CHANNELS];
} Job;

INLINE __global const Block* block_of(const Launch* launch, uint job) {
    return launch->blocks + job / JOBS_PER_BLOCK;
}

/// Sets a job going, with `taken` samples behind each lane. False if it has none left.
INLINE bool open_job(const Launch* launch, Job* job, uint number, integer taken) {
    __global const Block* block = block_of(launch, number);
    const integer column = place_of(number) & (TILE_SIDE - 1), row = place_of(number) / TILE_SIDE;
    const mask inside = column < (int)block->width && row < (int)block->height;
    const integer x = column + (int)block->x, y = row + (int)block->y;
    const integer end = INTEGER(block->first_sample + block->sample_count);
    const integer first = inside ? taken + (int)block->first_sample : end;
    IntegerLanes phase;
    for (int lane = 0; lane < LANES; ++lane) phase.lane[lane] = (int)phase_of(integer_in(first, lane));
    const Job opened = {
        number,
        {to_real(x) * block->pixel_width, to_real(y) * block->pixel_height, block->pixel_width,
         block->pixel_height},
        {as_bits(phase.all), pixel_shift(as_bits(x), as_bits(y), block->seed_low, block->seed_high), first},
        first,
        first,
        end};
    *job = opened;
    return ANY(first < end);
}

/// Stores what a Sum cannot hold of the samples that have just ended, and counts the capped and the NaN.
INLINE void store_unusual(Launch* launch, uint job, const Path* path, mask wanted) {
    const uint slot = block_of(launch, job)->slot;
    real values[ALL_CHANNELS];
    channel_values(path, values);
#pragma unroll 1
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        FOR_EACH_CHANNEL(0) {
            if (!may_be_bright(channel)) continue;
            store_sum(launch, slot, channel, integer_in(place_of(job), lane),
                      excess_of(real_in(values[channel], lane)));
        }
        const float4 light = float4_in(path->radiance, lane);
        if (light.x > SAMPLE_CAP || light.y > SAMPLE_CAP || light.z > SAMPLE_CAP)
            store_count(launch, &launch->counts[slot].capped, 1);
        if (isnan(light.x + light.y + light.z)) store_count(launch, &launch->counts[slot].nan, 1);
    }
}

INLINE void finish_sample(World world, Launch* launch, Job* job, const Path* path, mask ended) {
    add_path(job->channels, path, ended);
    train_path(world, path->segments, average(path->radiance), ended);
    train_photon_count(world, path, ended);
    job->segments = ended ? job->segments + path->segments : job->segments;
    const mask unusual = ended && is_unusual(path);
    if (LANES > 1 && ANY(unusual)) store_unusual(launch, job->number, path, unusual);
    // An atomic in a GPU's loop slows every sample, so a single lane leaves the loop to store an unusual one.
    mask stops = LANES == 1 ? unusual : INTEGER(0);
    if (HAS_BVH) stops = stops || BITS(*world.steps) > launch->step_budget;
    job->end = stops ? min(job->end, job->sample + 1) : job->end;
    job->sample = ended ? job->sample + 1 : job->sample;
    job->sampler.phase = ended ? next_phase(job->sampler.phase, job->sample) : job->sampler.phase;
    job->sampler.index = job->sample;
}

INLINE void store_job(Launch* launch, const Job* job) {
    const uint slot = block_of(launch, job->number)->slot;
    const IntegerLanes place = {place_of(job->number)};
    FOR_EACH_CHANNEL(0) {
        const IntegerLanes whole = {job->channels[channel].whole},
                           fraction = {job->channels[channel].fraction};
        for (int lane = 0; lane < LANES; ++lane)
            store_sum(launch, slot, channel, place.lane[lane],
                      fixed_point(whole.lane[lane], fraction.lane[lane]));
    }
    store_count(launch, launch->counts[slot].segments + job->number % SEGMENT_COUNTERS,
                lane_total(job->segments));
    launch->samples += lane_total(job->sample - job->first);
}

/// Opens the rest of the job `number`, or else a new one. False if there is none, or no budget for one.
INLINE bool next_job(Launch* launch, Job* job, uint number, integer taken, bool within_budget) {
    for (;; taken = INTEGER(0)) {
        if (number < launch->job_count && open_job(launch, job, number, taken)) break;
        if (!within_budget) return false;
        number = atomic_inc(&launch->tally->next_job);
        if (number >= launch->job_count) return false;
    }
    if (within_budget) return true;
    launch->paused->job = number + 1;
    for (int lane = 0; lane < LANES; ++lane) launch->paused->samples_taken[lane] = integer_in(taken, lane);
    return false;
}
