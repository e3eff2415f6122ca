// The materials of .scn files. Each picks one of its lobes before any direction is asked about, which is what
// keeps a scene of spheres cheap to shade.

typedef struct {
    Vector colour;  // or emission
    integer kind;
    real parameter;  // see KIND_MATTE
    real transparency;
    real scattering, absorption;  // inside
} SphereMaterial;

typedef struct {
    Lobe lobe;
    Vector weight;
    mask transmits;
} ChosenLobe;

INLINE SphereMaterial sphere_material(World world, integer id) {
    const integer row = sphere_index(id) * SPHERE_MATERIAL_ROWS;
    const real4 first = gather(world.sphere_materials, row), second = gather(world.sphere_materials, row + 1);
    const SphereMaterial material = {xyz(first), as_integer(first.w), second.x, second.y, second.z, second.w};
    return material;
}

INLINE ChosenLobe choose_lobe(const SurfaceInteraction* surface, SphereMaterial material, mask wanted,
                              real u) {
    const mask never = INTEGER(0), on_sphere = !surface->in_medium && !surface->on_triangle;
    const mask glass = HAS_GLASS ? on_sphere && material.kind == KIND_GLASS : never;
    ChosenLobe chosen;
    Lobe* lobe = &chosen.lobe;
    lobe->sharp = glass || (HAS_MIRRORS ? on_sphere && material.kind == KIND_MIRROR : never);
    lobe->glossy =
        HAS_GLOSSY ? on_sphere && (material.kind == KIND_GLOSSY || material.kind == KIND_TRANSLUCENT_GLOSSY)
                   : never;
    lobe->in_medium = surface->in_medium;
    lobe->exponent = material.parameter;
    chosen.transmits = HAS_TRANSLUCENCY ? on_sphere && u < material.transparency : never;
    const mask white = HAS_GLOSSY ? material.kind == KIND_TRANSLUCENT_GLOSSY && !chosen.transmits : never;
    chosen.weight = choose(white || surface->in_medium, grey(1.0f), material.colour);

    const Vector incoming = negated(surface->outgoing);
    const Vector mirrored = along(incoming, surface->normal, 2.0f * surface->cosine);
    lobe->axis = choose(is_diffuse(*lobe), surface->normal, mirrored);
    lobe->axis =
        choose(chosen.transmits, choose(lobe->glossy, incoming, negated(surface->normal)), lobe->axis);
    lobe->axis = choose(surface->in_medium, incoming, lobe->axis);
    if (ANY(glass && wanted)) {
        Vector refracted;
        const mask passes = smooth_glass_sample(surface, material.parameter, u, &refracted);
        lobe->axis = choose(glass && passes, refracted, lobe->axis);
        chosen.transmits = chosen.transmits || (glass && passes);
    }
    return chosen;
}
