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

#define MOST_ANISOTROPY 0.995f  // of a medium; a narrower peak is lost in a cosine's rounding

/// A lobe's kind is one of these, and some of the flags after them.
enum {
    LOBE_LAMBERT,
    LOBE_OREN_NAYAR,
    LOBE_TRANSLUCENT,
    LOBE_FIBRES,
    LOBE_DIFFUSE_TOON,
    LOBE_VELVET,
    LOBE_GLOSSY_TOON,
    LOBE_HAIR,
    LOBE_HAIR_REFLECTION,
    LOBE_HAIR_TRANSMISSION,
    // The rest have microfacets, and the last two let light through them.
    LOBE_METAL,
    LOBE_CONDUCTOR,
    LOBE_DIELECTRIC,
    LOBE_GLASS,
    LOBE_REFRACTION,
    LOBE_TYPE_MASK = 15,

    LOBE_BECKMANN = 16,  // with neither of these two, microfacets follow GGX
    LOBE_PHONG = 32,
    LOBE_IS_DELTA = 64,
    LOBE_IS_NARROW = 128,  // it carries photons

    LOBE_SHAPE_NUMBERS = 11,
};

/// A vector or a colour with no padding, since the lobes lie in each thread's memory.
typedef struct {
    float x, y, z;
} LobeTriple;

typedef struct {
    float alpha_x, alpha_y;  // along the tangent and across it
    union {
        LobeTriple tangent;  // only if the alphas differ, which they never do for glass
        LobeTriple tint;     // of what goes through
    } extra;
    union {
        struct {
            LobeTriple head_on, dip;  // the dip is below Schlick's curve
        } metal;
        struct {
            LobeTriple index, extinction;
        } conductor;
        struct {
            LobeTriple head_on;
            float index, film_index, film_thickness;  // in nanometres
        } dielectric;
    } fresnel;
} LobeMicrofacets;

typedef struct {
    LobeTriple passage;  // through the strand, once
    float reflectance;
    float variance, first_variance, spread;  // along the strand, likewise of the reflection, and around it
    float tilt_sine;
    float outer_turn, inner_turn;  // from the normal to the ray, outside and inside
    uint gains;                    // of the reflection, the transmission and the rest, in ten bits each
} LobeHair;

typedef struct {
    int kind;
    float chance;  // of being sampled; until finish_closures(), the chances need not sum to 1
    LobeTriple weight, normal;
    union {
        float numbers[LOBE_SHAPE_NUMBERS];  // zero where the others leave them alone; Lambert's are not set
        LobeMicrofacets microfacets;
        struct {
            float even, retro;    // Fujii's A and B
            LobeTriple multiple;  // times what one bounce loses from the light's direction
        } oren_nayar;
        struct {
            float scale;
            LobeTriple shear;
        } fibres;
        float velvet_sharpness;
        struct {
            float size, blur;  // in turns
            float depth;       // of the cone's cap
        } toon;
        // The normal of these two is the strand's tangent.
        LobeHair hair;
        struct {
            float along, around, tilt;  // in radians
        } plain_hair;
    } shape;
} Lobe;

/// What goes under the surface. Of several, one is kept by chance.
typedef struct {
    float4 weight, albedo;
    float4 free_path;  // w: the anisotropy
    float4 direction, normal;
} Subsurface;

/// A medium at one point, per unit of length. Of several phase functions, one is kept by chance.
typedef struct {
    float4 extinction, scattering, emission;
    float4 kept_scattering;   // that one's, over its chance
    float anisotropy, shape;  // as in Phase
    float padding[2];
} MediumPoint;

typedef struct {
    // These are set before start_closures().
    float4 outgoing;
    float4 normal, true_normal;  // on the side of `outgoing`; a ray under `normal` goes through the surface
    int is_backfacing;
    float least_roughness;
    float least_reflection;  // the least chance of sampling the reflection of glass
    int may_go_beneath;
    int omitted_caustics;  // as in PathLimits, if the ray is a diffuse one

    uint random;
    __global const float4* albedos;  // the tables of closure/albedo_tables.cl

    // The nodes add to these.
    float4 emission, transparency;
    float4 diffuse_colour, glossy_colour, transmission_colour;  // only for their passes

    float holdout;
    int keeps_above_face;  // `normal` says little of where the surface is, so the face stops reflections
    int count;
    Lobe lobes[LOBE_LIMIT + 1];  // the last is for one that is being added

    Subsurface subsurface;
    MediumPoint medium;          // only a volume's program gives one
                                 // finish_closures() works these out.
    float4 albedo, mean_normal;  // for the denoiser
    float4 diffuse_normal;
    float diffuse_chance;  // that a sample is drawn by the cosine about `diffuse_normal`
    float narrow_chance;   // that it is from a lobe that carries photons, deltas included
    float narrow_width;    // about the solid angle of the narrowest of those that is not a delta
    float index;           // beyond the surface over that before it, or 1 if nothing refracts
    int has_rough_lobe;    // one that is not a delta
    int has_far_side;      // such a lobe lets light through
    int is_all_hair;
} Closures;

/// Of all the lobes that are not deltas.
typedef struct {
    float4 value;  // the BSDF times the cosine
    float pdf;
    float narrow_share;  // of the value, that is from lobes that carry photons
    float4 diffuse;      // the part of the value that is from diffuse lobes

} LobesValue;

typedef struct {
    float4 direction;
    float4 delta_weight;  // what a delta lobe multiplies the throughput by, over its chance
    float roughness;      // of its lobe; 1 for a diffuse one
    uint path_flags;      // the PATH_ flags of the new ray; 0 where the path ends
    int is_cosine;        // it was drawn about `diffuse_normal`, so a guide may replace it
    int is_hair;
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
