// A walk under a surface, or the tracking of a ray through a varying medium, may take one step or hundreds.
// In a pool, shading must not wait for that. So it is left as an errand for pool_errands.cl, with its answer
// here.

#define POOL_WALKS (POOLS_PATHS && HAS_SUBSURFACE)
#define POOL_TRACKS (POOLS_PATHS && HAS_VOLUME_GRAPHS)

/// A path's two rays.
enum { SEGMENT_RAY, SHADOW_RAY };

/// Its parts name their padding, or NVIDIA's compiler never finishes copying them.
struct Errands {
    union {
        Flight flights[2];
        Walk walk;
        WalkExit exit;
    } of;
    int has_walked;
};
