// The ray query, which is all that the rest of the kernels know of intersection. Listed spheres are tested in
// unrolled loops as a query is made, and everything else through the BVH.

typedef struct {
    Ray ray;
    Hit nearest;  // so far
    integer ignored;
    integer rules;  // RAY_ flags, and the SURFACE_ flags of what it passes through
    bits salt;      // see Traversal
} RayQuery;

/// For the closest hit within `reach`.
INLINE RayQuery closest_query(World world, Ray ray, real reach, integer rules, bits salt) {
    bits nearest = as_bits(reach);
    Hit hit = no_hit(reach);
    UNROLL
    for (int index = 0; index < LISTED_COUNT; ++index) {
        const float4 sphere = world.data->listed[index];
        const bits distance =
            index < WALL_COUNT ? distance_to_wall(ray, sphere) : distance_to_ball(ray, sphere);
        hit.id = distance < nearest ? INTEGER(index) : hit.id;
        nearest = min(distance, nearest);
    }
    hit.distance = as_real(nearest);
    const RayQuery query = {ray, hit, INTEGER(-1), rules, salt};
    return query;
}

/// For any hit within `distance` but on `light`, or the closest if it may be clear. See may_reach().
INLINE RayQuery shadow_query(Ray ray, real distance, integer light, integer rules, bits salt) {
    const RayQuery query = {ray, no_hit(distance), light, RAY_SHADOW | rules, salt};
    return query;
}

/// The test that comes before a shadow query, and is all of it in a scene with no BVH.
INLINE mask may_reach(World world, Ray ray, real distance, integer light) {
    bits nearest = as_bits(REAL(FAR));
    if (world.data->walls_cast_shadows) {
        UNROLL
        for (int index = 0; index < WALL_COUNT; ++index) {
            nearest = min(nearest, distance_to_wall(ray, world.data->listed[index]));
        }
    }
    UNROLL
    for (int index = WALL_COUNT; index < LISTED_COUNT; ++index) {
        if (index == LONE_LIGHT) continue;
        const bits sooner_hit = min(nearest, distance_to_ball(ray, world.data->listed[index]));
        nearest = LONE_LIGHT >= 0 ? sooner_hit : light == index ? nearest : sooner_hit;
    }
    return as_real(nearest) >= distance;
}

INLINE Traversal traversal_for(World world, RayQuery query, int lane) {
    return start_traversal(world, float4_in(query.ray.origin, lane), float4_in(query.ray.direction, lane),
                           real_in(query.nearest.distance, lane), integer_in(query.nearest.id, lane),
                           integer_in(query.ignored, lane), integer_in(query.rules, lane),
                           integer_in(as_integer(query.salt), lane));
}

INLINE Hit hit_of(real distance, integer id, integer instance, real u, real v, integer found_flags) {
    const Hit hit = {distance,
                     id,
                     instance,
                     u,
                     v,
                     HAS_SOLID_GLASS ? (found_flags & FOUND_SHARED_FACE) != 0 : INTEGER(0),
                     HAS_CLEAR_GLASS ? (found_flags & FOUND_CLEAR) != 0 : INTEGER(0),
                     INTEGER(0),
                     HAS_SHADOWLESS ? (found_flags & FOUND_SHADOWLESS) != 0 : INTEGER(0)};
    return hit;
}

/// Answers the queries of the lanes that are wanted.
INLINE Hit intersect(World world, RayQuery query, mask wanted) {
    if (!HAS_BVH) return query.nearest;
    RealLanes distance = {query.nearest.distance}, u = {REAL(0.0f)}, v = u;
    IntegerLanes id = {query.nearest.id}, instance = {INTEGER(-1)}, flags = {INTEGER(0)};
    BvhRay rays[LANES];
    int lanes[LANES + 1], count = 0;
    for (int lane = 0; lane < LANES; ++lane) {
        lanes[count] = lane;
        count += integer_in(wanted, lane) != 0;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it cannot tell that `count` is at most LANES
    for (int i = 0; i < count; ++i) rays[i].traversal = traversal_for(world, query, lanes[i]);
    const uint steps = traverse_all(world, rays, count);
    if (world.steps) *world.steps += steps;
    for (int i = 0; i < count; ++i) {
        const Traversal* traversal = &rays[i].traversal;
        distance.lane[lanes[i]] = as_float(traversal->nearest);
        id.lane[lanes[i]] = traversal->found;
        instance.lane[lanes[i]] = traversal->found_instance;
        flags.lane[lanes[i]] = findings(traversal);
        u.lane[lanes[i]] = traversal->u;
        v.lane[lanes[i]] = traversal->v;
    }
    return hit_of(distance.all, id.all, instance.all, u.all, v.all, flags.all);
}

#define TAKES_TURNS (HAS_BVH && !ON_CPU)
#if TAKES_TURNS
/// A query that a GPU's lane answers a few steps at a time. Its stack is apart, as Traversal explains.
typedef Traversal Search;
typedef StackEntry SearchStack[STACK_SIZE];

INLINE Search begin_search(World world, RayQuery query) {
    return traversal_for(world, query, 0);
}

INLINE Search no_search(void) {
    const Search idle = {.child = TRAVERSAL_DONE};
    return idle;
}

INLINE bool is_answered(const Search* search) {
    return search->child == TRAVERSAL_DONE;
}

INLINE void continue_search(World world, Search* search, SearchStack stack, int steps) {
#pragma unroll 1
    for (int step = 0; step < steps && !is_answered(search); ++step) step_traversal(world, search, stack);
}

INLINE Hit answer_of(const Search* search) {
    return hit_of(as_float(search->nearest), search->found, search->found_instance, search->u, search->v,
                  findings(search));
}
#endif
