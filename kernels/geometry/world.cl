// The scene as every function sees it, and what a ray finds there.

struct TrainingLog;

#define TABLE_MEMBER(Record, name) __global const Record* name;
typedef struct {
    FOR_EACH_LARGE_TABLE(PIECES_MEMBER)
    FOR_EACH_TABLE(TABLE_MEMBER)
    const KernelData* data;
    __global const float4* learned;  // a LearnedTable's rows
    __global uint* training;         // 64-bit counters, low half first; only for a block that trains
    uint* steps;                     // counts those through the BVH, if it is set
    struct TrainingLog* log;
    bool trains;
} World;

/// A kernel's first parameters, and the World that they make.
#define TABLE_PARAMETER(Record, name) , __global const Record* name
#define TABLE_ARGUMENT(Record, name) name,
#define WORLD_PARAMETERS \
    const KernelData data FOR_EACH_TABLE(TABLE_PARAMETER) FOR_EACH_LARGE_TABLE(PIECES_PARAMETERS)
#define WORLD_FROM_PARAMETERS {FOR_EACH_LARGE_TABLE(PIECES_ARGUMENTS) FOR_EACH_TABLE(TABLE_ARGUMENT)(&data)}

typedef struct {
    Vector origin;
    Vector direction;  // of unit length
} Ray;

typedef struct {
    real distance;
    integer id;        // -1 for a miss
    integer instance;  // of a triangle, or -1
    real u, v;         // the weights of its second and third corners, or a sphere's texture coordinates
    mask shares_face;  // it enters one solid just where it leaves another
    mask is_clear;     // a shadow ray may go on through it
    mask in_medium;    // the ray has scattered at `distance`, short of the surface
} Hit;

INLINE Hit no_hit(real distance) {
    const Hit hit = {distance, INTEGER(-1), INTEGER(-1)};
    return hit;
}
