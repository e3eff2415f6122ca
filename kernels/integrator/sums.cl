// Samples are rounded to fixed point before they are added, so that order and grouping cannot matter.

#define USUAL_LIMIT 1048575.0f  // what a Sum takes of one sample; the rest is its excess
#define SAMPLE_CAP 0x1p32f
#define ROUNDS_TO_WHOLE 0x1p23f  // adding these leaves a rounded integer in a float's low bits
#define ROUNDS_TO_FRACTION 12.0f

// Unrolled even in a general program, whose sums could otherwise not stay in registers.
#define FOR_EACH_CHANNEL(first) \
    UNROLL for (int channel = (first); channel < MOST_CHANNELS; ++channel) if (channel < CHANNELS)

/// The halves are 32-bit, and made by float addition, because 64-bit conversion is slow on every device.
typedef struct {
    integer whole, fraction;
} Sum;

INLINE void add_sample(Sum* sum, real value, mask wanted) {
    value = wanted && value > 0.0f ? lesser(value, REAL(USUAL_LIMIT)) : REAL(0.0f);
    const real whole = value + ROUNDS_TO_WHOLE;
    const real fraction = (value - (whole - ROUNDS_TO_WHOLE)) + ROUNDS_TO_FRACTION;
    sum->whole += as_integer(whole) - as_int(ROUNDS_TO_WHOLE);
    sum->fraction += as_integer(fraction) - as_int(ROUNDS_TO_FRACTION);
}

INLINE void add_path(Sum* sums, const Path* path, mask wanted) {
    real values[ALL_CHANNELS];
    channel_values(path, values);
    FOR_EACH_CHANNEL(0) add_sample(sums + channel, values[channel], wanted);
}

INLINE bool may_be_bright(int channel) {
    return channel < COLOUR_CHANNELS || channel >= DENOISER_CHANNELS;
}

/// Too bright for a Sum, or not a number.
INLINE mask is_unusual(const Path* path) {
    real values[ALL_CHANNELS];
    channel_values(path, values);
    real total = values[0];
    FOR_EACH_CHANNEL(1) {
        if (may_be_bright(channel)) total += values[channel];
    }
    return !(total < USUAL_LIMIT);
}

INLINE Fixed fixed_point(int whole, int fraction) {
    return ((Fixed)whole << FRACTION_BITS) + fraction;
}

/// What add_sample() leaves out of a very bright sample, in fixed point.
INLINE Fixed excess_of(float value) {
    if (!(value > USUAL_LIMIT)) return 0;
    return (Fixed)(lesser(value, SAMPLE_CAP) * (float)(1 << FRACTION_BITS)) -
           fixed_point((int)USUAL_LIMIT, 0);
}
