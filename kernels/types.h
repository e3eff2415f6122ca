// The data that host and kernels share. It is OpenCL C and C++ at once, so it holds only 32-bit scalars.
#ifndef EQUILUX_TYPES_H
#define EQUILUX_TYPES_H

#ifdef __OPENCL_VERSION__
typedef float4 Row;
#else
#include <cstdint>
namespace equilux::kernel {
using uint = std::uint32_t;
/// Every table is an array of rows, so that one load fetches four values.
struct alignas(16) Row {
    float x, y, z, w;
};
#endif

enum {
    TILE_SIDE = 32,
    TILE_PIXELS = TILE_SIDE * TILE_SIDE,
    CHANNELS = 3,
    FRACTION_BITS = 20,       // of a sample, which is also capped at 2^20
    BLOCK_DEPTH_LIMIT = 512,  // keeps a block's 32-bit partial sums from overflowing
    LISTED_LIMIT = 32,
    GUIDE_LIMIT = 4,
    TALLY_BYTES = 128,  // the results are a Tally, padded to this, and then the slots
    BVH_DEPTH_LIMIT = 40,
    NODE_ROWS = 8,      // low x, high x, low y, high y, low z, high z, children, padding
    MATERIAL_ROWS = 2,  // (colour or emission, kind), (parameter, transparency, scattering, absorption)
};

// A material's parameter is its index (glass), its exponent (glossy) or its chance of being sampled
// (emitter).
enum {
    KIND_MATTE,
    KIND_MIRROR,
    KIND_GLASS,
    KIND_TRANSLUCENT_MATTE,
    KIND_GLOSSY,
    KIND_TRANSLUCENT_GLOSSY,
    KIND_EMITTER,
};

/// A mirror or glass sphere that diffuse bounces aim at, because it casts a caustic.
typedef struct {
    Row sphere;  // centre, radius squared
    Row beam;    // where its caustic falls, times the extra gain there; the gain everywhere
} Guide;

/// Passed by value, so that a GPU reads it as constants. Positions are relative to the scene's anchor.
typedef struct {
    Row eye;
    Row corner;  // the direction of the image's bottom left corner
    Row across;
    Row up;
    Row listed[LISTED_LIMIT];  // walls as (centre, |centre|^2 - radius^2), then (centre, radius^2)
    Guide guides[GUIDE_LIMIT];
    Row lone_light;  // centre, radius
    Row lone_emission;
    float scattering;
    float absorption;
    int segment_limit;
    int classic;
    uint light_count;
    int samples_every_light;
    int walls_cast_shadows;
    uint root;
} View;

/// Consecutive samples of one tile. Several blocks may add to one slot of the results.
typedef struct {
    uint x, y, width, height;
    uint first_sample, sample_count;
    float pixel_width, pixel_height;  // as fractions of the image
    uint seed_low, seed_high;
    uint slot;
    uint padding;
} Block;

/// Zero at launch. The totals wrap, and let the host notice lost work or a damaged read-back.
typedef struct {
    uint next_job;
    uint samples;
    uint checksum;
    uint capped;
} Tally;

#ifndef __OPENCL_VERSION__
static_assert(sizeof(View) == 768 && sizeof(Block) == 48 && sizeof(Tally) == 16);
}  // namespace equilux::kernel
#endif

#endif
