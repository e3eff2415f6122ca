// The kernel that traces light paths into photon maps. Each leaves at most one photon, in a record of its
// own, so a map can never overflow.

#define LEAST_STOPPING 0.1f  // the chance of landing on a surface that could also send the photon on
#define SEGMENTS_BEFORE_ROULETTE 12

/// What a light path keeps besides its Path, whose throughput is its flux.
typedef struct {
    integer aim, shape, instance;  // where it starts
    real reach;                    // of the short ray that finds that point
    integer light;
    real radiance, cosine;  // of the light's sample
    mask is_delta, from_lamp;
    real spread;      // see source_spread()
    integer bounces;  // that count against the depth
} Source;

/// Chooses a point and a light for each of the photons from `first` on, and leaves their shadow rays pending.
INLINE void start_photons(World world, Path* path, Source* source, int sample, uint first) {
    __global const Block* block = world.photon_block;
    const uint count = block->photon_count;
    // Neighbouring photons start side by side, which spreads them evenly and keeps their rays together.
    const uint offset = child_key(child_key(block->seed_low, (uint)sample), block->seed_high);
    const uint stride = 0xffffffffu / count;
    IntegerLanes phase, place;
    for (int lane = 0; lane < LANES; ++lane) {
        phase.lane[lane] = (int)phase_of(first + lane);
        place.lane[lane] = (int)((first + lane) * stride + offset);
    }
    const Sampler sampler = {as_bits(phase.all), scramble(BITS(offset)), INTEGER(sample)};
    path->sampler = sampler;
    path->time = shared_time(world, BITS(phase_of((uint)sample)));
    path->place_in_spectrum = -1e-9f - draw(sampler, DRAW_ROULETTE);

    Float4Lanes position, normal;
    IntegerLanes aim, shape, instance, material;
    for (int lane = 0; lane < LANES; ++lane) {
        uint random = (uint)place.lane[lane];
        float chance = 1.0f;
        aim.lane[lane] = (int)choose_by_totals(world.aims->totals, 0, AIM_LIMIT, &random, &chance);
        const CasterPoint point = caster_point(
            world, world.aims->aims[aim.lane[lane]], random,
            (uint)integer_in(as_integer(draw_bits(sampler, DRAW_LOBE)), lane),
            real_in(draw(sampler, DRAW_PIXEL_X), lane), real_in(draw(sampler, DRAW_PIXEL_Y), lane),
            (uint)integer_in(as_integer(path->time), lane));
        put_float4(&position, lane, point.position, fast_div(point.area, chance));
        put_float4(&normal, lane, point.normal, point.size);
        shape.lane[lane] = point.id;
        instance.lane[lane] = point.instance;
        material.lane[lane] = point.material;
    }
    ShadingPoint point = {no_hit(REAL(0.0f))};
    point.position = from_lanes(position);
    const LightSample light = light_for_caster(world, point.position, sampler, &source->light, !INTEGER(0));
    const real facing = dot3(from_lanes(normal), light.direction);
    point.normal = point.shading_normal = facing_same_way(from_lanes(normal), light.direction);
    point.clearance = clearance(point.position, REAL(0.0f), normal.w.all, INTEGER(0));

    source->aim = aim.all;
    source->shape = shape.all;
    source->instance = instance.all;
    source->reach = fast_div(4.0f * point.clearance, fabs(facing) + 1e-3f);
    source->radiance = average(light.radiance);
    source->cosine = light.cosine;
    source->is_delta = light.is_delta;
    source->from_lamp = is_near_lamp(source->light, light.distance);
    path->ray.origin = along(point.position, light.direction, 0.5f * source->reach);
    path->ray.direction = negated(light.direction);
    path->media[0] = facing < 0.0f ? material.all : INTEGER(-1);
    for (int depth = 1; depth < MEDIUM_DEPTH; ++depth) path->media[depth] = INTEGER(-1);
    path->lamp_gain = path->bsdf_pdf = REAL(1.0f);
    // A graph that asks is told of the ray that the photon stands in for.
    path->ray_flags = BITS(PATH_DIFFUSE | PATH_REFLECTION);
    path->ray_depths = BITS(0x101);

    ShadowRay* shadow = &path->shadow;
    shadow->light = source->light;
    shadow->glass_left = shadow->sheer_left = INTEGER(FREE_CROSSINGS);
    shadow->medium = path->media[0];
    shadow->radiance = scaled(light.radiance, light.inverse_pdf * fabs(facing) * position.w.all);
    aim_shadow_ray(shadow, &point, light);
    const mask is_own_light = source->light == shape.all && shape.all < FIRST_TRIANGLE;
    shadow->pending = light.inverse_pdf > 0.0f && average(shadow->radiance) > 0.0f && !is_own_light &&
                      may_reach(world, shadow->ray, shadow->distance, source->light);
    if (HAS_LIGHT_RULES)
        shadow->pending =
            shadow->pending &&
            !light_verdict(world, source->light, INTEGER(0), INTEGER(0), shadow->pending).has_rules;
}

INLINE void land_photons(World world, const Path* path, const Source* source, const ShadingPoint* point,
                         real chance, uint first, mask lands) {
    const real gain = fast_div(source->from_lamp ? REAL(1.0f) : path->lamp_gain,
                               chance * greater(point->cosine, REAL(0.01f)));
    const real level = average(path->throughput) * gain;
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(lands && level > 0.0f, lane)) continue;
        const float4 place = float4_in(point->position, lane);
        const Photon photon = {
            place.x,
            place.y,
            place.z,
            0,
            real_in(level, lane),
            packed_colour(float4_in(path->throughput, lane)),
            packed_direction(float4_in(point->outgoing, lane), float4_in(point->normal, lane)),
            photon_history(integer_in(source->aim, lane), integer_in(source->from_lamp, lane),
                           integer_in(source->bounces, lane), real_in(source->spread, lane))};
        store_photon(world, integer_in(path->sampler.index, lane), first + lane, photon);
    }
}

/// Shading normals make a BSDF unsymmetric, and light paths must make up for that (Veach 1996).
INLINE real adjoint_correction(const ShadingPoint* point, BsdfSample sample) {
    const Vector normal = point->shading_normal;
    const real shaded = sample.is_delta && !crosses_surface(point, sample.direction)
                            ? REAL(1.0f)
                            : fast_div(fabs(dot3(normal, point->outgoing)),
                                       greater(fabs(dot3(normal, sample.direction)), REAL(1e-3f)));
    return shaded *
           fast_div(fabs(dot3(point->normal, sample.direction)), greater(point->cosine, REAL(1e-3f)));
}

/// Sends the photons on by a narrow lobe. Returns those that still carry light.
INLINE mask scatter_photons(World world, Path* path, Source* source, const ShadingPoint* point, Bsdf* bsdf,
                            mask alive) {
    if (HAS_DISPERSION) narrow_spectrum(path, alive && bsdf->disperses);
    keep_narrow_lobes(bsdf);
    const BsdfSample sample = bsdf_sample(bsdf, point, draw(path->sampler, DRAW_BOUNCE_RADIUS),
                                          draw_turn(path->sampler, DRAW_BOUNCE_TURN));
    Vector weight = sample.delta_weight;
    if (ANY(alive && !sample.is_delta)) {
        const BsdfValue value = bsdf_eval(bsdf, point, sample.direction);
        weight = choose(sample.is_delta, weight, scaled(value.weight, value.narrow_share));
    }
    real gain = adjoint_correction(point, sample);
    if (ANY(alive && path->segments == 1)) {
        gain *= lighting_gain(world, lighting_at(world, path->lighting, point, bsdf), source->light,
                              source->cosine);
        source->spread = source_spread(world, source->radiance, source->is_delta,
                                       sample.is_delta ? REAL(0.0f) : narrow_lobe_width(bsdf));
    }
    path->throughput = scaled(times(path->throughput, weight), gain);

    // What comes straight through a pane is the light of a shadow ray, for a vertex or for another photon.
    const mask follows = follows_shadow_ray(path, point, sample);
    const mask has_passed_pane = follows && !is_in_pane(path);
    path->bsdf_pdf = follows ? REAL(1.0f) : REAL(0.0f);
    enter_medium(path, point, bsdf, sample.direction);
    source->bounces = !alive || is_free_bounce(world, point, sample, path->segments + 1)
                          ? source->bounces
                          : source->bounces + 1;
    if (LIMITS_PATHS) {
        add_to_history(path, point, bsdf, sample);
        path->ray_depths &= ~0xff00u;  // the camera's path answers for the diffuse bounce
        alive = alive && !is_past_limits(world, path);
    }
    path->ray.origin = ray_origin_from(point, sample.direction);
    path->ray.direction = normalised(sample.direction);
    const mask survives =
        survives_roulette(path, path->segments > SEGMENTS_BEFORE_ROULETTE ? REAL(0.9375f) : REAL(1.0f));
    return alive && survives && sample.valid && !has_passed_pane && average(path->throughput) > 0.0f &&
           carries_photons(point, bsdf, sample.direction) && source->bounces < world.data->segment_limit;
}

/// Lands the photons, or sends them on. Returns those that go on.
INLINE mask meet_surface(World world, Path* path, Source* source, const ShadingPoint* point,
                         ShadingContext context, uint first, bool is_start, mask alive) {
    if (HAS_GRAPHS && !ANY(alive)) return alive;
    Bsdf bsdf = evaluate_material(world, point, context, alive);
    alive = alive && bsdf.reflects;

    const real narrow = narrow_chance(&bsdf);
    const real stopping = lesser(greater(1.0f - narrow, REAL(LEAST_STOPPING)), REAL(1.0f - LEAST_STOPPING));
    const real landing = bsdf.is_delta || INTEGER(is_start) != 0 ? REAL(0.0f)
                         : narrow > 0.0f                         ? stopping
                                                                 : REAL(1.0f);
    const mask lands = alive && draw(path->sampler, DRAW_SHADOW_ROULETTE) < landing;
    if (ANY(lands)) land_photons(world, path, source, point, landing, first, lands);
    if (!keep_lanes(&alive, !lands && narrow > 0.0f)) return alive;
    path->throughput = scaled(path->throughput, fast_div(REAL(1.0f), greater(1.0f - landing, REAL(0.01f))));
    return scatter_photons(world, path, source, point, &bsdf, alive);
}

/// Traces LANES photons of one map.
INLINE void trace_light_paths(World world, int sample, uint first) {
    Path path = {0};
    Source source = {0};
    start_photons(world, &path, &source, sample, first);
    Closures closures[LANES];
    trace_shadow_ray(world, &path, closures);
    path.throughput = path.radiance;
    mask alive = average(path.throughput) > 0.0f;
    for (uint segment = 0; segment < world.photon_block->photon_segments && ANY(alive); ++segment) {
        next_bounce(&path.sampler);
        path.segments += 1;
        // The first ray settles whether the point is really there: it may be in a hole, or under a duplicate.
        const RayQuery query =
            closest_query(world, path.ray, segment == 0 ? source.reach : REAL(FAR),
                          INTEGER(HAS_LOBE_VISIBILITY ? SURFACE_NO_DIFFUSE : 0), salt_of(&path, false));
        const Hit hit = intersect(world, query, alive);
        const mask arrives =
            segment == 0 ? hit.id == source.shape && hit.instance == source.instance : hit.id >= 0;
        if (!keep_lanes(&alive, arrives)) return;
        path.throughput = attenuated(world, path.throughput, path.media[0], hit.distance, false);
        path.throughput = through_volumes(world, &path, path.throughput, path.ray, hit.distance, alive);
        ShadingPoint point = shading_point_at(world, path.ray, hit, alive);
        const ShadingContext context = path_context(world, &path, &point);
        GraphRay ray = graph_ray(&path);
        ray.may_survey = false;
        run_graphs(world, &point, closures, context, ray, alive);
        // What goes through the point that it starts at is a shadow ray's light.
        const mask passes = pass_sheer_surfaces(world, &path, &point);
        PathWords passing;
        if (ANY(passes)) passing.path = path;
        alive = meet_surface(world, &path, &source, &point, context, first, segment == 0, alive && !passes);
        if (ANY(passes)) restore_lanes(&path, &passing, passes);
        if (segment > 0) alive = alive || passes;
    }
}

#if TRACES_PHOTONS
#define PHOTON_JOB (ON_CPU ? PHOTON_GRAIN : 1)  // how many a work-item takes at a time

/// Each of `maps` asks for as many maps as it has samples. The buffer must be zero. Its first
/// word counts the jobs that were taken, and its second the photons.
KERNEL_BODY void run_photon_jobs(WorldData world, __global const Block* maps, uint map_count) {
    uint traced = 0;
    for (uint job = (uint)WORK_ITEM;; job += (uint)get_global_size(0)) {
        if (ON_CPU) job = atomic_inc(world.photons);
        uint number = job * PHOTON_JOB, index = 0;
        for (; index < map_count && number >= maps[index].photon_count * maps[index].sample_count; ++index)
            number -= maps[index].photon_count * maps[index].sample_count;
        if (index == map_count) break;
        world.photon_block = maps + index;
        world.pixel_height = maps[index].pixel_height;
        const uint count = maps[index].photon_count, first = number % count;
        for (uint taken = 0; taken < PHOTON_JOB; taken += LANES)
            trace_light_paths(
                world, (int)(maps[index].first_mapped_sample + number / count * maps[index].photon_period),
                first + taken);
        traced += PHOTON_JOB;
    }
    if (traced > 0) atomic_add(world.photons + 1, traced);
}

__kernel void trace_photons(WORLD_PARAMETERS, __global const Block* maps, uint map_count,
                            __global const float4* learned, __global uint* photons) {
    WorldData world = WORLD_FROM_PARAMETERS;
    prepare_world(&world, learned, 0, photons);
    run_photon_jobs(world, maps, map_count);
}
#endif
