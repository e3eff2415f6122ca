// The data of light paths: where they start, and the photons that they leave. It is OpenCL C and C++ at once.
//
// Each sample index has a photon map of its own, which any device can trace for itself. So a sample still
// depends on nothing but the seed, its pixel and its index.
#ifndef EQUILUX_PHOTON_LAYOUT_H
#define EQUILUX_PHOTON_LAYOUT_H

#ifndef __OPENCL_VERSION__
#include "kernels/types.h"
namespace equilux::kernel {
#endif

/// A sphere, or one placing of a mesh, that may cast caustics. The table caster_totals has the running totals
/// of the casters' weights, and shape_totals those of each mesh's triangles.
typedef struct {
    int first_id;  // of its first triangle, or the sphere's
    int instance;  // or -1
    uint first_total, shape_count;
} Caster;

/// A part of the casters' surface: a run of casters, or of one caster's triangles, or a patch of one shape.
typedef struct {
    uint first_caster, caster_count;
    uint first_shape, shape_count;  // only for a single caster
    float4 patch;                   // a corner and a size, in a square that covers the shape evenly
} Aim;

enum {
    AIM_BITS = 9,
    AIM_LIMIT = 1 << AIM_BITS,
    OUT_OF_VIEW_GROWTH = 3,  // see view_size()
    PHOTON_SEGMENT_LIMIT = 128,
};

/// Roughly what the camera sees. Its height at a distance is `height` plus `slope` times that.
typedef struct {
    float4 origin, axis;
    float height, slope;
    float reach;      // from its middle to a corner, over its height
    float steepness;  // view_size() changes by no more than this for each unit of length
} ViewCone;

/// With light paths, a learned table starts with this.
typedef struct {
    ViewCone view;
    float photons_per_pixel;
    uint period;        // see has_photon_map()
    float density;      // the usual chance of a photon starting in a square of the view's height
    float irradiance;   // the usual one where they start
    float value_scale;  // brings the picture's mean to about 1
    uint totals[AIM_LIMIT + 3];
    Aim aims[AIM_LIMIT];
} AimTable;

/// With light paths, the training counters start with these, for each aim. Those of camera paths are spread
/// over the aims only so that additions do not queue.
enum {
    AIM_COUNTER_LIGHT,
    AIM_COUNTER_SQUARES,
    AIM_COUNTER_SQUARES_WITHOUT,  // had camera paths been left to find that light
    AIM_COUNTER_EXCESS,           // the light, times how much brighter its photons were than MIS expected
    AIM_COUNTER_PATHS,
    AIM_COUNTER_BOUNCING_PATHS,
    AIM_COUNTER_PATH_LIGHT,
    AIM_COUNTER_PATH_SQUARES,  // of their indirect light, but for the photons'
    COUNTERS_PER_AIM,
    AIM_COUNTERS = AIM_LIMIT * COUNTERS_PER_AIM,
};

/// A map has PHOTON_BUCKETS lists for each light path, and then a record for each. Its photon count is a
/// multiple of PHOTON_GRAIN. A buffer of maps starts with PHOTON_TALLY_WORDS.
typedef struct {
    float x, y, z;
    uint next;       // in its list, plus one; 0 ends the list
    float level;     // its mean flux, over the cosine at which it landed
    uint colour;     // the shares of red and green
    uint direction;  // that it came from, and the axis nearest to the surface's normal
    uint history;    // see photon_history()
} Photon;

enum {
    PHOTON_GRAIN = 64,
    PHOTON_TALLY_WORDS = 32,
    PHOTON_BUCKETS = 2,
    PHOTON_WORDS = PHOTON_BUCKETS + sizeof(Photon) / sizeof(uint),
};

/// What a camera path's sample of this value, over the picture's mean, adds to the noise for each unit of
/// light. Guiding soon finds the large lights that give low values, and fireflies are worse than their
/// variance says.
static inline float harm_of(float value) {
    // A sample of 4,000 times the mean is glaring among a thousand others.
    const float glare = value < 20000.0f ? value * 0.00025f : 5.0f;
    return glare * 4000.0f * (glare * glare > 0.1f ? glare * glare : 0.1f);
}

/// Where few photons are needed, only some samples gather them, and count for those between. The period is a
/// power of two.
static inline bool has_photon_map(uint sample, uint period, uint seed) {
    return ((sample - seed) & (period - 1u)) == 0;
}

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
