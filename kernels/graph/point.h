// The point at which a shader graph is evaluated. It is OpenCL C and C++ at once.
#ifndef EQUILUX_GRAPH_POINT_H
#define EQUILUX_GRAPH_POINT_H

#ifndef __OPENCL_VERSION__
#include "kernels/graph/layout.h"
namespace equilux::kernel {
#define __global  // only here, since libc++ uses the name
typedef const uint* texels_pieces;
typedef const float4* attributes_pieces;
#endif

enum { SURVEY_REFUSED, SURVEY_IDLE, SURVEY_OCCLUSION, SURVEY_BEVEL, SURVEY_ANSWERED };

/// The machine cannot trace rays. A node that needs some stops it with a question, and is run again.
typedef struct {
    float4 normal;  // a bevel's answer
    float distance;
    float unoccluded;
    int state;  // a SURVEY_
    int samples, is_local;
    int padding[3];
} Survey;

/// Where a graph is evaluated. A program begins by turning its vectors to the graph's own axes.
typedef struct {
    float4 position;  // relative to the anchor; in the world, the direction
    float4 anchor;
    float4 normal, true_normal;  // the smooth one and the face's, both on the side that the ray came from
    float4 incoming;             // back along the ray
    float4 eye, corner, across, up, forward;  // as in KernelData, if the program reads the camera
    float u, v;                               // as in Hit; off a triangle, the texture coordinates
    float ray_length, pixel_width;
    int is_backfacing;
    int is_instanced;  // the triangle lies in its object's space
    RayHistory ray;
    __global const GraphObject* object;  // null in the world
    __global const Triangle* triangle;   // or null
    texels_pieces texels;
    attributes_pieces attributes;
    int shape;    // a SHAPE_; only if the scene has curves
    float4 axis;  // a curve's tangent or a point's centre, in the object's space; w: the radius
    Survey survey;

    // The program sets these.
    float4 unbumped_normal;
    float4 steps[2];           // along the surface, and a pixel long
    float4 position_steps[2];  // the same, but where a bump is of the undisplaced surface
    float4 weight_steps;       // what each of them adds to u, and then to v
    int is_z_up;               // so the scene's (x, y, z) is the graph's (x, -z, y)
} GraphPoint;

#ifndef __OPENCL_VERSION__
#undef __global
}  // namespace equilux::kernel
#endif

#endif
