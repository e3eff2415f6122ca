// A path's rays in the media of medium/, one lane at a time.

INLINE void start_medium_ray(World world, MediumRay* own, GraphPoint* point, const Path* path, Ray ray,
                             real reach, RayHistory history, int lane) {
    const MediumRay started = {local_world(world),
                               world.volumes,
                               world.graphs,
                               world.graph_objects,
                               point,
                               world.data->anchor,
                               float4_in(ray.origin, lane),
                               float4_in(ray.direction, lane),
                               real_in(reach, lane)};
    *own = started;
    own->time = HAS_MOTION ? (uint)integer_in(as_integer(path->time), lane) : 0u;
    // A pool's shadow ray does not have its path's sampler, so the numbers go by the ray itself.
    own->random = child_key(
        child_key(as_uint(own->origin.x) + 3u * as_uint(own->origin.y) + 5u * as_uint(own->origin.z),
                  as_uint(own->direction.x)),
        as_uint(own->direction.y) + 3u * as_uint(own->direction.z));
    own->weight = FLOAT4(1.0f);
    if (HAS_VOLUME_GRAPHS)
        start_graph_point(world, world.graphs + world.data->medium_camera_program, point, own->origin,
                          own->direction, 0.0f, history);
}

/// What is left of `light` after the media along a ray, as a shadow ray sees them.
INLINE Vector through_volumes(World world, const Path* path, Vector light, Ray ray, real reach, mask wanted) {
    if (!HAS_VOLUMES) return light;
    Float4Lanes left = to_lanes(light, REAL(0.0f));
#pragma unroll 1
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const RayHistory history = {PATH_SHADOW, 0};
        GraphPoint point;
        MediumRay own;
        start_medium_ray(world, &own, &point, path, ray, reach, history, lane);
        own.random ^= as_uint(real_in(light.x + light.y + light.z, lane));
        own.rules = SURFACE_NO_SHADOW;
        find_transmittance(&own);
        put_vector(&left, lane, float4_in(light, lane) * own.weight);
        if (world.steps) *world.steps += own.steps;
    }
    return from_lanes(left);
}

INLINE FlightPlan plan_flight(World world, const Path* path, const MediumRay* ray, float4 outer_absorption,
                              int lane) {
    const float4 throughput = float4_in(path->throughput, lane) + 1e-30f;
    const int segments = integer_in(path->segments, lane);
    FlightPlan plan = {throughput * fast_div(1.0f, sum_xyz(throughput)), outer_absorption};
    plan.u = real_in(draw(side_sampler(path->sampler), DRAW_FLIGHT), lane);
    plan.may_scatter = integer_in(path->segments_left, lane) > 1;
    // A weight over 1 would make the alpha negative.
    plan.favours_scattering = segments == 1 && !tracks_alpha(world);
    // After a rough bounce, the search for a light costs more than it saves.
    if (plan.may_scatter && integer_in(path->bsdf_pdf == 0.0f, lane) && world.data->light_count > 0)
        plan.focus = choose_focus(world, ray->origin, ray->direction, ray->reach, ~ray->random);
    return plan;
}

/// Brings the hit forward to where the ray scatters, if it does. Returns the light that the media give on the
/// way.
INLINE Vector fly_through_volumes(World world, Path* path, Hit* hit, mask wanted) {
    Float4Lanes weight = to_lanes(grey(1.0f), REAL(FAR)),
                emitted = to_lanes(grey(0.0f), REAL(FOG_ANISOTROPY));
    Float4Lanes albedo = to_lanes(grey(1.0f), REAL(0.0f));
    const Vector outer_absorption = medium_of(world, path->media[0]).absorption;
    const integer rules = path->segments == 1   ? INTEGER(SURFACE_HIDDEN)
                          : HAS_LOBE_VISIBILITY ? path->lobe_rule
                                                : INTEGER(0);
#pragma unroll 1
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        GraphPoint point;
        MediumRay ray;
        start_medium_ray(world, &ray, &point, path, path->ray, hit->distance,
                         history_in(graph_ray(path), lane), lane);
        ray.random ^= (uint)integer_in(as_integer(scramble(draw_bits(path->sampler, DRAW_FLIGHT))), lane);
        ray.rules = integer_in(rules, lane);
        FlightPlan plan = plan_flight(world, path, &ray, float4_in(outer_absorption, lane), lane);
        Flight flight = {FAR, FLOAT4(0.0f), FLOAT4(1.0f), FOG_ANISOTROPY};
        fly(&ray, &plan, &flight);
        put_float4(&weight, lane, ray.weight, flight.distance);
        put_float4(&emitted, lane, flight.emitted, flight.anisotropy);
        put_float4(&albedo, lane, flight.albedo, flight.shape);
        if (world.steps) *world.steps += ray.steps;
    }
    const Vector light = carried(path, path->throughput, from_lanes(emitted), REAL(1.0f));
    const mask scatters = weight.w.all < FAR;
    path->throughput = times(path->throughput, from_lanes(weight));
    hit->distance = scatters ? weight.w.all : hit->distance;
    hit->in_medium = hit->in_medium || scatters;
    hit->u = hit->in_medium ? emitted.w.all : hit->u;
    hit->v = hit->in_medium ? albedo.w.all : hit->v;
    const real passed = lesser(average(from_lanes(weight)), REAL(1.0f));
    settle_alpha(world, path, 1.0f - passed, passed, wanted && !scatters);
    write_passes(path, wanted && hit->in_medium, REAL(1.0f), from_lanes(albedo),
                 negated(path->ray.direction));
    // Past the limit, the bounce from here may only find light.
    path->medium_bounces = scatters ? path->medium_bounces + 1 : path->medium_bounces;
    path->segments_left = scatters && path->medium_bounces > world.data->medium_bounce_limit
                              ? min(path->segments_left, INTEGER(2))
                              : path->segments_left;
    return scaled(light, clamp_factor(world, light, path->segments > 2));
}
