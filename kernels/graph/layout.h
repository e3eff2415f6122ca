// What a shader graph's program is, and what it reads. It is OpenCL C and C++ at once.
//
// A program, in the table `graphs`, is a ProgramHeader and a list of instructions. Each is a row of
// Instruction, a row for each of its node's modes and inputs in the order of their declaration, a row with a
// byte for the register of each output, and then the node's own table. An input's row is its constant, with
// -1 in w, or has a register's number in w. A register holds a number in each of x, y and z, so it is also a
// grey and a vector.
#ifndef EQUILUX_GRAPH_LAYOUT_H
#define EQUILUX_GRAPH_LAYOUT_H

#ifndef __OPENCL_VERSION__
#include "kernels/types.h"
namespace equilux::kernel {
#endif

enum {
    GRAPH_REGISTERS = 96,
    NO_REGISTER = 255,
    NO_PROGRAM = 0,  // the table begins with one that does nothing
};

enum {
    OPERATION_END,
    OPERATION_SKIP,  // past its table, if its one input is not positive
    FIRST_NODE_OPERATION,
};

typedef struct {
    uint is_z_up, takes_steps, reads_camera;
    uint padding;
} ProgramHeader;

typedef struct {
    uint operation;          // in the low byte, and above that how many rows it has
    uint attribute;          // the hash of the name that it reads
    float shift_x, shift_y;  // for a bump, it is evaluated this many of the point's steps away
} Instruction;

/// An object or a lamp. Its matrices are stored by rows, and its world is relative to the anchor.
typedef struct {
    float4 to_world[3], to_object[3];
    float4 texture_origin;  // these two give generated coordinates, if there is no attribute for them
    float4 texture_scale;
    float random;
    uint first_vertex;
    uint mesh_attributes;  // the row of `attributes` where their list begins, or 0
    uint properties;       // likewise, but counted from this record
} GraphObject;

/// The attributes that nodes read by themselves. Any other name is hashed.
#define KNOWN_ATTRIBUTES                                                                                     \
    ATTRIBUTE_UV, ATTRIBUTE_GENERATED, ATTRIBUTE_TANGENT, ATTRIBUTE_POINTINESS, ATTRIBUTE_RANDOM_PER_ISLAND, \
        ATTRIBUTE_UNDISPLACED, ATTRIBUTE_OBJECT_COLOUR, ATTRIBUTE_OBJECT_INDEX, ATTRIBUTE_OBJECT_RANDOM,     \
        ATTRIBUTE_STRAND, ATTRIBUTE_DENSITY, ATTRIBUTE_TEMPERATURE
enum { NO_ATTRIBUTE, KNOWN_ATTRIBUTES };

/// A list of them ends with NO_ATTRIBUTE. A mesh's has a row for each vertex, and a property has one row.
typedef struct {
    uint name;
    uint first_row;
    uint is_grid;  // then its rows start with a GridHeader
    uint padding;
} AttributeEntry;

enum { BRICK_SIDE = 8, BRICK_VOXELS = 512, NO_BRICK = -1 };

/// A sparse grid. A hash table of BrickSlots follows it, and then the values: four to a row if there is one
/// channel, and otherwise one.
typedef struct {
    float4 to_grid[3];  // from the object's space
    uint slot_mask;     // one less than the size of the hash table, which is a power of two
    uint channels;
    uint padding[2];
} GridHeader;

typedef struct {
    int x, y, z;
    int run;  // of BRICK_VOXELS values, or NO_BRICK
} BrickSlot;

static inline uint brick_hash(int x, int y, int z) {
    const uint hash = (uint)x * 0x8da6b343u + (uint)y * 0xd8163841u + (uint)z * 0xcb1ab31fu;
    return hash ^ (hash >> 15);
}

enum {
    PATH_CAMERA = 1,
    PATH_SHADOW = 2,
    PATH_DIFFUSE = 4,
    PATH_GLOSSY = 8,
    PATH_SINGULAR = 16,
    PATH_REFLECTION = 32,
    PATH_TRANSMISSION = 64,
    PATH_SCATTER = 128,  // by a medium

};

/// The ray that has reached a point.
typedef struct {
    uint flags;   // PATH_, and above the low byte how many transparent surfaces it has passed
    uint depths;  // a byte each: all its bounces, and the diffuse, glossy and transmitted ones
} RayHistory;

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
