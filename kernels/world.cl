// The scene as every function sees it, and what a ray finds there.

typedef struct {
    __global const Row* spheres;  // centre, radius
    __global const Row* materials;
    __global const Row* lights;
    __global const Node* nodes;
    __global const Triangle* triangles;
    __global const Row* vertices;
    __global const Instance* instances;
    __global const Finish* finishes;
    __global const uint* texels;
    __global const Lamp* lamps;
    __global const Row* sky;
    __global const CompactNode* compact_nodes;
    const View* view;
} World;

/// A kernel's first parameters, and the World that they make.
#define WORLD_PARAMETERS                                                                                     \
    const View view, __global const Row *spheres, __global const Row *materials, __global const Row *lights, \
        __global const Node *nodes, __global const Triangle *triangles, __global const Row *vertices,        \
        __global const Instance *instances, __global const Finish *finishes, __global const uint *texels,    \
        __global const Lamp *lamps, __global const Row *sky, __global const CompactNode *compact_nodes
#define WORLD_FROM_PARAMETERS                                                \
    {spheres,  materials, lights, nodes, triangles,     vertices, instances, \
     finishes, texels,    lamps,  sky,   compact_nodes, &view}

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
