// The one contract between materials and the integrator: bsdf_at(), then bsdf_eval() and bsdf_sample().

typedef struct {
    ChosenLobe scn;  // on a sphere or in a medium
    GltfBsdf gltf;   // on a triangle
    AlbedoTables tables;
    real choice;
    Vector albedo;             // for the denoiser
    mask reflects;             // false where every path ends, as on a sphere that emits
    mask is_delta;             // it has no lobe that a light's sample could use
    mask is_matte;             // as classic lighting means it
    real diffuse_probability;  // that a sample is_diffuse
    Vector unlit_radiance;
    mask disperses;  // it depends on the context's place in the spectrum
} Bsdf;

INLINE Bsdf bsdf_at(World world, const SurfaceInteraction* surface, BsdfContext context, mask wanted) {
    const mask triangle = surface->on_triangle;
    Bsdf bsdf = {0};
    bsdf.tables = world.albedos;
    bsdf.choice = context.choice;
    if (HAS_SPHERES || HAS_MEDIA) {
        const SphereMaterial material = sphere_material(world, surface->hit.id);
        bsdf.scn = choose_lobe(surface, material, wanted, context.choice);
        bsdf.albedo = choose(surface->in_medium, grey(1.0f), material.colour);
        bsdf.reflects = surface->in_medium || material.kind != KIND_EMITTER;
        bsdf.is_delta = is_delta(bsdf.scn.lobe);
        bsdf.is_matte = material.kind == KIND_MATTE;
    }
    if (ANY(triangle && wanted)) {
        const MaterialPoint point = material_point_at(world, surface, triangle && wanted);
        bsdf.gltf = gltf_bsdf_of(bsdf.tables, &point, surface, context);
        const real unlit = HAS_UNLIT ? point.kind.z : REAL(0.0f);
        const mask rough = has_rough_lobe(&bsdf.gltf);
        const mask reflects =
            (rough || bsdf.gltf.microfacet_chance + bsdf.gltf.coat_chance > 0.0f) && unlit == 0.0f;
        bsdf.albedo = choose(triangle, xyz(point.colour), bsdf.albedo);
        bsdf.reflects = triangle ? reflects : bsdf.reflects;
        bsdf.is_delta = triangle ? !rough : bsdf.is_delta;
        bsdf.is_matte = triangle ? point.blend.x + point.blend.w < 0.5f : bsdf.is_matte;
        bsdf.diffuse_probability = triangle ? bsdf.gltf.front_chance : REAL(0.0f);
        bsdf.unlit_radiance = scaled(xyz(point.colour), unlit);
        bsdf.disperses =
            HAS_DISPERSION ? triangle && bsdf.gltf.glass.refracts && point.kind.y > 0.0f : INTEGER(0);
    }
    return bsdf;
}

INLINE BsdfValue bsdf_eval(const Bsdf* bsdf, const SurfaceInteraction* surface, Vector direction) {
    BsdfValue value = {bsdf->scn.weight, lobe_pdf(bsdf->scn.lobe, direction)};
    if (ANY(surface->on_triangle)) {
        const BsdfValue gltf = gltf_eval(bsdf->tables, &bsdf->gltf, surface, direction);
        value.weight = choose(surface->on_triangle, gltf.weight, value.weight);
        value.pdf = surface->on_triangle ? gltf.pdf : value.pdf;
    }
    return value;
}

INLINE BsdfSample bsdf_sample(const Bsdf* bsdf, const SurfaceInteraction* surface, real u, real turn) {
    const Lobe lobe = bsdf->scn.lobe;
    const mask triangle = surface->on_triangle;
    BsdfSample sample = {choose(lobe.sharp, lobe.axis, direction_at(lobe.axis, sample_lobe(lobe, u), turn)),
                         !INTEGER(0), is_delta(lobe), bsdf->scn.weight, INTEGER(0)};
    if (ANY(triangle)) {
        const BsdfSample gltf = gltf_sample(&bsdf->gltf, surface, u, turn, bsdf->choice);
        sample.direction = choose(triangle, gltf.direction, sample.direction);
        sample.valid = gltf.valid || !triangle;
        sample.is_delta = triangle ? gltf.is_delta : sample.is_delta;
        sample.delta_weight = choose(triangle, gltf.delta_weight, sample.delta_weight);
        sample.is_diffuse = gltf.is_diffuse && triangle;
        sample.transmits = gltf.transmits && triangle;
    }
    return sample;
}
