// Rays against the whole scene: first the listed spheres, in unrolled loops, then the BVH.

typedef struct {
    real distance;
    integer sphere;  // -1 for a miss
} Hit;

INLINE void search_bvh(World world, Ray ray, mask wanted, Hit* hit, integer ignored, bool any_will_do) {
    const RealLanes origin_x = {ray.origin.x}, origin_y = {ray.origin.y}, origin_z = {ray.origin.z};
    const RealLanes step_x = {ray.direction.x}, step_y = {ray.direction.y}, step_z = {ray.direction.z};
    const IntegerLanes active = {wanted}, skipped = {ignored};
    RealLanes distance = {hit->distance};
    IntegerLanes sphere = {hit->sphere};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!active.lane[lane]) continue;
        const Point origin = {origin_x.lane[lane], origin_y.lane[lane], origin_z.lane[lane]};
        const Point direction = {step_x.lane[lane], step_y.lane[lane], step_z.lane[lane]};
        const int found =
            walk_bvh(world, origin, direction, &distance.lane[lane], skipped.lane[lane], any_will_do);
        if (found >= 0) sphere.lane[lane] = found;
    }
    hit->distance = distance.all;
    hit->sphere = sphere.all;
}

INLINE Hit nearest_hit(World world, Ray ray, mask wanted) {
    bits nearest = as_bits(REAL(FAR));
    Hit hit;
    hit.sphere = INTEGER(-1);
    UNROLL
    for (int index = 0; index < LISTED_COUNT; ++index) {
        const Row sphere = world.view->listed[index];
        const bits distance = index < WALL_COUNT ? distance_to_wall(ray, sphere) : distance_to_ball(ray, sphere);
        hit.sphere = distance < nearest ? INTEGER(index) : hit.sphere;
        nearest = min(distance, nearest);
    }
    hit.distance = as_real(nearest);
    if (HAS_BVH) search_bvh(world, ray, wanted, &hit, INTEGER(-1), false);
    return hit;
}

/// Whether the ray covers `distance` without meeting any sphere but `light`.
INLINE mask reaches(World world, Ray ray, real distance, integer light, mask wanted) {
    bits nearest = as_bits(REAL(FAR));
    if (world.view->walls_cast_shadows) {
        UNROLL
        for (int index = 0; index < WALL_COUNT; ++index) {
            nearest = min(nearest, distance_to_wall(ray, world.view->listed[index]));
        }
    }
    UNROLL
    for (int index = WALL_COUNT; index < LISTED_COUNT; ++index) {
        if (index == LONE_LIGHT) continue;
        const bits sooner_hit = min(nearest, distance_to_ball(ray, world.view->listed[index]));
        nearest = LONE_LIGHT >= 0 ? sooner_hit : light == index ? nearest : sooner_hit;
    }
    const mask open = wanted && as_real(nearest) >= distance;
    if (!HAS_BVH) return open;
    Hit hit = {distance, INTEGER(-1)};
    search_bvh(world, ray, open, &hit, light, true);
    return open && hit.sphere < 0;
}
