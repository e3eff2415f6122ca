// Rays against the scene: the listed spheres in unrolled loops, and the rest through the BVH.

INLINE Hit no_hit(real distance) {
    const Hit hit = {distance, INTEGER(-1), INTEGER(-1), REAL(0.0f), REAL(0.0f)};
    return hit;
}

INLINE Hit nearest_listed(World world, Ray ray) {
    bits nearest = as_bits(REAL(FAR));
    Hit hit = no_hit(REAL(FAR));
    UNROLL
    for (int index = 0; index < LISTED_COUNT; ++index) {
        const float4 sphere = world.data->listed[index];
        const bits distance =
            index < WALL_COUNT ? distance_to_wall(ray, sphere) : distance_to_ball(ray, sphere);
        hit.id = distance < nearest ? INTEGER(index) : hit.id;
        nearest = min(distance, nearest);
    }
    hit.distance = as_real(nearest);
    return hit;
}

/// Whether the ray covers `distance` without meeting any listed sphere but `light`.
INLINE mask passes_listed(World world, Ray ray, real distance, integer light) {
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

/// Improves on `hit` with anything nearer in the BVH, other than `ignored`.
INLINE Hit search_bvh(World world, Ray ray, Hit hit, mask wanted, integer ignored, integer rules, bits salt) {
    RealLanes distance = {hit.distance}, u = {hit.u}, v = {hit.v};
    IntegerLanes id = {hit.id}, instance = {hit.instance}, shared = {INTEGER(0)};
    BvhRay rays[LANES];
    int lanes[LANES + 1], count = 0;
    for (int lane = 0; lane < LANES; ++lane) {
        lanes[count] = lane;
        count += integer_in(wanted, lane) != 0;
    }
    for (int i = 0; i < count; ++i) {
        const int lane = lanes[i];
        rays[i].traversal =
            start_traversal(world, float4_in(ray.origin, lane), float4_in(ray.direction, lane),
                            distance.lane[lane], id.lane[lane], integer_in(ignored, lane),
                            integer_in(rules, lane), integer_in(as_integer(salt), lane));
    }
    const uint steps = traverse_all(world, rays, count);
    if (world.steps) *world.steps += steps;
    for (int i = 0; i < count; ++i) {
        const Traversal* traversal = &rays[i].traversal;
        distance.lane[lanes[i]] = as_float(traversal->nearest);
        id.lane[lanes[i]] = traversal->found;
        instance.lane[lanes[i]] = traversal->found_instance;
        shared.lane[lanes[i]] = shares_face(traversal);
        u.lane[lanes[i]] = traversal->u;
        v.lane[lanes[i]] = traversal->v;
    }
    const Hit nearest = {distance.all, id.all, instance.all, u.all, v.all, shared.all != 0};
    return nearest;
}
