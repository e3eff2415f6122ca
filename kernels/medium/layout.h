// The media that fill shapes, or all of space. It is OpenCL C and C++ at once.
//
// The table `volumes` starts with a tree of VolumeNodes. The Volumes and their majorants lie after it.
#ifndef EQUILUX_MEDIUM_LAYOUT_H
#define EQUILUX_MEDIUM_LAYOUT_H

#ifndef __OPENCL_VERSION__
#include "kernels/graph/closures.h"
namespace equilux::kernel {
#endif

/// A tree of CompactNodes in the table local_trees, whose children are counted from its first.
typedef struct {
    uint first_row;
    int root;
    uint padding[2];
} LocalTree;

/// Its first child follows it, and all its descendants lie before `end`.
typedef struct {
    float low[3];
    uint end;
    float high[3];
    uint volume;  // its row, or 0 if this is not a leaf
} VolumeNode;

enum { BOUNDARY_NONE, BOUNDARY_BOX, BOUNDARY_SPHERE, BOUNDARY_MESH, BOUNDARY_INVERTED_MESH };

/// A bound on the extinction in one cell of a medium that varies, before its density_scale. It is the top
/// half of a float, so that a grid of them stays in a cache.
typedef unsigned short Majorant;

typedef struct {
    float4 to_box[3];  // from the space of its triangles to its bounds, which run from 0 to 1
    MediumPoint even;  // unless it has a program
    LocalTree tree;
    int boundary;
    int instance;  // its first record, or -1
    int flags;     // the SURFACE_ flags that hide it from rays
    uint program;
    uint object;  // in graph_objects, for that first record
    float density_scale;
    uint first_majorant_row;  // 0 if it is the same all along a ray
    int cells[3];
    uint first_glow_majorant;  // of a second grid that also finds the emission, or 0 if there is none
    uint padding;
} Volume;

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
