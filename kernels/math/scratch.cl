// A work-item's share of local memory. A store to private memory goes through to the cache that all of a
// GPU's units share, whose bandwidth soon runs out. So the first entries of the busiest arrays lie here.

#if POOLS_PATHS
#define SCRATCH_WORDS ((ON_NVIDIA ? 23 : 15) * 512)  // beside a pool's counts, within 48 or 32 KiB

typedef struct {
    __local uint* words;
    int count;
} Scratch;

/// The count is odd, so that neighbouring work-items use different banks.
INLINE Scratch scratch_in(__local uint* shared) {
    const int count = (SCRATCH_WORDS / (int)get_local_size(0) - 1) | 1;
    const Scratch own = {shared + get_local_id(0) * count, count};
    return own;
}
#endif
