// What is learned during a render, and the counters that train it. It is OpenCL C and C++ at once.
//
// Space is cut into cells. A point's root is a cube whose size follows its distance from the eye, one for
// each of six classes of normal, and an octree divides it where many paths came. The first six cells take the
// rest.
#ifndef EQUILUX_LEARN_LAYOUT_H
#define EQUILUX_LEARN_LAYOUT_H

#ifndef __OPENCL_VERSION__
#include "kernels/types.h"
namespace equilux::kernel {
#endif

enum {
    NORMAL_CLASSES = 6,
    ROOT_SLOTS = 1 << 16,
    OCTREE_DEPTH = 6,
    GUIDE_SIDE = 16,  // bins of equal solid angle, by height and by turn, over the class's hemisphere
    GUIDE_BINS = GUIDE_SIDE * GUIDE_SIDE,
    CDF_TOTAL = 65535,
    TRAINED_VERTICES = 8,
    VALUE_BITS = 16,  // the fraction bits of a counter
};

/// The table starts with this. Then come 16-bit cell numbers: one for each root slot, and eight for each
/// cell.
typedef struct {
    float root_slope, root_least;  // a root's side is the power of two below slope * distance + least
    float value_scale;             // brings the picture's mean to 1
    uint visit_slots;              // in the first stage, how many counters find where paths go; otherwise 0
    uint cell_count;
    uint record_count;  // 0, or one for each class of normal, or one for each cell
    uint first_record, record_rows;
} LearnedHeader;

/// A record is this, then 16-bit cumulative probabilities: of the guide's bins, and of the light clusters.
typedef struct {
    // The bits of a float, the guide's share of a diffuse lobe's samples. The lowest byte is its share of a
    // spherical lobe's, in 256ths. Checkpoints hold these records, so their size is fixed.
    uint guided_fractions;

    float indirect, direct;  // root mean squares for a throughput of 1, over the window of roulette
    float deviation;         // of the two together; 0 if it is not known
} CellRecord;

/// A cell's counters.
enum {
    COUNTER_DIRECT_WEIGHTS,
    COUNTER_DIRECT_SQUARES,
    COUNTER_INDIRECT_WEIGHTS,
    COUNTER_INDIRECT_SQUARES,
    COUNTER_VISITS,
    COUNTER_UNGUIDED,  // indirect light that belongs to no bin
    COUNTER_BINS,
    COUNTER_CLUSTERS = COUNTER_BINS + GUIDE_BINS,
};

/// The key of a child in the octree. The host follows the same keys down from each root.
static inline uint child_key(uint parent, uint octant) {
    const uint key = (parent ^ (parent >> 15)) * 0x2c1b3c6du + (octant + 1u) * 0x9e3779b9u;
    return (key ^ (key >> 13)) * 0x85ebca6bu;
}

/// Its place among the first stage's counters, where the cells' own come last.
static inline uint visit_counter(uint key, uint visit_slots) {
    return ROOT_SLOTS + ((key >> 8) & (visit_slots - 1u));
}

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
