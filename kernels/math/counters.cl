// Sums of 64 bits, kept with the 32-bit atomics that every device has.

/// `halves` has the low half first. Returns what was added to the two, for a checksum.
INLINE uint add_to_halves(__global uint* halves, Fixed amount) {
    if (amount == 0) return 0;
    const uint low = (uint)amount, before = atomic_add(halves, low);
    const uint high = (uint)(amount >> 32) + (before + low < before ? 1u : 0u);
    if (high != 0) atomic_add(halves + 1, high);
    return low + high;
}
