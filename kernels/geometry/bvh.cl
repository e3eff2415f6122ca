// One ray's search of the four-wide BVH. bvh_gpu.cl and bvh_cpu.cl take its steps, each in its own way.
// Neither the order of the steps nor the shape of the tree changes what is found.

#define TRAVERSAL_DONE INT_MIN
#define LEAVE_INSTANCE (INT_MIN + 1)

// Surfaces whose distances differ by this many units in the last place coincide. A front is then hit rather
// than a back, and otherwise the lowest id.
#define TIE_ULPS (HAS_RECORDS ? 8u : 0u)
// A box is searched if it begins this little beyond the nearest hit, since it may hold a tie.
#define SEARCH_ULPS 128u

// A ray's rules: these, and the SURFACE_ flags of what it passes through.
enum {
    RAY_ANY_HIT = 1 << 16,  // unless it passes near clear glass
    RAY_SHADOW = RAY_ANY_HIT | SURFACE_NO_SHADOW,
    RAY_FROM_CAMERA = SURFACE_HIDDEN | 128,  // it also passes the back of what is single-sided
    RAY_LINK_SHIFT = 24,                     // from here up is the shadow link of its light

};

// What is known of the nearest hit.
enum { FOUND_CLEAR = 1, FOUND_BACK = 2, FOUND_SOLID = 4, FOUND_SHARED_FACE = 8, FOUND_SHADOWLESS = 16 };

#define HAS_SURFACE_FLAGS (HAS_CUTOUTS || HAS_CULLING || HAS_CLEAR_GLASS || HAS_SOLID_GLASS)

/// Distances are held as bits. The stack is apart, or a GPU would keep all of this in memory.
typedef struct {
    float4 origin, direction;
    float4 local_origin, local_direction;  // the same, unless in an instance
    float4 slope, start;
    int child, top, instance;
    int ignored;
    int rules;
    uint salt;  // decides which half-transparent surfaces the ray passes; with motion, its top bits are the
                // time
    uint nearest, nearest_shadowless;
    int found, found_instance, found_flags;
    float u, v;
} Traversal;

INLINE void aim_traversal(Traversal* traversal, float4 origin, float4 direction, int instance) {
    traversal->local_origin = origin;
    traversal->local_direction = direction;
    traversal->slope = slope_of(direction);
    traversal->start = -origin * traversal->slope;
    traversal->instance = instance;
}

INLINE uint search_limit(const Traversal* traversal) {
    return traversal->nearest + SEARCH_ULPS;
}

/// Whether a ray that has just started will come near any clear surface.
INLINE bool passes_near_glass(World world, const Traversal* traversal) {
    const float4 origin = traversal->origin, slopes = traversal->slope;
    float4 enter = FLOAT4(0.0f), leave = FLOAT4(as_float(search_limit(traversal)));
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float start = axis == 0 ? origin.x : axis == 1 ? origin.y : origin.z;
        const float slope = axis == 0 ? slopes.x : axis == 1 ? slopes.y : slopes.z;
        const float4 low = (world.data->clear_bounds[2 * axis] + -start) * slope,
                     high = (world.data->clear_bounds[2 * axis + 1] + -start) * slope;
        enter = later(enter, slope < 0.0f ? high : low);
        leave = sooner(leave, slope < 0.0f ? low : high);
    }
    const float4 entry = entry_or(enter, leave, -1.0f);
    return entry.x >= 0.0f || entry.y >= 0.0f || entry.z >= 0.0f || entry.w >= 0.0f;
}

/// Looks for something nearer than `distance`, where `found` is, other than `ignored`.
INLINE Traversal start_traversal(World world, float4 origin, float4 direction, float distance, int found,
                                 int ignored, int rules, uint salt) {
    Traversal traversal;
    traversal.origin = origin;
    traversal.direction = direction;
    aim_traversal(&traversal, origin, direction, -1);
    traversal.child = COMPACT_NODES ? world.data->compact_root : world.data->root;
    traversal.top = 0;
    traversal.ignored = ignored;
    traversal.rules = rules;
    traversal.found_flags = 0;
    traversal.salt = salt;
    traversal.nearest = as_uint(distance);
    traversal.nearest_shadowless = UINT_MAX;
    traversal.found = found;
    traversal.found_instance = -1;
    traversal.u = traversal.v = 0.0f;
    // Glass nearer than an opaque hit would turn a shadow ray, whichever of them the tree offers first.
    if (HAS_CLEAR_GLASS && (rules & RAY_ANY_HIT) && passes_near_glass(world, &traversal))
        traversal.rules &= ~(int)RAY_ANY_HIT;
    return traversal;
}

/// The FOUND_ flags of a search that has ended.
INLINE int findings(const Traversal* traversal) {
    const bool meets = HAS_SHADOWLESS && traversal->nearest_shadowless <= traversal->nearest;
    return traversal->found_flags | (meets ? FOUND_SHADOWLESS : 0);
}

/// Whether the hit that was just kept ends the search.
INLINE bool is_settled(const Traversal* traversal) {
    return traversal->rules & RAY_ANY_HIT;
}

/// The FOUND_ flags of a hit.
INLINE int hit_flags(const Traversal* traversal, ShapePoint at, LeafHit hit) {
    const int flags = flags_at(at);
    __global const Triangle* triangle = at.triangle;
    const bool has_back =
        (HAS_CULLING || HAS_SOLID_GLASS) && (flags & (SURFACE_SINGLE_SIDED | SURFACE_SOLID));
    const bool back =
        has_back && (is_round(at) ? hit.exits
                                  : dot_xyz(cross_xyz(triangle->b - triangle->a, triangle->c - triangle->a),
                                            traversal->local_direction) > 0.0f);
    return (flags & SURFACE_CLEAR ? FOUND_CLEAR : 0) | (flags & SURFACE_SOLID ? FOUND_SOLID : 0) |
           (back ? FOUND_BACK : 0);
}

INLINE bool has_link(uint links, int link) {
    return link > 0 && (links >> (link - 1) & 1u) != 0;
}

/// A triangle that was split is met more than once, and must get the same answer each time.
INLINE bool stops_at(World world, const Traversal* traversal, int id, ShapePoint at, LeafHit hit,
                     int found_flags) {
    const int flags = flags_at(at);
    const bool culled =
        ((traversal->rules & RAY_FROM_CAMERA) == RAY_FROM_CAMERA || (flags & SURFACE_BACKED)) &&
        (found_flags & (FOUND_BACK | FOUND_SOLID)) == FOUND_BACK;
    if (HAS_CULLING && (culled || (flags & traversal->rules & ~SURFACE_NO_SHADOW))) return false;
    if (HAS_LIGHT_RULES && has_link(at.material->unshadowed_for, traversal->rules >> RAY_LINK_SHIFT))
        return false;
#ifdef LISTS_HITS
    // The host's passes list all that a ray meets, and leave nothing to chance.
    if (ray_hits != nullptr && (flags & (SURFACE_HOLES | SURFACE_SHEER))) {
        const Hit met = {as_float(hit.distance), id, traversal->instance, hit.u, hit.v};
        const Ray ray = {xyz(traversal->origin), xyz(traversal->direction)};
        return ray_hits->add(
            {id, met.instance, met.distance, hit.u, hit.v,
             flags & SURFACE_SHEER ? graph_coverage(world, ray, met) : coverage_at(world, at)});
    }
#endif
    if (!HAS_CUTOUTS || !(flags & SURFACE_HOLES)) return true;
    uint hash = (traversal->salt ^ (uint)~id * 0x9e3779b9u) * 0x85ebca6bu +
                (uint)(traversal->instance + hit.exits) * 0x7feb352du;
    hash = (hash ^ (hash >> 15)) * 0xc2b2ae35u;
    return (float)(hash >> 8) * 0x1p-24f < coverage_at(world, at);
}

/// Keeps a hit if it is the best so far, and returns whether it was.
INLINE bool offer_hit(World world, Traversal* traversal, int id, LeafHit hit) {
    if (hit.distance > traversal->nearest + TIE_ULPS || id == traversal->ignored) return false;
    int flags = 0;
    if (HAS_SURFACE_FLAGS && has_record(world, id)) {
        const ShapePoint at = shape_point(world, id, traversal->instance, hit.u, hit.v);
        flags = hit_flags(traversal, at, hit);
        if (!stops_at(world, traversal, id, at, hit, flags)) return false;
        if (HAS_SHADOWLESS && (flags_at(at) & SURFACE_NO_SHADOW)) {
            traversal->nearest_shadowless = min(traversal->nearest_shadowless, hit.distance);
            if (traversal->rules & SURFACE_NO_SHADOW) return false;
        }
    }
    if (hit.distance + TIE_ULPS >= traversal->nearest) {
        const int rival = traversal->found_flags;
        const bool opposite = ((flags ^ rival) & FOUND_BACK) != 0;
        // Two solids that touch, such as a liquid and its glass, have one boundary between them.
        if (HAS_SOLID_GLASS && opposite && (flags & rival & FOUND_SOLID))
            traversal->found_flags |= FOUND_SHARED_FACE;
        flags |= traversal->found_flags & FOUND_SHARED_FACE;
        const bool same_id = HAS_INSTANCES && id == traversal->found;
        const bool later_id =
            same_id ? traversal->instance >= traversal->found_instance : id >= traversal->found;
        if (opposite ? (flags & FOUND_BACK) != 0 : later_id) return false;
    }
    traversal->found_flags = flags;
    traversal->nearest = hit.distance;
    traversal->found = id;
    traversal->found_instance = traversal->instance;
    traversal->u = hit.u;
    traversal->v = hit.v;
    return true;
}

INLINE bool test_primitive(World world, Traversal* traversal, int id) {
    return offer_hit(world, traversal, id,
                     intersect_primitive(world, traversal->local_origin, traversal->local_direction, id,
                                         traversal->instance));
}

INLINE bool test_sphere(World world, Traversal* traversal, int id) {
    const float4 sphere = world.spheres[id];
    const Chord chord = chord_of_sphere(traversal->origin, traversal->direction, sphere);
    LeafHit hit = {min(chord.entry, chord.exit)};
    if (!HAS_SPHERE_RECORDS || !has_record(world, id)) return offer_hit(world, traversal, id, hit);
    // Its material may let the ray through the near side.
#pragma unroll 1
    for (int side = 0; side < 2; ++side) {
        hit.exits = side == 1;
        hit.distance = hit.exits ? chord.exit : chord.entry;
        if (hit.distance > search_limit(traversal)) continue;
        const float4 place = sphere_coordinates(
            mul_add(traversal->direction, FLOAT4(as_float(hit.distance)), traversal->origin - sphere));
        hit.u = place.x;
        hit.v = place.y;
        if (offer_hit(world, traversal, id, hit)) return true;
    }
    return false;
}

/// Leaves an instance, or enters one and returns the root of its tree.
INLINE int cross_instance(World world, Traversal* traversal) {
    if (traversal->child == LEAVE_INSTANCE) {
        aim_traversal(traversal, traversal->origin, traversal->direction, -1);
        return LEAVE_INSTANCE;
    }
    const int index =
        instance_at(world.instances, ~traversal->child - FIRST_INSTANCE, traversal->salt >> (32 - TIME_BITS));
    __global const Instance* instance = world.instances + index;
    aim_traversal(traversal, transformed(instance->to_mesh, traversal->origin, 1.0f),
                  transformed(instance->to_mesh, traversal->direction, 0.0f), index);
    return COMPACT_NODES ? instance->compact_root : instance->root;
}
