// A rank-1 lattice sequence, shifted at random for each pixel and bounce. A number depends only on
// (seed, pixel, sample index, bounce, dimension), and every power-of-two run of samples is a whole lattice.
// scripts/find-lattice chose the multipliers.

#define NEXT_BOUNCE 0xef1cb3e3u
#define DRAW_PIXEL_X 0x8807086bu
#define DRAW_PIXEL_Y 0x5b98374du
#define DRAW_LIGHT_RADIUS 0xac3b2fb3u
#define DRAW_LIGHT_TURN 0x924f476bu
#define DRAW_BOUNCE_RADIUS 0x412fd2bbu
#define DRAW_BOUNCE_TURN 0x5266084du
#define DRAW_LOBE 0xb830d835u
#define DRAW_TIME DRAW_LOBE  // which the camera has no other use for
#define DRAW_ROULETTE 0x9824075du
#define DRAW_LIGHT 0x812068a5u
#define DRAW_FLIGHT 0x5680c3d9u
#define DRAW_SHADOW_ROULETTE DRAW_PIXEL_X  // which is spent before the first bounce

typedef struct {
    bits phase;  // the sample index with its bits reversed, times NEXT_BOUNCE for each bounce so far
    bits shift;
    integer index;  // of the sample
} Sampler;

INLINE bits scramble(bits value) {
    value = (value ^ (value >> 16)) * 0x85ebca6bu;
    value = (value ^ (value >> 13)) * 0xc2b2ae35u;
    return value ^ (value >> 16);
}

INLINE bits pixel_shift(bits x, bits y, uint seed_low, uint seed_high) {
    return scramble(scramble((x | (y << 16)) ^ seed_low) + seed_high);
}

INLINE uint phase_of(uint index) {
    index = ((index & 0x55555555u) << 1) | ((index >> 1) & 0x55555555u);
    index = ((index & 0x33333333u) << 2) | ((index >> 2) & 0x33333333u);
    index = ((index & 0x0f0f0f0fu) << 4) | ((index >> 4) & 0x0f0f0f0fu);
    index = ((index & 0x00ff00ffu) << 8) | ((index >> 8) & 0x00ff00ffu);
    return (index << 16) | (index >> 16);
}

/// phase_of(index), from phase_of(index - 1): counting flips the bits up to the lowest one that is set.
INLINE bits next_phase(bits previous, integer index) {
    const integer lowest_bit = (as_integer(to_real(index & -index)) >> 23) - 127;
    return previous ^ as_bits(INTEGER(INT_MIN) >> (lowest_bit & 31));
}

INLINE void next_bounce(Sampler* sampler) {
    sampler->phase *= NEXT_BOUNCE;
    sampler->shift = (sampler->shift ^ (sampler->shift >> 15)) * 0x2c1b3c6du + 0x9e3779b9u;
}

/// More dimensions for the same bounce.
INLINE Sampler side_sampler(Sampler sampler) {
    const Sampler side = {sampler.phase * DRAW_ROULETTE, scramble(sampler.shift), sampler.index};
    return side;
}

INLINE bits draw_bits(Sampler sampler, uint dimension) {
    return (sampler.phase + sampler.shift) * dimension;
}

/// In [-1/2, 1/2], for what wraps around.
INLINE real draw_turn(Sampler sampler, uint dimension) {
    return to_real(as_integer(draw_bits(sampler, dimension))) * 0x1p-32f;
}

/// In [0, 1). Folded like a tent, since a lattice is at its best when the two ends meet.
INLINE real uniform_from(bits value) {
    return fabs(to_real(as_integer(value))) * 0x1.fffffep-32f;
}

INLINE real draw(Sampler sampler, uint dimension) {
    return uniform_from(draw_bits(sampler, dimension));
}
