// The kernel. Work-items stay resident and take jobs from a counter: a job is LANES neighbouring pixels of
// a block. A lane whose path ends starts its next sample at once.

#define JOBS_PER_BLOCK (TILE_PIXELS / LANES)
#define SAMPLE_CAP 0x1p20f
#define ROUNDS_TO_WHOLE 0x1p23f  // adding these leaves a rounded integer in a float's low bits
#define ROUNDS_TO_FRACTION 12.0f

/// Samples are rounded to fixed point before they are added, so that order and grouping cannot matter.
/// The halves are 32-bit, and made by float addition, because 64-bit conversion is slow on every device.
typedef struct {
    integer whole, fraction;
} Sum;

INLINE void add_sample(Sum* sum, real value, mask wanted) {
    value = wanted && value > 0.0f ? lesser(value, REAL(SAMPLE_CAP - 1.0f)) : REAL(0.0f);
    const real whole = value + ROUNDS_TO_WHOLE;
    const real fraction = (value - (whole - ROUNDS_TO_WHOLE)) + ROUNDS_TO_FRACTION;
    sum->whole += as_integer(whole) - as_int(ROUNDS_TO_WHOLE);
    sum->fraction += as_integer(fraction) - as_int(ROUNDS_TO_FRACTION);
}

INLINE void add_path(Sum* sums, const Path* path, mask wanted) {
    real values[ALL_CHANNELS];
    channel_values(path, values);
    UNROLL
    for (int channel = 0; channel < CHANNELS; ++channel) add_sample(sums + channel, values[channel], wanted);
}

/// Adds to 64-bit sums with the 32-bit atomics that every device has. Returns the checksum's share.
INLINE uint store_sum(__global uint* channel, Sum sum, integer pixel, mask wanted) {
    const IntegerLanes whole = {sum.whole}, fraction = {sum.fraction}, place = {pixel}, active = {wanted};
    uint checksum = 0;
    for (int lane = 0; lane < LANES; ++lane) {
        const long total = ((long)whole.lane[lane] << FRACTION_BITS) + fraction.lane[lane];
        if (!active.lane[lane] || total == 0) continue;
        __global uint* halves = channel + 2 * place.lane[lane];
        const uint low = (uint)total, before = atomic_add(halves, low);
        const uint high = (uint)(total >> 32) + (before + low < before ? 1u : 0u);
        if (high != 0) atomic_add(halves + 1, high);
        checksum += low + high;
    }
    return checksum;
}

INLINE uint lane_total(integer values) {
    const IntegerLanes lanes = {values};
    uint total = 0;
    for (int lane = 0; lane < LANES; ++lane) total += lanes.lane[lane];
    return total;
}

INLINE void run_job(World world, __global const Block* block, uint job, __global uint* sums, Tally* totals) {
    IntegerLanes order;
    for (int lane = 0; lane < LANES; ++lane) order.lane[lane] = job * LANES + lane;
    // 4x4 patches, so that the lanes of a vector or a warp see much the same thing.
    const integer column = (order.all & 3) | ((order.all >> 2) & 28);
    const integer row = ((order.all >> 2) & 3) | ((order.all >> 5) & 28);
    const mask inside = column < (int)block->width && row < (int)block->height;
    if (!ANY(inside)) return;

    const integer x = column + (int)block->x, y = row + (int)block->y;
    const Pixel pixel = {to_real(x) * block->pixel_width, to_real(y) * block->pixel_height,
                         block->pixel_width, block->pixel_height};
    const int end = block->first_sample + block->sample_count;
    integer sample = inside ? INTEGER(block->first_sample) : INTEGER(end), capped = INTEGER(0);
    Sampler sampler = {BITS(phase_of(block->first_sample)),
                       pixel_shift(as_bits(x), as_bits(y), block->seed_low, block->seed_high)};
    Sum channels[CHANNELS] = {0};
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
#else
        const mask goes_on = advance(world, &path, alive);
#endif
        const mask ended = alive && !goes_on;
        if (ANY(ended)) {
            add_path(channels, &path, ended);
            capped = ended && largest(path.radiance) >= SAMPLE_CAP ? capped + 1 : capped;
            sample = ended ? sample + 1 : sample;
            sampler.phase = ended ? next_phase(sampler.phase, sample) : sampler.phase;
        }
        // Idle lanes restart too: left alone they drift into NaNs and denormals, which are slow on a CPU.
        if (ANY(!goes_on)) start_path(world, &path, !goes_on, pixel, sampler);
    } while (ANY(sample < end));

    __global uint* slot = sums + block->slot * (2 * CHANNELS * TILE_PIXELS);
    const integer place = row * TILE_SIDE + column;
    UNROLL
    for (int channel = 0; channel < CHANNELS; ++channel) {
        totals->checksum += store_sum(slot + 2 * TILE_PIXELS * channel, channels[channel], place, inside);
    }
    totals->samples += lane_total(inside ? sample - (int)block->first_sample : INTEGER(0));
    totals->capped += lane_total(capped);
}

__kernel void render(WORLD_PARAMETERS, __global const Block* blocks, uint block_count,
                     __global Tally* results, __global const float4* learned, __global uint* training) {
    World world = WORLD_FROM_PARAMETERS;
    world.learned = learned;
    world.training = training;
    __global uint* sums = (__global uint*)results + TALLY_BYTES / sizeof(uint);
    Tally totals = {0};
    for (;;) {
        const uint job = atomic_inc(&results->next_job);
        if (job >= block_count * JOBS_PER_BLOCK) break;
        run_job(world, blocks + job / JOBS_PER_BLOCK, job % JOBS_PER_BLOCK, sums, &totals);
    }
    if (totals.samples == 0) return;
    atomic_add(&results->samples, totals.samples);
    atomic_add(&results->checksum, totals.checksum);
    if (totals.capped != 0) atomic_add(&results->capped, totals.capped);
}
