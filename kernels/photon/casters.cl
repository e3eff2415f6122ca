// Where photons start: at a point of a mirror or of glass, lit by a light's sample as any vertex would be. So
// every kind of light casts caustics, and no photon is spent on its way to a surface that casts none.

/// The one of `count` weights that `*random` falls in, given their running totals. `*random` becomes its
/// place within that weight, and `*chance` is multiplied by the chance of the choice.
INLINE uint choose_by_totals(__global const uint* totals, uint first, uint count, uint* random,
                             float* chance) {
    const uint whole = totals[first + count] - totals[first], place = totals[first] + mul_hi(*random, whole);
    uint low = first, high = first + count;
    while (high - low > 1) {
        const uint middle = (low + high) >> 1;
        const bool beyond = totals[middle] <= place;
        low = beyond ? middle : low;
        high = beyond ? high : middle;
    }
    const float own = (float)(totals[low + 1] - totals[low]);
    const float within = fast_div((float)(place - totals[low]) + (float)(*random * whole) * 0x1p-32f, own);
    *random = (uint)(lesser(within, 0x1.fffffep-1f) * 0x1p32f);
    *chance *= fast_div(own, (float)whole);
    return low;
}

typedef struct {
    float4 position, normal;  // outward
    float area;               // one over the pdf of the point
    float size;               // of the coordinates that a hit there is worked out from
    int id, instance;
    int material;  // the id of what fills the shape, or -1
    int flags;
} CasterPoint;

/// `random` chooses the shape, or the caster where there are several; then `spare` chooses the shape.
INLINE CasterPoint caster_point(World world, Aim aim, uint random, uint spare, float u, float v, uint time) {
    float chance = 1.0f;
    const bool is_one = aim.caster_count == 1;
    const Caster caster = world.casters[is_one ? aim.first_caster
                                               : choose_by_totals(world.caster_totals, aim.first_caster,
                                                                  aim.caster_count, &random, &chance)];
    u = mul_add(u, aim.patch.z, aim.patch.x);
    v = mul_add(v, aim.patch.w, aim.patch.y);
    CasterPoint point = {FLOAT4(0.0f)};
    point.id = caster.first_id;
    point.instance = caster.instance;
    if (HAS_SPHERES && caster.first_id < FIRST_TRIANGLE) {
        const float4 sphere = world.spheres[point.id];
        point.normal = one_direction_in_cone(make_float4(0.0f, 0.0f, 1.0f, 0.0f), 2.0f, u, v - 0.5f);
        point.position = sphere + point.normal * sphere.w;
        point.area = 4.0f * PI * sphere.w * sphere.w;
        point.size = sphere.w;
        const int kind = ((__global const CompactMaterial*)world.sphere_materials)[point.id].kind;
        point.material = kind == KIND_GLASS ? point.id : -1;
        point.flags = SURFACE_CASTER | SURFACE_STRONG_CASTER;
    } else if (HAS_TRIANGLES) {
        random = is_one ? random : spare;
        point.id +=
            (int)choose_by_totals(world.shape_totals + caster.first_total, is_one ? aim.first_shape : 0,
                                  is_one ? aim.shape_count : caster.shape_count, &random, &chance);
        point.instance = instance_at(world.instances, point.instance, time);
        __global const Triangle* triangle = RECORD(world, triangles, point.id - FIRST_TRIANGLE);
        const float4 to_b = triangle->b - triangle->a, to_c = triangle->c - triangle->a;
        const float spread = safe_sqrt(u);
        point.position = to_world(world, point.instance,
                                  to_b * (spread * v) + (to_c * (spread - spread * v) + triangle->a), 1.0f);
        const ShapePoint at = shape_point(world, point.id, point.instance, 0.0f, 0.0f);
        const Facet facet = facet_at(world, at, make_float4(0.0f, 0.0f, 1.0f, 0.0f));
        point.normal = facet.face;
        point.area = 0.5f * fabs(dot_xyz(facet.face, cross_xyz(to_world(world, point.instance, to_b, 0.0f),
                                                               to_world(world, point.instance, to_c, 0.0f))));
        point.size = facet.reach;
    }
    if (HAS_RECORDS && point.id >= world.data->first_with_record) {
        const ShapePoint at = shape_point(world, point.id, point.instance, 0.0f, 0.0f);
        point.flags = flags_at(at);
        const bool is_filled = (point.flags & SURFACE_SOLID) || at.material->kind == KIND_GLASS + 1;
        point.material = is_filled ? FIRST_RECORD + at.material_index : -1;
    }
    point.area = fast_div(point.area * aim.patch.z * aim.patch.w, chance);
    return point;
}

/// A light's sample for a point that may be lit from either side. Its inverse_pdf allows for the choice of
/// the light, which goes by the tree alone, since nothing is learned at mirrors.
INLINE LightSample light_for_caster(World world, Vector position, Sampler sampler, integer* id, mask wanted) {
    const Receiver receiver = {position, grey(0.0f), INTEGER(0)};
    const LightChoice choice = light_pick(world, receiver, false, draw_bits(sampler, DRAW_LIGHT), wanted);
    LightSample light = light_sample(world, choice.id, position, draw(sampler, DRAW_LIGHT_RADIUS),
                                     draw_turn(sampler, DRAW_LIGHT_TURN), wanted);
    light.inverse_pdf = fast_div(light.inverse_pdf, choice.pmf);
    *id = choice.id;
    return light;
}
