// The program of SmallptGPU's and OCLToys' kinds of material. It picks one axial closure before any direction
// is asked about, which is what keeps it cheap.

/// A CompactMaterial, for each lane.
typedef struct {
    Vector colour;
    integer kind;
    real parameter, transparency, scattering, absorption;
} ClassicMaterial;

INLINE ClassicMaterial compact_material(World world, integer id) {
    const integer row = sphere_index(id) * SPHERE_MATERIAL_ROWS;
    const real4 first = gather(world.sphere_materials, row), second = gather(world.sphere_materials, row + 1);
    const ClassicMaterial material = {xyz(first), as_integer(first.w), second.x, second.y, second.z,
                                      second.w};
    return material;
}

INLINE mask is_translucent(integer kind) {
    return HAS_TRANSLUCENCY ? kind == KIND_TRANSLUCENT_MATTE || kind == KIND_TRANSLUCENT_GLOSSY : INTEGER(0);
}

/// Where `wanted`, a record's values take the material's place. Its kinds are numbered after the layered one.
INLINE void take_values(ClassicMaterial* material, const MaterialValues* values, mask wanted) {
    const integer kind = to_integer(values->kind) - 1;
    const real exponent = fast_div(REAL(0.5f), greater(values->roughness, REAL(0.01f)));
    material->colour = choose(wanted, values->colour, material->colour);
    material->kind = wanted ? kind : material->kind;
    material->parameter = wanted ? (kind == KIND_GLASS ? values->index : exponent) : material->parameter;
    material->transparency =
        wanted ? (is_translucent(kind) ? values->transmission : REAL(0.0f)) : material->transparency;
}

/// Schlick's approximation, on the cosine outside the glass.
INLINE real classic_reflectance(real index, real outer_cosine) {
    const real head_on = fast_div(index - 1.0f, index + 1.0f), grazing = 1.0f - outer_cosine;
    const real grazing_squared = grazing * grazing;
    return mul_add(1.0f - head_on * head_on, grazing_squared * grazing_squared * grazing, head_on * head_on);
}

/// `u` is a uniform number.
INLINE AxialClosure classic_closure(const ShadingPoint* point, ClassicMaterial material, real u,
                                    mask wanted) {
    const mask never = INTEGER(0), glass = HAS_GLASS ? material.kind == KIND_GLASS : never;
    AxialClosure closure = {0};
    closure.is_sharp = glass || (HAS_MIRRORS ? material.kind == KIND_MIRROR : never);
    closure.is_glossy =
        HAS_GLOSSY ? material.kind == KIND_GLOSSY || material.kind == KIND_TRANSLUCENT_GLOSSY : never;
    closure.exponent = material.parameter;
    closure.transmits = HAS_TRANSLUCENCY ? u < material.transparency : never;
    const mask white = HAS_GLOSSY ? material.kind == KIND_TRANSLUCENT_GLOSSY && !closure.transmits : never;
    closure.weight = choose(white, grey(1.0f), material.colour);

    const Vector incoming = negated(point->outgoing), smooth = point->shading_normal;
    const Vector normal =
        HAS_CLASSIC_RECORDS ? choose(point->has_record, reflecting_normal(point, smooth), smooth) : smooth;
    const real cosine = HAS_CLASSIC_RECORDS ? dot3(normal, point->outgoing) : point->cosine;
    closure.axis = choose(is_wide(closure), smooth, along(incoming, normal, 2.0f * cosine));
    closure.axis =
        choose(closure.transmits, choose(closure.is_glossy, incoming, negated(smooth)), closure.axis);
    if (!ANY(glass && wanted)) return closure;

    const real index = material.parameter, bend = point->from_outside ? fast_div(REAL(1.0f), index) : index;
    const real far_cosine_squared = mul_add(bend * bend, mul_add(cosine, cosine, REAL(-1.0f)), REAL(1.0f)),
               far_cosine = safe_sqrt(far_cosine_squared);
    const mask passes = glass && far_cosine_squared > 0.0f &&
                        u >= classic_reflectance(index, point->from_outside ? cosine : far_cosine);
    closure.axis = choose(passes, along(scaled(incoming, bend), normal, mul_add(bend, cosine, -far_cosine)),
                          closure.axis);
    closure.transmits = closure.transmits || passes;
    if (HAS_LAMP_GAIN) closure.index = passes ? fast_div(REAL(1.0f), bend) : REAL(0.0f);
    return closure;
}
