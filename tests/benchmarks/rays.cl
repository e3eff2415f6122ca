// One work-item traces all the rays, each an origin with its length and then a direction.
__kernel void trace_rays(WORLD_PARAMETERS, __global const float4* rays, int count, int shadows,
                         __global uint* hits_and_steps) {
    WorldData world = WORLD_FROM_PARAMETERS;
    uint hits = 0, steps = 0;
    world.steps = &steps;
    for (int first = 0; first < count; first += LANES) {
        IntegerLanes place;
        for (int lane = 0; lane < LANES; ++lane) place.lane[lane] = 2 * (first + lane);
        const real4 origin = gather(rays, place.all);
        const Ray ray = {xyz(origin), xyz(gather(rays, place.all + 1))};
        const integer rules = INTEGER(shadows ? RAY_SHADOW : 0);
        const Hit hit = intersect(world, closest_query(world, ray, origin.w, rules, BITS(0)), !INTEGER(0));
        for (int lane = 0; lane < LANES; ++lane) hits += integer_in(hit.id, lane) >= 0;
    }
    hits_and_steps[0] = hits;
    hits_and_steps[1] = steps;
}
