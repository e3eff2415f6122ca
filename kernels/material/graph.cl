// The material that is a shader graph. Its program runs before the rest of shading, since one run gives its
// emission, its transparency and its lobes.

#define HAIR_BREADTH 0.15f
#define ROWS_PER_STEP 8  // of a program, that take about as long as a step through the BVH

/// What the graphs need to know of the lanes' rays.
typedef struct {
    bits flags, depths;  // as in RayHistory
    real travelled;      // before the surface that the ray last went through
    bits salt;
    bool may_survey;
} GraphRay;

INLINE RayHistory history_in(GraphRay ray, int lane) {
    const RayHistory history = {(uint)integer_in(as_integer(ray.flags), lane),
                                (uint)integer_in(as_integer(ray.depths), lane)};
    return history;
}

INLINE void run_graph(World world, const ShadingPoint* surface, int lane, GraphRay ray, GraphPoint* point) {
    const ShapePoint at = point_of_hit(world, surface->hit, lane);
    Closures* closures = surface->closures + lane;
    const bool is_shadow =
        (history_in(ray, lane).flags & PATH_SHADOW) && at.material->shadow_program != NO_PROGRAM;
    __global const float4* const first =
        world.graphs + (is_shadow ? at.material->shadow_program : at.material->surface_program);
    start_graph_point(world, first, point, float4_in(surface->position, lane),
                      -float4_in(surface->outgoing, lane),
                      real_in(surface->hit.distance + ray.travelled, lane), history_in(ray, lane));
    put_on_shape(world, point, at, integer_in(surface->hit.id, lane));
    point->normal = float4_in(surface->shading_normal, lane);
    point->true_normal = float4_in(surface->normal, lane);
    point->is_backfacing = !integer_in(surface->from_outside, lane);
    point->survey.state = ray.may_survey ? SURVEY_IDLE : SURVEY_REFUSED;
    closures->albedos = world.albedos;
    closures->random = (uint)integer_in(as_integer(ray.salt), lane);

    __global const float4* next = begin_program(first, point, closures);
    float4 registers[GRAPH_REGISTERS];
    for (;;) {
        next = run_program(next, point, registers, closures);
        if (!ray.may_survey || point->survey.state == SURVEY_IDLE) break;
        const SurveyStart start = {float4_in(surface->position, lane),
                                   float4_in(surface->normal, lane),
                                   real_in(surface->clearance, lane),
                                   point->object,
                                   lane,
                                   (closures->random ^ (uint)(next - first)) * 0x85ebca6bu};
        answer_survey(world, &start, &point->survey);
    }
    closures->transparency = as_light(closures->transparency);
    finish_closures(closures);
    if (world.steps) *world.steps += (uint)(next - first) / ROWS_PER_STEP;
}

/// Fills in `closures` for the lanes that have met a graph. One may tilt the point's shading normal.
INLINE void run_graphs(World world, ShadingPoint* point, Closures* closures, ShadingContext context,
                       GraphRay ray, mask wanted) {
    point->closures = closures;
    if (!HAS_GRAPHS) return;
    // Lanes that are not wanted have none.
    point->flags = wanted ? point->flags : point->flags & ~(int)SURFACE_GRAPH;
    Float4Lanes normal = to_lanes(point->shading_normal, REAL(0.0f));
#pragma unroll 1
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(has_flag(point, SURFACE_GRAPH), lane)) continue;
        GraphPoint own;
        closures[lane].least_roughness = real_in(context.least_roughness, lane);
        closures[lane].least_reflection = real_in(context.least_reflection, lane);
        if (MACHINE_HAS(LIMITS_PATHS)) {
            closures[lane].omitted_caustics = integer_in(context.omitted_caustics, lane);
            closures[lane].is_blur_lossy = world.data->limits.inverse_filter_glossy > 0.0f;
        }
        if (MACHINE_HAS(HAS_SUBSURFACE))
            closures[lane].may_go_beneath = integer_in(context.may_go_beneath, lane);
        run_graph(world, point, lane, ray, &own);
        put_float4(&normal, lane, to_scene_axes(own.is_z_up, closures[lane].normal), (float)own.is_z_up);
    }
    point->shading_normal = from_lanes(normal);
    point->is_z_up = normal.w.all > 0.0f;
}

INLINE void take_graph_lobes(Bsdf* bsdf, const ShadingPoint* point, mask here) {
    Float4Lanes albedo = to_lanes(bsdf->albedo, bsdf->diffuse_probability),
                normal = to_lanes(bsdf->mean_normal, REAL(0.0f));
    Float4Lanes diffuse_normal = normal;
    RealLanes index = {REAL(1.0f)};
    IntegerLanes reflects = {INTEGER(0)}, is_rough = reflects, has_far_side = reflects, is_hair = reflects;
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(here, lane)) continue;
        const Closures* closures = point->closures + lane;
        const bool is_z_up = integer_in(point->is_z_up, lane);
        put_float4(&albedo, lane, closures->albedo, closures->diffuse_chance);
        put_float4(&normal, lane, to_scene_axes(is_z_up, closures->mean_normal), closures->narrow_chance);
        put_float4(&diffuse_normal, lane, to_scene_axes(is_z_up, closures->diffuse_normal),
                   closures->narrow_width);
        index.lane[lane] = closures->index;
        reflects.lane[lane] = closures->count;
        is_rough.lane[lane] = closures->has_rough_lobe;
        has_far_side.lane[lane] = closures->has_far_side;
        if (HAS_HAIR) is_hair.lane[lane] = closures->is_all_hair;
    }
    const mask is_caster = has_flag(point, SURFACE_CASTER);
    const GraphLobes lobes = {point->closures,
                              here,
                              point->is_z_up,
                              from_lanes(diffuse_normal),
                              is_caster ? normal.w.all : REAL(0.0f),
                              diffuse_normal.w.all,
                              index.all};
    bsdf->graph = lobes;
    bsdf->albedo = from_lanes(albedo);
    bsdf->mean_normal = from_lanes(normal);
    bsdf->diffuse_probability = albedo.w.all;
    bsdf->reflects = here ? reflects.all > 0 : bsdf->reflects;
    bsdf->is_caster = here ? is_caster : bsdf->is_caster;
    bsdf->is_delta = here ? is_rough.all == 0 : bsdf->is_delta;
    bsdf->is_one_wide_lobe = bsdf->is_one_wide_lobe && !here;
    bsdf->may_pass_freely = here ? has_flag(point, SURFACE_PERMEABLE) : bsdf->may_pass_freely;
    bsdf->is_lit_from_behind = here ? has_far_side.all != 0 : bsdf->is_lit_from_behind;
    bsdf->is_matte = here ? albedo.w.all > 0.5f : bsdf->is_matte;
    if (HAS_HAIR) {
        bsdf->breadth = here ? REAL(HAIR_BREADTH) : bsdf->breadth;
        bsdf->is_spherical = here ? is_hair.all != 0 : bsdf->is_spherical;
        bsdf->diffuse_probability = is_hair.all != 0 ? REAL(1.0f) : bsdf->diffuse_probability;
    }
    bsdf->has_interior = here ? has_flag(point, SURFACE_SOLID) : bsdf->has_interior;
}

#ifdef LISTS_HITS
/// How much of a camera's ray stops at this hit.
INLINE float graph_coverage(World world, Ray ray, Hit hit) {
    ShadingPoint point = shading_point_at(world, ray, hit, 1);
    Closures closures;
    run_graphs(world, &point, &closures, {}, {PATH_CAMERA}, 1);
    return saturated(1.0f - average(xyz(closures.transparency)));
}
#endif
