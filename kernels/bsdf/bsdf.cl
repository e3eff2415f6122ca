// The one contract between materials and the integrator: bsdf_at(), then bsdf_eval() and bsdf_sample().

typedef struct {
    ChosenLobe scn;  // on a sphere or in a medium
    GltfBsdf gltf;   // on a triangle
    real choice;
    Vector albedo;             // for the denoiser
    mask reflects;             // false on a sphere that emits, which ends every path
    mask is_delta;             // it has no lobe that a light's sample could use
    mask is_matte;             // as classic lighting means it
    real diffuse_probability;  // that a sample is_diffuse
} Bsdf;

INLINE Bsdf bsdf_at(World world, const SurfaceInteraction* surface, BsdfContext context, mask wanted) {
    const mask triangle = surface->on_triangle;
    Bsdf bsdf = {0};
    bsdf.choice = context.choice;
    if (HAS_SPHERES || HAS_MEDIA) {
        const SphereMaterial material = sphere_material(world, surface->hit.id);
        bsdf.scn = choose_lobe(surface, material, wanted, context.choice);
        bsdf.albedo = choose(surface->in_medium, grey(1.0f), material.colour);
        bsdf.reflects = surface->in_medium || material.kind != KIND_EMITTER;
        bsdf.is_delta = is_delta(bsdf.scn.lobe);
        bsdf.is_matte = material.kind == KIND_MATTE;
    }
    bsdf.reflects = bsdf.reflects || triangle;
    if (ANY(triangle && wanted)) {
        bsdf.gltf = gltf_bsdf_at(world, surface, context, triangle && wanted);
        bsdf.albedo = choose(triangle, bsdf.gltf.colour, bsdf.albedo);
        bsdf.is_matte = triangle ? bsdf.gltf.metallic + bsdf.gltf.transmission < 0.5f : bsdf.is_matte;
        const real cosine = greater(dot3(bsdf.gltf.normal, bsdf.gltf.outgoing), REAL(0.0f));
        bsdf.diffuse_probability = triangle ? base_chance(bsdf.gltf, cosine) : REAL(0.0f);
    }
    return bsdf;
}

INLINE BsdfValue bsdf_eval(const Bsdf* bsdf, const SurfaceInteraction* surface, Vector direction) {
    BsdfValue value = {bsdf->scn.weight, lobe_pdf(bsdf->scn.lobe, direction)};
    if (ANY(surface->on_triangle)) {
        const BsdfValue gltf = gltf_eval(bsdf->gltf, direction);
        // Where the shading normal and the true one disagree about the side, light would leak through.
        const mask agree = dot3(surface->shading_normal, direction) * dot3(surface->normal, direction) > 0.0f;
        value.weight = choose(surface->on_triangle, choose(agree, gltf.weight, grey(0.0f)), value.weight);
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
        const BsdfSample gltf = gltf_sample(bsdf->gltf, u, turn, bsdf->choice);
        sample.direction = choose(triangle, gltf.direction, sample.direction);
        sample.valid = gltf.valid || !triangle;
        sample.is_delta = triangle ? gltf.is_delta : sample.is_delta;
        sample.delta_weight = choose(triangle, gltf.delta_weight, sample.delta_weight);
        sample.is_diffuse = gltf.is_diffuse && triangle;
    }
    return sample;
}
