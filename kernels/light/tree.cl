// The light tree (Conty Estevez and Kulla 2018). At each node a child is chosen by a bound on what its lights
// can give to the receiver. Suns and the regions of the sky are in it too, as directions.

#define LIGHT_NODE_ROWS 4
#define SPENT_BELOW 0x1p-10f
#define LEAST_COSINE 0.03f  // smooth normals and normal maps see a little below any horizon
#define LEAST_BACK 0.01f    // of a closed mesh's inside, which the tree takes to face outwards only

typedef struct {
    real importance;
    integer link;
    real nearness;
} NodeView;

INLINE NodeView view_of_node(World world, Receiver receiver, integer node) {
    __global const float4* rows = (__global const float4*)world.light_nodes;
    const real4 bounds = gather(rows, node * LIGHT_NODE_ROWS),
                cone = gather(rows, node * LIGHT_NODE_ROWS + 1);
    const real4 rest = gather(rows, node * LIGHT_NODE_ROWS + 2);
    const Vector offset = along(xyz(bounds), receiver.point, -rest.w);
    const real distance_squared = dot3(offset, offset) + 1e-36f,
               inverse_distance = fast_rsqrt(distance_squared);
    const real spread = bounds.w * inverse_distance;

    const real facing = -dot3(xyz(cone), offset) * inverse_distance;
    const real within = (rest.y < 0.0f ? fabs(facing) : facing) + cone.w + 2.0f * spread;
    const real emitted = lesser(greater(within * fabs(rest.y), REAL(LEAST_BACK)), REAL(1.0f));
    const real cosine = mul_add(dot3(receiver.normal, offset), inverse_distance, spread);
    const real received = lesser(greater(cosine, REAL(0.0f)), REAL(1.0f)) + 1.0f -
                          (1.0f - LEAST_COSINE) * dot3(receiver.normal, receiver.normal);
    const real falloff = mul_add(0.25f * bounds.w * bounds.w, rest.w, distance_squared);
    const NodeView view = {fast_div(rest.x * emitted * received, falloff) + 1e-36f, as_integer(rest.z),
                           rest.w};
    return view;
}

typedef struct {
    integer link;  // a leaf's
    real pmf;
} Descent;

/// From `node` to a leaf: to `leaf` if `follows`, and otherwise by the uniform number `u`. `spare` replaces
/// that when its digits are used up.
INLINE Descent descend(World world, Receiver receiver, integer node, bool follows, integer leaf,
                       real pmf_so_far, real u, real spare, mask wanted) {
    const real4 start = gather((__global const float4*)world.light_nodes, node * LIGHT_NODE_ROWS + 2);
    Descent descent = {as_integer(start.z), pmf_so_far};
    u = pmf_so_far < SPENT_BELOW ? spare : u;
    for (mask going = wanted && descent.link >= 0; ANY(going); going = going && descent.link >= 0) {
        const integer first = going ? node + 1 : INTEGER(0), second = going ? descent.link : INTEGER(0);
        const NodeView one = view_of_node(world, receiver, first),
                       other = view_of_node(world, receiver, second);
        real share = fast_div(one.importance, one.importance + other.importance);
        // Walls may hide all the distant lights, or all the near ones, whatever their power.
        const real least = one.nearness != other.nearness ? REAL(0.25f) : REAL(0x1p-12f);
        share = lesser(greater(share, least), 1.0f - least);
        const mask takes_second = follows ? leaf >= second : u >= share;
        const real probability = takes_second ? 1.0f - share : share, pmf = descent.pmf * probability;
        u = lesser(fast_div(takes_second ? u - share : u, probability), REAL(0x1.fffffep-1f));
        u = pmf < SPENT_BELOW && descent.pmf >= SPENT_BELOW ? spare : u;
        node = takes_second ? second : first;
        descent.link = going ? (takes_second ? other.link : one.link) : descent.link;
        descent.pmf = going ? pmf : descent.pmf;
    }
    return descent;
}

/// The next lamp with a size, from `*node` on, whose bounds the ray passes within `distance`; or -1. The
/// ray may be a cone, of the angle `widening`.
INLINE int next_lamp_along(World world, int* node, float4 origin, float4 direction, float distance,
                           float widening) {
    while (*node < world.light_nodes->end) {
        __global const LightNode* here = world.light_nodes + *node;
        const float4 offset = here->bounds - origin;
        const float middle = lesser(greater(dot_xyz(offset, direction), 0.0f), distance);
        const float4 aside = offset - direction * middle;
        const float radius = here->bounds.w + widening * (middle + here->bounds.w);
        const bool passes =
            here->nearness == 0.0f ? *node == 0 || distance >= FAR : dot_xyz(aside, aside) <= radius * radius;
        const bool enters = here->has_sized_lamps && passes;
        *node = enters ? *node + 1 : here->end;
        if (enters && here->link < 0) return ~here->link;
    }
    return -1;
}
