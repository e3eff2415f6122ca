// A path's rays in the media of medium/, one lane at a time.

INLINE void start_medium_ray(World world, MediumRay* own, const Path* path, Ray ray, real reach,
                             RayHistory history, int lane) {
    own->local_world = local_world(world);
    own->volumes = world.volumes;
    own->graphs = world.graphs;
    own->objects = world.graph_objects;
    own->anchor = world.data->anchor;
    own->origin = float4_in(ray.origin, lane);
    own->direction = float4_in(ray.direction, lane);
    own->reach = real_in(reach, lane);
    own->steps = own->collisions = 0;
    own->time = HAS_MOTION ? (uint)integer_in(as_integer(path->time), lane) : 0u;
    // A pool's shadow ray does not have its path's sampler, so the numbers go by the ray itself.
    own->random = child_key(
        child_key(as_uint(own->origin.x) + 3u * as_uint(own->origin.y) + 5u * as_uint(own->origin.z),
                  as_uint(own->direction.x)),
        as_uint(own->direction.y) + 3u * as_uint(own->direction.z));
    own->weight = FLOAT4(1.0f);
    if (HAS_VOLUME_GRAPHS)
        start_graph_point(world, world.graphs + world.data->medium_camera_program, &own->point, own->origin,
                          own->direction, 0.0f, history);
}

/// `light` only varies the random numbers.
INLINE void start_shadow_flight(World world, Tracker* tracker, const Path* path, Vector light, Ray ray,
                                real reach, int lane) {
    const RayHistory history = {PATH_SHADOW, 0};
    start_medium_ray(world, &tracker->ray, path, ray, reach, history, lane);
    tracker->ray.random ^= as_uint(real_in(light.x + light.y + light.z, lane));
    tracker->ray.rules = SURFACE_NO_SHADOW;
    tracker->plan.importance = FLOAT4(0.0f);
    tracker->plan.may_scatter = false;
    tracker->plan.is_shadow = true;
    start_tracker(tracker);
}

/// The share of `light` that gets through the media along a ray, as a shadow ray sees them.
INLINE Vector transmittance_of(World world, const Path* path, Vector light, Ray ray, real reach,
                               mask wanted) {
    Float4Lanes left = to_lanes(grey(1.0f), REAL(0.0f));
#pragma unroll 1
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        Tracker tracker;
        start_shadow_flight(world, &tracker, path, light, ray, reach, lane);
        put_vector(&left, lane, track_to_end(world, &tracker).weight);
    }
    return from_lanes(left);
}

INLINE Vector through_volumes(World world, const Path* path, Vector light, Ray ray, real reach, mask wanted) {
    return HAS_VOLUMES ? times(light, transmittance_of(world, path, light, ray, reach, wanted)) : light;
}

/// For the path's pending shadow ray, as far as `reach`.
INLINE Vector shadow_transmittance(World world, const Path* path, const ShadowRay* shadow, real reach,
                                   mask wanted) {
    if (POOL_TRACKS) return choose(wanted, splat(world.errands->of.flights[SHADOW_RAY].weight), grey(1.0f));
    return transmittance_of(world, path, shadow->radiance, shadow->ray, reach, wanted);
}

INLINE FlightPlan plan_flight(World world, const Path* path, const MediumRay* ray, int lane) {
    const float4 throughput = float4_in(path->throughput, lane) + 1e-30f;
    const int segments = integer_in(path->segments, lane);
    FlightPlan plan = {throughput * fast_div(1.0f, sum_xyz(throughput)),
                       float4_in(medium_of(world, path->media[0]).absorption, lane)};
    plan.u = real_in(draw(side_sampler(path->sampler), DRAW_FLIGHT), lane);
    plan.may_scatter = integer_in(path->segments_left, lane) > 1;
    // A weight over 1 would make the alpha negative.
    plan.favours_scattering = segments == 1 && !tracks_alpha(world);
    // After a rough bounce, the search for a light costs more than it saves.
    if (plan.may_scatter && integer_in(path->bsdf_pdf == 0.0f, lane) && world.data->light_count > 0)
        plan.focus = choose_focus(world, ray->origin, ray->direction, ray->reach, ~ray->random);
    return plan;
}

INLINE void start_flight(World world, Tracker* tracker, const Path* path, real reach, int lane) {
    MediumRay* ray = &tracker->ray;
    start_medium_ray(world, ray, path, path->ray, reach, history_in(graph_ray(path), lane), lane);
    ray->random ^= (uint)integer_in(as_integer(scramble(draw_bits(path->sampler, DRAW_FLIGHT))), lane);
    ray->rules = integer_in(path->segments, lane) == 1 ? SURFACE_HIDDEN
                 : HAS_LOBE_VISIBILITY                 ? integer_in(path->lobe_rule, lane)
                                                       : 0;
    tracker->plan = plan_flight(world, path, ray, lane);
    start_tracker(tracker);
}

INLINE Flight flight_along(World world, const Path* path, real reach, int lane) {
    if (POOL_TRACKS) return world.errands->of.flights[SEGMENT_RAY];
    Tracker tracker;
    start_flight(world, &tracker, path, reach, lane);
    return track_to_end(world, &tracker);
}

/// Brings the hit forward to where the ray scatters, if it does. Returns the light that the media give on the
/// way.
INLINE Vector fly_through_volumes(World world, Path* path, Hit* hit, mask wanted) {
    Float4Lanes weight = to_lanes(grey(1.0f), REAL(FAR)),
                emitted = to_lanes(grey(0.0f), REAL(FOG_ANISOTROPY));
    Float4Lanes albedo = to_lanes(grey(1.0f), REAL(0.0f));
#pragma unroll 1
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const Flight flight = flight_along(world, path, hit->distance, lane);
        put_float4(&weight, lane, flight.weight, flight.distance);
        put_float4(&emitted, lane, flight.emitted, flight.anisotropy);
        put_float4(&albedo, lane, flight.albedo, flight.shape);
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
