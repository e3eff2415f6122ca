// The scene as every function sees it, and what a ray finds there.

#if POOLS_PATHS
#define BESIDE_PATH __global
#else
#define BESIDE_PATH
#endif

struct Errands;
struct Footprint;
struct TrainingLog;

#define TABLE_MEMBER(Record, name) __global const Record* name;
typedef struct {
    FOR_EACH_LARGE_TABLE(PIECES_MEMBER)
    FOR_EACH_TABLE(TABLE_MEMBER)
    const KernelData* data;
    __global const float4* learned;  // a LearnedTable's rows
    __global uint* training;         // 64-bit counters, low half first; only for a block that trains
    uint* steps;                     // counts those through the BVH, if it is set
    BESIDE_PATH struct TrainingLog* log;
    __global const AimTable* aims;
    __global uint* photons;
    __global const Block* photon_block;  // the block in hand, if it has photon maps
    int trains;  // beside the next, since padding may keep this and KernelData in a GPU's memory
    float pixel_height;
    BESIDE_PATH struct Footprint* footprint;
    BESIDE_PATH struct Errands* errands;  // only in a pool
} WorldData;

// How functions take it. A device inlines them all, and the host would copy it for each call.
#ifdef __OPENCL_VERSION__
typedef WorldData World;
#else
using World = const WorldData&;
#endif

INLINE void use_learned_table(WorldData* world, __global const float4* rows) {
    world->aims = (__global const AimTable*)rows;
    world->learned = LIGHT_PATHS ? (__global const float4*)(world->aims + 1) : rows;
}

INLINE void prepare_world(WorldData* world, __global const float4* learned, __global uint* training,
                          __global uint* photons) {
    use_learned_table(world, learned);
    world->training = training;
    world->photons = photons;
}

INLINE bool has_photons(World world) {
    return LIGHT_PATHS && world.photon_block != 0;
}

INLINE void use_block(WorldData* world, __global const Block* block) {
    world->trains = block->trains;
    world->pixel_height = block->pixel_height;
    world->photon_block = LIGHT_PATHS && block->photon_count > 0 ? block : 0;
}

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
    real u, v;  // the weights of its second and third corners, a sphere's texture coordinates, or a medium's
                // Phase
    mask shares_face;       // it enters one solid just where it leaves another
    mask is_clear;          // a shadow ray may go on through it
    mask in_medium;         // the ray has scattered at `distance`, short of the surface
    mask meets_shadowless;  // it has hit a surface that casts no shadow, or passed one
} Hit;

INLINE Hit no_hit(real distance) {
    const Hit hit = {distance, INTEGER(-1), INTEGER(-1)};
    return hit;
}
