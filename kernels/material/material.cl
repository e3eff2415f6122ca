// A material is a program from a ShadingPoint to a closure. It also has an emission and a medium, and a
// coverage, which the ray query reads. The program goes by the material alone, so any shape may have any.

#define FOG_ANISOTROPY (-0.5f)  // of OCLToys' fog

INLINE void run_classic(Bsdf* bsdf, const ShadingPoint* point, ClassicMaterial material, mask wanted) {
    bsdf->axial = classic_closure(point, material, bsdf->choice, wanted);
    bsdf->albedo = material.colour;
    bsdf->reflects = material.kind != KIND_EMITTER;
    bsdf->is_matte = material.kind == KIND_MATTE;
    bsdf->has_interior = material.kind == KIND_GLASS || is_translucent(material.kind);
}

INLINE void run_medium(Bsdf* bsdf, const ShadingPoint* point) {
    const mask here = point->hit.in_medium;
    AxialClosure* closure = &bsdf->axial;
    closure->axis = choose(here, negated(point->outgoing), closure->axis);
    closure->weight = choose(here, grey(1.0f), closure->weight);
    closure->is_phase = here;
    closure->is_sharp = closure->is_sharp && !here;
    closure->is_glossy = closure->is_glossy && !here;
    closure->transmits = closure->transmits && !here;
    closure->index = here ? REAL(0.0f) : closure->index;
    closure->phase.anisotropy = HAS_VOLUMES ? point->hit.u : REAL(FOG_ANISOTROPY);
    closure->phase.shape = HAS_VOLUMES ? (here ? point->hit.v : REAL(0.0f)) : REAL(0.0f);
    if (HAS_VOLUMES) {
        bsdf->breadth = closure->phase.shape < 0.0f ? REAL(0.1f) : 1.0f - fabs(closure->phase.anisotropy);

        bsdf->is_spherical = bsdf->has_written_passes = here;
        bsdf->diffuse_probability = here ? REAL(1.0f) : REAL(0.0f);
    }
    bsdf->albedo = choose(here, grey(1.0f), bsdf->albedo);
    bsdf->reflects = bsdf->reflects || here;
}

INLINE void run_layered(Bsdf* bsdf, const ShadingPoint* point, const MaterialValues* values,
                        ShadingContext context) {
    const mask here = bsdf->is_layered;
    bsdf->layered = layered_closure(bsdf->tables, values, point, context);
    const LayeredClosure* closure = &bsdf->layered;
    const mask rough = has_rough_lobe(closure);
    bsdf->albedo = choose(here, values->colour, bsdf->albedo);
    bsdf->reflects =
        here ? rough || closure->microfacet_chance + closure->coat_chance > 0.0f : bsdf->reflects;
    bsdf->is_caster = here ? closure->is_caster : bsdf->is_caster;
    bsdf->is_delta = here ? !rough : bsdf->is_delta;
    bsdf->is_one_wide_lobe = bsdf->is_one_wide_lobe && !here;
    bsdf->may_pass_freely = here && has_flag(point, SURFACE_PERMEABLE);
    bsdf->is_lit_from_behind = here ? bsdf->may_pass_freely : bsdf->is_lit_from_behind;
    bsdf->is_matte = here ? values->metallic + values->transmission < 0.5f : bsdf->is_matte;
    bsdf->has_interior = here ? has_flag(point, SURFACE_SOLID) : bsdf->has_interior;
    bsdf->disperses =
        HAS_DISPERSION ? here && closure->glass.refracts && values->dispersion > 0.0f : INTEGER(0);
    bsdf->diffuse_probability = here ? closure->front_chance : bsdf->diffuse_probability;
}

INLINE Bsdf evaluate_material(World world, const ShadingPoint* point, ShadingContext context, mask wanted) {
    const mask on_graph = has_flag(point, SURFACE_GRAPH);
    const mask on_record = HAS_ONLY_GRAPHS ? INTEGER(0) : point->has_record && !on_graph;
    Bsdf bsdf = {on_record};
    bsdf.mean_normal = point->shading_normal;
    bsdf.tables = world.albedos;
    bsdf.choice = context.choice;
    const bool reads_records = ANY(wanted && on_record);
    MaterialValues values = {0};
    if (reads_records) values = material_values_at(world, point, wanted && on_record);
    if (HAS_CLASSIC_RECORDS) bsdf.is_layered = on_record && values.kind == 0.0f;
    if (HAS_AXIAL) {
        ClassicMaterial classic = {0};
        if (HAS_SPHERES) classic = compact_material(world, point->hit.id);
        if (HAS_CLASSIC_RECORDS) take_values(&classic, &values, on_record);
        run_classic(&bsdf, point, classic, wanted && !bsdf.is_layered);
        if (HAS_PHASE) run_medium(&bsdf, point);
        bsdf.is_delta = is_delta(bsdf.axial);
        bsdf.is_caster = bsdf.axial.is_sharp && (!point->has_record || has_flag(point, SURFACE_CASTER));
        bsdf.is_one_wide_lobe = is_wide(bsdf.axial);
        bsdf.is_lit_from_behind = !bsdf.is_one_wide_lobe || bsdf.axial.transmits;
    }
    if (reads_records) run_layered(&bsdf, point, &values, context);
    if (ANY(on_graph)) take_graph_lobes(&bsdf, point, on_graph);
    if (HAS_UNLIT) {
        bsdf.unlit_radiance = scaled(values.colour, values.unlit_radiance);
        bsdf.reflects = bsdf.reflects && values.unlit_radiance == 0.0f;
    }
    return bsdf;
}

typedef struct {
    mask emits;
    Vector radiance;
} Emission;

INLINE Emission emission_of(World world, const ShadingPoint* point, mask wanted) {
    Emission emission = {INTEGER(0)};
    if (HAS_SPHERES) {
        const ClassicMaterial material = compact_material(world, point->hit.id);
        emission.emits =
            wanted && !point->hit.in_medium && !point->has_record && material.kind == KIND_EMITTER;
        emission.radiance = material.colour;
    }
    if (!HAS_GLOW) return emission;
    wanted = wanted && point->has_record;
    Float4Lanes radiance = to_lanes(choose(wanted, grey(0.0f), emission.radiance), REAL(0.0f));
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const ShapePoint at = point_of_hit(world, point->hit, lane);
        const bool from_front = integer_in(point->from_outside, lane);
        if (integer_in(has_flag(point, SURFACE_GRAPH), lane)) {
            if (glows_towards(at, from_front))
                put_vector(&radiance, lane, as_light(point->closures[lane].emission) * world.data->anchor.w);
        } else if (!HAS_ONLY_GRAPHS) {
            put_vector(&radiance, lane, emission_at(world, at, from_front));
        }
    }
    emission.radiance = from_lanes(radiance);
    emission.emits = emission.emits || (wanted && largest(emission.radiance) > 0.0f);
    return emission;
}

/// As in OCLToys, the fillings of its spheres do not nest: each takes the last one's place, and any way out
/// ends it.
INLINE mask is_filling(integer material) {
    return HAS_SPHERES ? material >= 0 && material < FIRST_RECORD : INTEGER(0);
}

INLINE mask is_same_medium(integer one, integer other) {
    return one == other || (is_filling(one) && is_filling(other));
}

/// Whether a ray in this direction goes into the material's medium, or out of it. A filling goes by the lobe
/// that was picked, even where that spreads to both sides.
INLINE mask changes_medium(const Bsdf* bsdf, const ShadingPoint* point, Vector direction) {
    if (!HAS_INTERIORS) return INTEGER(0);
    return bsdf->has_interior &&
           (point->has_record ? crosses_surface(point, direction) : bsdf->axial.transmits);
}

/// Its rates are per unit of length.
typedef struct {
    Vector absorption;
    real scattering;
    real index;
} Medium;

/// What is inside a material, by its id; for -1, what is outside all shapes.
INLINE Medium medium_of(World world, integer material) {
    Medium medium = {grey(0.0f), REAL(0.0f), REAL(1.0f)};
    if (HAS_MEDIA) {
        const ClassicMaterial inside = compact_material(world, material);
        const real absorption = material < 0 ? REAL(world.data->absorption) : inside.absorption;
        medium.absorption = triple(absorption, absorption, absorption);
        medium.scattering = material < 0              ? REAL(world.data->scattering)
                            : material < FIRST_RECORD ? inside.scattering
                                                      : REAL(0.0f);
    }
    if (!(HAS_SOLID_GLASS || HAS_CLASSIC_RECORDS) || !ANY(material >= FIRST_RECORD)) return medium;
    Float4Lanes record = to_lanes(medium.absorption, medium.index);
    for (int lane = 0; lane < LANES; ++lane) {
        if (integer_in(material, lane) < FIRST_RECORD) continue;
        const float4 row = world.materials[integer_in(material, lane) - FIRST_RECORD].absorption;
        put_float4(&record, lane, row, row.w);
    }
    medium.absorption = from_lanes(record);
    medium.index = record.w.all;
    return medium;
}
