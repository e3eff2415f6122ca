// A path that meets a subsurface is either shaded there by the other lobes, or walks under it and is shaded
// where it comes out. So it has one vertex either way.

#define LEAST_SEEN_STAYING 0.15f  // the chance of the other lobes, which may mirror a bright light
#define LEAST_STAYING 0.05f
#define LEAST_FAR_LIGHT 0.25f  // what was learned may be wrong
#define MOST_FAR_LIGHT 16.0f

/// A sphere is walked through only from outside.
INLINE mask may_go_beneath(const Path* path, const ShadingPoint* point) {
    return has_flag(point, SURFACE_SKIN) && path->segments_left > 1 && !is_ghost(path) &&
           (point->from_outside || point->hit.id >= FIRST_TRIANGLE);
}

/// A lane's, along the scene's axes. `*others` becomes about the albedo of its other lobes.
INLINE Subsurface subsurface_of(World world, const ShadingPoint* point, const Bsdf* bsdf, uint* random,
                                int lane, float* others) {
    Subsurface found;
    const float4 normal = float4_in(point->shading_normal, lane);
    if (HAS_ONLY_GRAPHS || integer_in(is_graph(bsdf), lane)) {
        const bool is_z_up = integer_in(point->is_z_up, lane);
        found = point->closures[lane].subsurface;
        *others = real_in(average(bsdf->albedo), lane);
        if (!(largest_xyz(found.weight) > 0.0f)) return found;
        found.direction = to_scene_axes(is_z_up, found.direction);
        found.normal = to_scene_axes(is_z_up, found.normal);
        return found;
    }
    __global const Material* material = point_of_hit(world, point->hit, lane).material;
    const float beneath = real_in(bsdf->layered.beneath, lane), u = next_random(random);
    found.weight = FLOAT4(beneath);
    found.albedo = float4_in(clamped_colour(bsdf->albedo), lane);
    found.free_path =
        (material->subsurface_radius + (1e-4f * largest_xyz(material->subsurface_radius))) * (0.25f / PI);
    found.free_path.w = material->subsurface_anisotropy;
    found.direction =
        one_direction_in_cone(-normal, 1.0f - safe_sqrt(1.0f - u), 1.0f, next_random(random) - 0.5f);
    found.normal = normal;
    *others = (1.0f - beneath) * largest_xyz(found.albedo);
    return found;
}

INLINE void start_walk(World world, Walk* walk, const Path* path, const ShadingPoint* point,
                       const Subsurface* subsurface, int lane) {
    const ShapePoint at = point_of_hit(world, point->hit, lane);
    const float4 face = float4_in(point->normal, lane);
    const float4 importance =
        float4_in(path->throughput, lane) * subsurface->weight * subsurface->albedo + 1e-30f;
    walk->sphere = at.on_sphere ? world.spheres[at.id] : FLOAT4(0.0f);
    if (!at.on_sphere) walk->tree = ((__global const LocalTree*)world.local_trees)[(uint)at.triangle->a.w];
    walk->instance = at.instance;
    walk->is_inside_out = !integer_in(point->from_outside, lane);
    walk->position = float4_in(point->position, lane) - face * real_in(point->clearance, lane);
    // A smooth normal may send it along the outside of the face.
    walk->direction = unit_or(
        subsurface->direction - face * (2.0f * greater(dot_xyz(subsurface->direction, face), 0.0f)), -face);
    walk->normal = float4_in(point->shading_normal, lane);
    walk->albedo = subsurface->albedo;
    walk->free_path = subsurface->free_path;
    walk->importance = importance * fast_div(0.97f, sum_xyz(importance)) + 0.01f;
}

INLINE float learned_light(World world, float4 point, float4 normal) {
    __global const CellRecord* record = cell_record(world, one_cell_at(world, point, normal, false));
    return record->direct + record->indirect;
}

INLINE float far_light_of(World world, const Walk* walk) {
    const float near_side = learned_light(world, walk->position, walk->normal);
    const float far_side =
        learned_light(world, walk->position + walk->direction * walk->far_side, -walk->normal);
    return near_side > 0.0f && far_side > 0.0f
               ? lesser(greater(fast_div(far_side, near_side), LEAST_FAR_LIGHT), MOST_FAR_LIGHT)
               : 1.0f;
}

/// For a walk whose random numbers are set. False if it is left as an errand.
INLINE bool find_exit(World world, const Path* path, const ShadingPoint* point, const Subsurface* subsurface,
                      Walk* walk, WalkExit* exit, int lane) {
    if (POOL_WALKS && world.errands->has_walked) {
        *exit = world.errands->of.exit;
        return true;
    }
    const LocalWorld shapes = local_world(world);
    uint steps = 0;
    start_walk(world, walk, path, point, subsurface, lane);
    if (find_far_side(&shapes, walk, &steps) && knows_lights(world))
        walk->far_light = far_light_of(world, walk);
    if (POOL_WALKS)
        world.errands->of.walk = *walk;
    else
        *exit = walk_to_exit(&shapes, walk, &steps);
    if (world.steps) *world.steps += steps;
    return !POOL_WALKS;
}

INLINE void move_point(ShadingPoint* point, const ShadingPoint* exit, mask here) {
    point->hit.id = here ? exit->hit.id : point->hit.id;
    point->position = choose(here, exit->position, point->position);
    point->outgoing = choose(here, exit->normal, point->outgoing);
    point->normal = choose(here, exit->normal, point->normal);
    point->shading_normal = choose(here, exit->shading_normal, point->shading_normal);
    point->cosine = here ? REAL(1.0f) : point->cosine;
    point->clearance = here ? exit->clearance : point->clearance;
    point->rounded_height = here ? exit->rounded_height : point->rounded_height;
    point->flags = here ? (point->flags & (int)(SURFACE_CATCHER | SURFACE_NO_SHADOW)) | (int)SURFACE_GRAPH
                        : point->flags;
    point->is_z_up = point->is_z_up && !here;
}

/// Makes the point and its closure those of the exit. Where `is_bumped`, its graph is run again for its
/// normal.
INLINE void come_out(World world, const Path* path, ShadingPoint* point, Bsdf* bsdf, Ray back, Hit hit,
                     mask is_bumped, mask here) {
    ShadingPoint exit = shading_point_at(world, back, hit, here);
    GraphRay ray = graph_ray(path);
    ray.may_survey = false;
    ShadingContext context = {0};
    context.may_go_beneath = here;
    if (ANY(is_bumped)) run_graphs(world, &exit, point->closures, context, ray, is_bumped);
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(here, lane)) continue;
        Closures* closures = point->closures + lane;
        const float4 smooth = float4_in(exit.shading_normal, lane);
        const bool has_normal = integer_in(is_bumped && has_flag(&exit, SURFACE_GRAPH), lane) &&
                                largest_xyz(closures->subsurface.weight) > 0.0f;
        make_exit_closures(
            closures,
            has_normal ? to_scene_axes(integer_in(exit.is_z_up, lane), closures->subsurface.normal) : smooth,
            smooth, float4_in(exit.normal, lane));
    }
    move_point(point, &exit, here);
    bsdf->is_layered = bsdf->is_layered && !here;
    bsdf->disperses = bsdf->disperses && !here;
    take_graph_lobes(bsdf, point, has_flag(point, SURFACE_GRAPH));
}

/// False if a walk is left as an errand. Then nothing has changed, and it is called again after that.
INLINE bool go_beneath(World world, Path* path, ShadingPoint* point, Bsdf* bsdf, mask wanted) {
    wanted = wanted && may_go_beneath(path, point) && !is_held_out(path, point);
    if (!HAS_SUBSURFACE || !ANY(wanted)) return true;
    const Sampler sampler = side_sampler(path->sampler);
    const real choice = draw(sampler, DRAW_LOBE);
    Float4Lanes weight = to_lanes(grey(1.0f), REAL(0.0f)), albedo = to_lanes(bsdf->albedo, REAL(0.0f));
    Float4Lanes beneath = to_lanes(grey(0.0f), REAL(0.0f));
    Float4Lanes position = to_lanes(point->position, point->hit.u),
                direction = to_lanes(point->outgoing, point->hit.v);
    IntegerLanes id = {point->hit.id}, is_bumped = {INTEGER(0)};
#pragma unroll 1
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        Walk walk;
        walk.random = (uint)integer_in(as_integer(scramble(draw_bits(sampler, DRAW_LIGHT))), lane);
        float others;
        const Subsurface subsurface = subsurface_of(world, point, bsdf, &walk.random, lane, &others);
        const float4 seen = subsurface.weight * subsurface.albedo;
        const float own = sum_xyz(seen) * (1.0f / 3.0f);
        if (!(own > 0.0f)) continue;
        if (HAS_LOBE_PASSES) put_vector(&beneath, lane, seen);
        if (integer_in(is_graph(bsdf), lane)) put_vector(&albedo, lane, float4_in(bsdf->albedo, lane) + seen);
        const float least = integer_in(path->segments, lane) == 1 ? LEAST_SEEN_STAYING : LEAST_STAYING;
        const float staying =
            integer_in(bsdf->reflects, lane) ? greater(fast_div(others, others + own), least) : 0.0f;
        if (real_in(choice, lane) < staying) {
            put_vector(&weight, lane, FLOAT4(fast_div(1.0f, staying)));
            continue;
        }
        walk.u = lesser(fast_div(real_in(choice, lane) - staying, 1.0f - staying), 0x1.fffffep-1f);
        WalkExit exit;
        if (!find_exit(world, path, point, &subsurface, &walk, &exit, lane)) return false;
        put_float4(&weight, lane, subsurface.weight * exit.weight * fast_div(1.0f, 1.0f - staying), 1.0f);
        if (exit.id < 0) continue;
        const ShapePoint entry = point_of_hit(world, point->hit, lane);
        const float4 place = entry.on_sphere ? sphere_coordinates(exit.position - world.spheres[entry.id])
                                             : make_float4(exit.u, exit.v, 0.0f, 0.0f);
        put_float4(&position, lane, exit.position, place.x);
        put_float4(&direction, lane, exit.direction, place.y);
        if (!entry.on_sphere) id.lane[lane] = exit.id;
        is_bumped.lane[lane] = (entry.material->surface_flags & SURFACE_BUMPY) != 0;
    }
    write_passes(path, wanted, REAL(1.0f), from_lanes(albedo), bsdf->mean_normal);
    write_lobe_colours(path, point, bsdf, from_lanes(beneath), wanted);
    bsdf->has_written_passes = bsdf->has_written_passes || wanted;
    path->throughput = times(path->throughput, from_lanes(weight));
    const mask walked = weight.w.all > 0.0f;
    if (!ANY(walked)) return true;
    const Ray back = {from_lanes(position), negated(from_lanes(direction))};
    const Hit hit = {REAL(0.0f), id.all, point->hit.instance, position.w.all, direction.w.all};
    come_out(world, path, point, bsdf, back, hit, is_bumped.all != 0, walked);
    bsdf->reflects = bsdf->reflects && largest(path->throughput) > 0.0f;
    return true;
}
