// The records that describe lights. It is OpenCL C and C++ at once.
#ifndef EQUILUX_LIGHT_RECORDS_H
#define EQUILUX_LIGHT_RECORDS_H

#ifndef __OPENCL_VERSION__
#include "kernels/graph/layout.h"
namespace equilux::kernel {
#endif

enum { LAMP_POINT, LAMP_SUN, LAMP_RECTANGLE, LAMP_DISC };
enum {
    LAMP_SOFT_FALLOFF = 1,  // a sphere becomes a disc that faces whatever it lights
    LAMP_HOLLOW = 2,        // a sphere shines inwards too
    LAMP_SMOOTH_EDGE = 4,   // a spot fades by smoothstep
};

/// A light that is not part of the geometry. A spot is a point that fades.
typedef struct {
    float4 position;   // w: the radius, or for a sun 1 - cos(half its width)
    float4 direction;  // w: one over the range
    float4 intensity;
    float4 across, up;  // half of a flat lamp's width and height; a spot's axes, over its cone's stretch
    float fade_slope, fade_offset;  // a spot's strength is the square of slope * cosine + offset, clamped
    int kind;
    uint graph;  // the row of this table that has its GraphObject and then its program, or 0
    int shape;   // LAMP_ flags
    // Of half a flat lamp's spread: its tangent, or 0 for a lamp that shines all around, and 1 - its cosine.
    float spread_tangent, spread_depth;
    float spread_gain;  // keeps its power
    LightRules rules;
} Lamp;

enum {
    SKY_REGION_COLUMNS = 16,
    SKY_REGION_ROWS = 8,
    SKY_REGIONS = SKY_REGION_COLUMNS * SKY_REGION_ROWS,
    LIGHT_CLUSTER_LIMIT = 128,
};

/// The table sky_distribution starts with one of these for each region. Then each region has the cumulative
/// probabilities of its rows of cells, and of the cells in each row.
typedef struct {
    float4 direction;  // before the sky is turned; w: how far its light spreads around that
    float4 power;      // x: radiance times solid angle
} SkyRegion;

/// A node of the light tree. Its first child follows it, and all its descendants lie before `end`.
typedef struct {
    float4 bounds;   // a sphere; for distant lights, a direction and a chord around it
    float4 cone;     // light leaves where dot(axis, direction) + w > 0
    float power;     // the intensity, or for distant lights the irradiance
    float gain;      // scales the cone's value to 1 on its axis; negative if light leaves both ways
    int link;        // its second child, or for a leaf the light's id with its bits inverted
    float nearness;  // 1, or 0 for distant lights
    int end;
    int cluster;
    int has_sized_lamps;
    uint padding;
} LightNode;

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
