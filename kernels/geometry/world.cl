// The scene as every function sees it, and what a ray finds there.

typedef struct {
    __global const float4* spheres;  // centre, radius
    __global const float4* sphere_materials;
    __global const float4* lights;
    __global const Node* nodes;
    __global const Triangle* triangles;
    __global const float4* vertices;
    __global const Instance* instances;
    __global const Material* materials;
    __global const uint* texels;
    __global const Lamp* lamps;
    __global const float4* sky;
    __global const CompactNode* compact_nodes;
    const KernelData* data;
    __global const float4* learned;  // a LearnedTable's rows
    __global uint* training;         // 64-bit counters, low half first; only for a block that trains
} World;

/// A kernel's first parameters, and the World that they make.
#define WORLD_PARAMETERS                                                                                     \
    const KernelData data, __global const float4 *spheres, __global const float4 *sphere_materials, __global const float4 *lights, \
        __global const Node *nodes, __global const Triangle *triangles, __global const float4 *vertices,        \
        __global const Instance *instances, __global const Material *materials, __global const uint *texels,    \
        __global const Lamp *lamps, __global const float4 *sky, __global const CompactNode *compact_nodes
#define WORLD_FROM_PARAMETERS                                                \
    {spheres,  sphere_materials, lights, nodes, triangles,     vertices, instances, \
     materials, texels,    lamps,  sky,   compact_nodes, &data, 0, 0}

typedef struct {
    Vector origin;
    Vector direction;  // of unit length
} Ray;

typedef struct {
    real distance;
    integer id;        // -1 for a miss
    integer instance;  // of a triangle, or -1
    real u, v;         // the weights of its second and third corners
} Hit;
