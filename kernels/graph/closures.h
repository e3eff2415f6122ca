// What a shader graph gives at one point: light, transparency, and a sum of lobes. It is OpenCL C and C++ at
// once. Its vectors are along the graph's own axes.
#ifndef EQUILUX_GRAPH_CLOSURES_H
#define EQUILUX_GRAPH_CLOSURES_H

#ifndef __OPENCL_VERSION__
#include "kernels/types.h"
namespace equilux::kernel {
#define __global  // only here, since libc++ uses the name
#endif

enum { LOBE_LIMIT = 8 };

typedef struct {
    float4 weight;
    float4 normal;
} Lobe;

typedef struct {
    // These are set before start_closures().
    float4 outgoing;
    float4 normal, true_normal;  // on the side of `outgoing`; a ray under `normal` goes through the surface
    int is_backfacing;
    float least_roughness;
    float least_reflection;  // the least chance of sampling the reflection of glass
    uint random;
    __global const float4* albedos;  // the tables of closure/albedo_tables.cl

    // The nodes add to these.
    float4 emission, transparency;
    float holdout;
    int count;
    Lobe lobes[LOBE_LIMIT];

    // finish_closures() works these out.
    float4 albedo, mean_normal;  // for the denoiser
    float4 diffuse_normal;
    float diffuse_chance;  // that a sample is drawn by the cosine about `diffuse_normal`
    float narrow_chance;   // that it is from a lobe that carries photons, deltas included
    float narrow_width;    // about the solid angle of the narrowest of those that is not a delta
    float index;           // beyond the surface over that before it, or 1 if nothing refracts
    int has_rough_lobe;    // one that is not a delta
    int has_far_side;      // such a lobe lets light through
} Closures;

/// Of all the lobes that are not deltas.
typedef struct {
    float4 value;  // the BSDF times the cosine
    float pdf;
    float narrow_share;  // of the value, that is from lobes that carry photons
} LobesValue;

typedef struct {
    float4 direction;
    float4 delta_weight;  // what a delta lobe multiplies the throughput by, over its chance
    float roughness;      // of its lobe; 1 for a diffuse one
    uint path_flags;      // the PATH_ flags of the new ray; 0 where the path ends
    int is_cosine;        // it was drawn about `diffuse_normal`, so a guide may replace it
} LobesSample;

/// What smooth glass does with a shadow ray.
typedef struct {
    float4 transmittance;  // zero if there is none, or it totally reflects
    float4 direction;
    float reflectance;
} LobesPassage;

#ifndef __OPENCL_VERSION__
#undef __global
}  // namespace equilux::kernel
#endif

#endif
