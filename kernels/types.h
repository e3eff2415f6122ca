// The data that host and kernels share. It is OpenCL C and C++ at once, so it holds only 32-bit scalars.
#ifndef EQUILUX_TYPES_H
#define EQUILUX_TYPES_H

#ifdef __OPENCL_VERSION__
typedef long Fixed;  // a sum, with FRACTION_BITS
#else
#include <cstdint>

#include "kernels/material/parameters.h"
#include "kernels/passes.h"
namespace equilux::kernel {
using Fixed = std::int64_t;
using uint = std::uint32_t;
/// Every table is an array of rows, so that one load fetches four values.
struct alignas(16) float4 {
    float x, y, z, w;
};
struct alignas(16) uint4 {
    uint x, y, z, w;
};
#endif

enum {
    TILE_SIDE = 32,
    TILE_PIXELS = TILE_SIDE * TILE_SIDE,
    FRACTION_BITS = 20,       // of a sample
    BLOCK_DEPTH_LIMIT = 512,  // keeps a block's 32-bit partial sums from overflowing
    LISTED_LIMIT = 32,
    CAUSTIC_TARGET_LIMIT = 4,
    TALLY_BYTES = 128,  // the results are a Tally, padded to this, and then the slots
    SEGMENT_COUNTERS = 32,
    BVH_DEPTH_LIMIT = 40,
    TIME_BITS = 8,  // of a time within the shutter's interval
    CAMERA_ROWS = 5,
    FILTER_ROWS = 256,
    LINK_LIMIT = 32,
    ANY_BOUNCES = 1024,
    WORLD_TREE_LIMIT = 8,  // trees of triangles under the top one, which leave room on the stack for it
    TRIANGLE_TREE_DEPTH_LIMIT = BVH_DEPTH_LIMIT - 3,
    BYTE_BIAS = 1 << 15,
    STACK_LIMIT = 2 * (3 * BVH_DEPTH_LIMIT + 1),  // for two levels
    SPHERE_MATERIAL_ROWS = 2,                     // see CompactMaterial
};

enum {
    KIND_MATTE,
    KIND_MIRROR,
    KIND_GLASS,
    KIND_TRANSLUCENT_MATTE,
    KIND_GLOSSY,
    KIND_TRANSLUCENT_GLOSSY,
    KIND_EMITTER,
    KIND_RECORD,
};

/// Each sphere has one of these, so that millions can have a material each. For any other material than an
/// untextured classic one, it leads to a Material record.
typedef struct {
    float red, green, blue;  // the colour, or the emission
    int kind;
    float parameter;     // the index of glass, the exponent of a glossy kind, or an emitter's chance of being
                         // sampled
    float transparency;  // or, for KIND_RECORD, the record's index
    float scattering, absorption;
} CompactMaterial;

// An id is an index into its own table plus one of these. A sphere's is just its index.
enum {
    FIRST_TRIANGLE = 1 << 28,
    FIRST_RECORD = 1 << 28,  // a material's id; that of a CompactMaterial is its sphere's
    FIRST_INSTANCE = 2 << 28,
    FIRST_LAMP = 3 << 28,
    FIRST_SKY_REGION = 4 << 28,
};

/// Four boxes of a BVH. An unused one is inside out.
typedef struct {
    float4 sides[6];  // low x, high x, low y, high y, low z, high z
    int children[4];  // a node's index, or an id with its bits inverted; a triangle's stands for a
                      // TriangleLeaf
    float4 padding;
} Node;

/// Up to four triangles, side by side, for a CPU to test at once.
typedef struct {
    float4 coordinates[9];  // x of the three corners, then y, then z
    int ids[4];             // or -1
} TriangleLeaf;

/// A Node in four loads. A side is BYTE_BIAS plus one byte of steps from the corner, and one side of all four
/// boxes is one word. It is all loaded as integers, since selecting between floats may flush denormals.
typedef struct {
    uint4 corner;  // the bits of three floats; w: low x
    uint4 step;    // likewise; w: high x
    uint4 sides;   // low y, high y, low z, high z
    uint4 children;
} CompactNode;

// What a ray must know of a surface before it knows the material.
enum {
    SURFACE_HOLES = 1,
    SURFACE_CLEAR = 2,  // glass that may be smooth
    SURFACE_SOLID = 4,  // it bounds a solid of glass
    SURFACE_SINGLE_SIDED = 8,
    SURFACE_HIDDEN = 16,  // from the camera
    SURFACE_CATCHER = 32,
    SURFACE_NO_SHADOW = 64,
    SURFACE_NO_DIFFUSE = 256,  // these three hide it from the rays that such a lobe sends
    SURFACE_NO_GLOSSY = 512,
    SURFACE_NO_TRANSMISSION = 1024,
    SURFACE_BACKED = 2048,          // it is single-sided for every ray, since another one is its back
    SURFACE_PERMEABLE = 4096,       // light may leave by its far side
    SURFACE_CASTER = 8192,          // its narrow lobes carry photons
    SURFACE_STRONG_CASTER = 16384,  // and take most of the light, as those of metal and solid glass do
    SURFACE_GRAPH = 1 << 15,
    SURFACE_SHEER = 1 << 17,       // it is clear because its graph has transparency
    SURFACE_SKIN = 1 << 18,        // light scatters under it, so its shape has a local tree
    SURFACE_BUMPY = 1 << 19,       // and its graph tilts the normal where that light comes out
    SURFACE_MEDIUM = 1 << 20,      // it bounds a Volume
    SURFACE_ABSENT = 1 << 21,      // and does nothing else, so it is not in the BVH
    SURFACE_NO_SCATTER = 1 << 22,  // hides it from the rays that a medium sends
    SURFACE_HOLDOUT = 1 << 23,     // the last flag that a Triangle's float can hold
    SURFACE_LOBE_RULES =
        SURFACE_NO_DIFFUSE | SURFACE_NO_GLOSSY | SURFACE_NO_TRANSMISSION | SURFACE_NO_SCATTER,
};

enum { SHAPE_TRIANGLES, SHAPE_CURVES, SHAPE_POINTS };

/// Anticlockwise from outside. For a segment of a curve, `c` has the radii at `a` and `b`, and then how far
/// the curve may stray from the line between them. A point is such a segment with no length.
typedef struct {
    float4 a;  // w: which of the scene's meshes it is in
    float4 b;  // w: the sum of its SURFACE_ flags
    float4 c;  // w: as bits, its place in the table of emitters, or -1
    uint vertices[3];
    uint material;
} Triangle;

/// A mesh that has a BVH of its own: it is placed many times, moves, deforms, or is of curves or points. Its
/// matrices are stored by rows.
typedef struct {
    float4 to_mesh[3];
    float4 to_world[3];
    int root, compact_root;
    uint steps;  // one that moves has a record for each step of the shutter, and this is the first
    int shape;
    // One that deforms has a copy of its triangles and vertices for each key. Its ids are the first copy's.
    uint key;
    float blend;                               // towards the next key
    uint triangles_per_key, vertices_per_key;  // 0 if it does not deform
} Instance;

enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR, WRAP_CLIP };
enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND };
#define NUMBER_MAP(name, constant, channels) MAP_##constant,
enum { MATERIAL_MAPS(NUMBER_MAP) MAPS };

#define DELTA_ROUGHNESS 0.03f   // a smoother surface is a delta lobe
#define NARROW_ROUGHNESS 0.35f  // a smoother lobe may carry photons

// The albedo tables: see bsdf/albedo_tables.cl.
enum {
    ALBEDO_ROUGHNESS_STEPS = 16,
    ALBEDO_COSINE_STEPS = 24,
    ALBEDO_COLUMNS = ALBEDO_COSINE_STEPS + 3,  // the cosines, then their mean and deviation
    ALBEDO_INDEX_STEPS = 8,
    ALBEDO_ANISOTROPY_STEPS = 5,
    ALBEDO_AZIMUTH_STEPS = 4,
    PLANE_GGX = 0,             // what one bounce loses; then the albedo of Schlick's (1 - cosine)^5
    PLANE_SHEEN = 2,           // its albedo; then its projected area
    PLANE_ENTERING_GLASS = 4,  // what one bounce loses, for each index
    PLANE_LEAVING_GLASS = PLANE_ENTERING_GLASS + ALBEDO_INDEX_STEPS + 1,
    PLANE_ANISOTROPIC = PLANE_LEAVING_GLASS + ALBEDO_INDEX_STEPS + 1,  // the loss, by anisotropy and azimuth
    // Shader graphs use Fresnel's equations. These go by the square root of |index - 1| / (index + 1).
    ALBEDO_FRESNEL_STEPS = 15,
    // How far the reflectance is from its head-on value towards 1; then what one bounce off glass loses.
    PLANE_FRESNEL_RISE = PLANE_ANISOTROPIC + (ALBEDO_ANISOTROPY_STEPS + 1) * (ALBEDO_AZIMUTH_STEPS + 1),
    PLANE_FRESNEL_ENTERING = PLANE_FRESNEL_RISE + ALBEDO_FRESNEL_STEPS + 1,
    PLANE_FRESNEL_LEAVING = PLANE_FRESNEL_ENTERING + ALBEDO_FRESNEL_STEPS + 1,
    PLANE_FIBRES = PLANE_FRESNEL_LEAVING + ALBEDO_FRESNEL_STEPS + 1,  // a sheen's albedo, scale and shear
    PLANES = PLANE_FIBRES + 3,
};

/// A texel takes 1 << format words. A set of tiles starts with a directory: a count, and then an entry for
/// each UDIM number from 1001. An entry's offset is from the directory's start, and its width is 0 if it has
/// no tile.
enum { TEXELS_BYTES, TEXELS_SHORTS, TEXELS_FLOATS, TEXELS_TILES };
enum { TILE_OFFSET, TILE_WIDTH, TILE_HEIGHT, TILE_FORMAT, TILE_WORDS, UDIM_COLUMNS = 10 };
enum { SAMPLING_NEAREST = 1, SAMPLING_CUBIC = 2, SAMPLING_CLIPPED = 4, FORMAT_SHIFT = 3 };

typedef struct {
    float4 u_row, v_row;  // each is multiplied by (u, v) of the first set and (u, v) of the second
    float u_offset, v_offset;
    uint first_texel;
    int width, height;
    int wrap_u, wrap_v;
    int sampling;  // SAMPLING_ flags, and from FORMAT_SHIFT upwards the format
} Texture;

enum {
    LIGHT_SUBTRACTS = 1,
    LIGHT_UNMET = 2,  // by any ray, so only its samples find it
};

/// What a light reaches. Links are numbered from 1, and 0 is none. Bit 0 of a mask is link 1.
typedef struct {
    int flags;  // LIGHT_, SURFACE_NO_SHADOW, SURFACE_HIDDEN and SURFACE_LOBE_RULES
    int most_bounces;
    int link, shadow_link;
} LightRules;

// Colours come first and the scalars after them, so that the record has no gaps.
#define ROW_OF_Colour(name) float4 name;
#define ROW_OF_Number(name)
#define ROW_OF_Switch(name)
#define ROW_OF_Mode(name)
#define ROW_OF_Program(name)
#define SCALAR_OF_Program(name) int name;
#define SCALAR_OF_Colour(name)
#define SCALAR_OF_Number(name) float name;
#define SCALAR_OF_Switch(name) int name;
#define SCALAR_OF_Mode(name) int name;
#define PARAMETER_ROW(kind, name, usual, least, most, meaning) ROW_OF_##kind(name)
#define PARAMETER_SCALAR(kind, name, usual, least, most, meaning) SCALAR_OF_##kind(name)

typedef struct {
    MATERIAL_PARAMETERS(PARAMETER_SCALAR)
} MaterialScalars;

/// A material's record: a member for each of MATERIAL_PARAMETERS, and what the host works out from them.
/// The colour's w is the opacity, and the emission's its mean brightness, texture included.
typedef struct {
    uint modes;                // a bit for each map that it has, and the alpha mode above them
    uint tangent_map;          // the map whose coordinates give the tangents
    int shares_roughness_map;  // the metallic map is the same texture
    float unlit_radiance;      // of white, or 0 if it is lit
    MATERIAL_PARAMETERS(PARAMETER_ROW)
    int link, shadow_link;          // of its light
    uint unlit_by, unshadowed_for;  // masks of the links whose light does not reach it, or passes it

    float4 absorption;  // inside, per unit of length; w: the index that a solid within it is relative to
    MATERIAL_PARAMETERS(PARAMETER_SCALAR)
    float anisotropy_cosine, anisotropy_sine;
    int surface_flags;
    uint surface_program, shadow_program;
    uint emission_program;  // it multiplies the emission; a graph whose light is even has none
    uint padding[4 - (sizeof(MaterialScalars) / 4 + 6) % 4];
    Texture maps[MAPS];
} Material;

/// The environment. Its map is cut into regions, each a light of its own, and each region into cells.
typedef struct {
    float4 colour;  // w: its rotation, in turns
    int width, height;
    int region_side;  // in cells
    int transparent;  // 1, or 2 if it is through glass too
} Sky;

enum { NO_REFLECTIVE_CAUSTICS = 1, NO_REFRACTIVE_CAUSTICS = 2 };

/// What ends or blurs paths by the kinds of their bounces.
typedef struct {
    int diffuse, glossy, transmission, transparent;  // the most bounces
    int omitted_caustics;
    float inverse_filter_glossy;  // or 0
    int is_glass_free;            // see is_free_bounce()
    int shadows_cross_glass;
} PathLimits;

enum {
    LENS_PERFECT,
    LENS_BROWN,
    LENS_FISHEYE,
    // The rest are panoramas.
    LENS_EQUIRECTANGULAR,
    LENS_CUBE_FACE,
    LENS_CYLINDER,
    LENS_EQUISOLID,
    LENS_POLYNOMIAL,
};

/// Passed by value, so that a GPU reads it as constants. Positions are relative to the scene's anchor.
typedef struct {
    float4 eye;     // w: how far ahead the rays start
    float4 corner;  // the direction of the image's bottom left corner
    float4 across;
    float4 up;
    float4 forward;  // w: the height of an orthographic view, or else 0
    float lens_radius, inverse_focus_distance;
    uint camera_step_count;
    float aspect;
    Sky sky;
    float4 listed[LISTED_LIMIT];  // walls as (centre, |centre|^2 - radius^2), then (centre, radius^2)
    float4 caustic_targets[CAUSTIC_TARGET_LIMIT];  // the spheres that diffuse bounces aim at, listed likewise
    float4 clear_bounds[6];                        // four boxes, as in a Node, that hold every SURFACE_CLEAR
    float4 lone_light;                             // centre, radius
    float4 lone_emission;
    float scattering, absorption;  // of the medium outside all shapes
    int segment_limit;
    int classic;
    uint light_count;
    int samples_every_light;
    int walls_cast_shadows;
    int root, compact_root;
    float caustic_share;
    uint emitter_count;
    uint lamp_count;
    uint cluster_count;  // of lights; at least 1
    float clamp;
    float4 distortion[3];  // OpenCV's coefficients, in its order, or see panorama.cl
    int lens_model;
    float depth_range;      // from where the rays start to the far plane, or 0 if there is none
    int first_with_record;  // the least id of a shape that has a Material record
    uint world_program;
    float4 anchor;                                  // w: what a graph's emission is multiplied by
    uint first_instance_object, first_mesh_object;  // in graph_objects
    uint medium_camera_program;                     // a medium's that reads the camera, if any does
    int medium_bounce_limit;
    PathLimits limits;
    LightRules sky_rules;
    float4 aperture;  // its blades or 0, its rotation in turns, and its width over its height
    float4 stereo;    // see panorama.cl
    float direct_clamp, exposure;
    int filter_row;  // where camera_steps has the pixel filter, or -1
    int has_holdouts;
} KernelData;

/// Consecutive samples of one tile. Several blocks may add to one slot of the results.
typedef struct {
    uint x, y, width, height;
    uint first_sample, sample_count;
    float pixel_width, pixel_height;  // as fractions of the image
    uint seed_low, seed_high;
    uint slot;
    uint trains;  // its samples add to World::training
    // Its samples' photon maps lie one after another. It has none if the count is 0.
    uint photon_count, photon_segments;  // in each map, and the most in a light path
    uint photon_period;                  // one sample in this many has a map: see has_photon_map()
    uint first_mapped_sample, first_photon_word;
} Block;

/// Zero at launch. The totals wrap, and let the host notice lost work or a damaged read-back.
typedef struct {
    uint next_job;
    uint samples;
    uint checksum;
    uint paused;   // some jobs may be left for another launch
    uint photons;  // that were traced before it
} Tally;

/// One for each slot, after the sums of them all.
typedef struct {
    uint capped, nan;
    uint padding[2];
    uint segments[SEGMENT_COUNTERS];  // several, so that a warp's additions do not queue or overflow
} SlotCounts;

#ifndef __OPENCL_VERSION__
static_assert(sizeof(KernelData) % 16 == 0 && sizeof(Block) == 68 && sizeof(Tally) == 20);
static_assert(sizeof(Triangle) == 64 && sizeof(Instance) == 128);
}  // namespace equilux::kernel
#endif

#endif
