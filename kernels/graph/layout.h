// What a shader graph's program is, and what it reads. It is OpenCL C and C++ at once.
//
// A program is a list of instructions in the table `graphs`. Each is a row of Instruction, a row for each of
// its node's modes and inputs in the order of their declaration, a row with a byte for the register of each
// output, and then the node's own table. An input's row is its constant, with -1 in w, or has a register's
// number in w. A register holds a number in each of x, y and z, so it is also a grey and a vector.
#ifndef EQUILUX_GRAPH_LAYOUT_H
#define EQUILUX_GRAPH_LAYOUT_H

#ifndef __OPENCL_VERSION__
#include "kernels/types.h"
namespace equilux::kernel {
#define __global  // only here, since libc++ uses the name
typedef const uint* texels_pieces;
typedef const float4* attributes_pieces;
#endif

enum {
    GRAPH_REGISTERS = 96,
    NO_REGISTER = 255,
    NO_PROGRAM = 0,  // the table's first row ends a program
};

enum {
    OPERATION_END,
    OPERATION_SKIP,  // past its table, if its one input is not positive
    FIRST_NODE_OPERATION,
};

typedef struct {
    uint operation;          // in the low byte, and above that how many rows it has
    uint attribute;          // the hash of the name that it reads
    float shift_x, shift_y;  // for a bump, it is evaluated this many of the point's steps away
} Instruction;

/// An object, a lamp or the world. Its matrices are stored by rows, and its world is relative to the anchor.
typedef struct {
    float4 to_world[3], to_object[3];
    float4 texture_origin;  // these two give generated coordinates, if there is no attribute for them
    float4 texture_scale;
    float random;
    uint mesh_attributes, own_attributes;  // the first rows of two lists of AttributeEntry
    uint first_vertex;
} GraphObject;

/// A list of them ends at a name of 0.
typedef struct {
    uint name;
    uint first_row;
    uint varies;  // it has a row for each vertex
    uint padding;
} AttributeEntry;

enum {
    PATH_CAMERA = 1,
    PATH_SHADOW = 2,
    PATH_DIFFUSE = 4,
    PATH_GLOSSY = 8,
    PATH_SINGULAR = 16,
    PATH_REFLECTION = 32,
    PATH_TRANSMISSION = 64,
};

/// The ray that has reached a point.
typedef struct {
    uint flags;   // PATH_, and above the low byte how many transparent surfaces it has passed
    uint depths;  // a byte each: all its bounces, and the diffuse, glossy and transmitted ones
} RayHistory;

/// Where a graph is evaluated. Its vectors are along the graph's own axes.
typedef struct {
    float4 position;  // relative to the anchor
    float4 anchor;
    float4 normal, true_normal;  // the smooth one and the face's, both on the side that the ray came from
    float4 incoming;             // back along the ray
    float4 steps[2];             // along the surface, and about a pixel long
    float u, v;                  // as in Hit
    float ray_length;
    int is_backfacing;
    int is_z_up;  // so the scene's (x, y, z) is the graph's (x, -z, y)
    int is_world;
    RayHistory ray;
    uint random;
    __global const GraphObject* object;
    __global const Triangle* triangle;        // or null
    int is_instanced;                         // the triangle lies in its object's space
    float4 eye, corner, across, up, forward;  // as in KernelData
    texels_pieces texels;
    attributes_pieces attributes;
} GraphPoint;

#ifndef __OPENCL_VERSION__
#undef __global
}  // namespace equilux::kernel
#endif

#endif
