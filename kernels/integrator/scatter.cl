// How a path leaves a vertex: by its BSDF, by the guide of its cell, or aimed at a sphere that makes
// caustics.

/// Frosted glass would lose light under a lower depth, so that is made up to about this inside it.
#define LEAST_DEPTH_IN_GLASS 14
#define MOST_REGULARISED 0.6f

/// Notes what the next vertex must know of this one. Returns the lanes whose bounce does not count against
/// the depth: those that pass through glass, or are reflected inside it.
INLINE mask leave_vertex(World world, Path* path, const SurfaceInteraction* surface, const Bsdf* bsdf,
                         Cell cell, HitKind kind, BsdfSample sample, real pdf) {
    const mask passes_on = follows_shadow_ray(path, surface, kind, sample);
    const Receiver receiver = receiver_at(surface, bsdf, cell);
    path->receiver_normal = choose(passes_on, path->receiver_normal, receiver.normal);
    path->cell = passes_on ? path->cell : receiver.cell;
    path->bsdf_pdf = passes_on ? path->bsdf_pdf : sample.is_delta ? REAL(0.0f) : pdf;
    path->travelled = passes_on ? path->travelled + surface->hit.distance : REAL(0.0f);
    path->after_matte = passes_on ? path->was_after_matte : path->after_matte;
    if (HAS_LOBE_VISIBILITY) {
        path->lobe_rule = crosses_surface(surface, sample.direction) ? INTEGER(TRIANGLE_NO_TRANSMISSION)
                          : sample.is_diffuse                        ? INTEGER(TRIANGLE_NO_DIFFUSE)
                                                                     : INTEGER(TRIANGLE_NO_GLOSSY);
    }
    if (!HAS_MESH_GLASS) return INTEGER(0);

    const mask solid = (kind.flags & TRIANGLE_SOLID) != 0;
    if (HAS_SOLID_GLASS)
        cross_solid(path, surface, kind.material, solid && crosses_surface(surface, sample.direction));
    path->only_transmitted = path->only_transmitted && sample.transmits && sample.is_delta;
    const mask is_free =
        (sample.transmits || (solid && !surface->from_outside && !sample.is_diffuse &&
                              path->segments + world.data->segment_limit <= LEAST_DEPTH_IN_GLASS)) &&
        path->segments < world.data->segment_limit + FREE_CROSSINGS;
    path->segments_left = is_free ? path->segments_left + 1 : path->segments_left;
    return is_free;
}

/// With --regularise, no surface after this bounce is smoother. Going by the sample's pdf instead would blur
/// light into the rare tails of sharp lobes, and so make fireflies of its own.
INLINE real lobe_roughness(const Bsdf* bsdf, const SurfaceInteraction* surface, BsdfSample sample) {
    const GltfBsdf* gltf = &bsdf->gltf;
    real roughness = gltf->ggx.roughness;
    if (HAS_CLEARCOAT)
        roughness = gltf->coat.weight > 0.0f ? lesser(roughness, gltf->coat.ggx.roughness) : roughness;
    roughness = greater(roughness, sample.is_diffuse ? bsdf->diffuse_probability : REAL(0.0f));
    if (HAS_SPHERES)
        roughness = surface->on_triangle ? roughness : is_diffuse(bsdf->scn.lobe) ? REAL(1.0f) : REAL(0.0f);
    return sample.is_delta ? REAL(0.0f) : lesser(roughness, REAL(MOST_REGULARISED));
}

/// Aims the next ray; false where the path ends.
INLINE mask scatter(World world, Path* path, const SurfaceInteraction* surface, const Bsdf* bsdf,
                    Prospects prospects, HitKind kind, mask at_depth_limit, mask wanted) {
    const real u = draw(path->sampler, DRAW_BOUNCE_RADIUS), turn = draw_turn(path->sampler, DRAW_BOUNCE_TURN);
    BsdfSample sample = bsdf_sample(bsdf, surface, u, turn);

    const mask guided =
        LEARNS ? wanted && sample.is_diffuse && prospects.cell.guided_fraction > 0.0f : INTEGER(0);
    if (ANY(guided)) {
        sample.direction =
            choose(guided, guided_direction(world, prospects.cell, surface->shading_normal, u, turn, guided),
                   sample.direction);
        sample.valid = sample.valid || guided;
    }

    // A ray that was not aimed weighs more for it, and that must not compound.
    const Lobe lobe = bsdf->scn.lobe;
    const mask aimed = CAUSTIC_TARGETS > 0
                           ? is_diffuse(lobe) && path->segments_left > 1 && path->caustic_weight < 1.5f
                           : INTEGER(0);
    const Mixture mixture = mix_caustic_targets(world, lobe, surface->point, aimed);
    if (CAUSTIC_TARGETS > 0)
        sample.direction =
            choose(lobe.sharp, lobe.axis, sample_mixture(world, mixture, lobe, surface->point, u, turn));

    BsdfValue value = bsdf_eval(bsdf, surface, sample.direction);
    if (REGULARISES)
        path->least_roughness = greater(path->least_roughness, lobe_roughness(bsdf, surface, sample));
    if (LEARNS) {
        const real pdf = guided_pdf(world, prospects.cell, surface, bsdf, sample.direction, value.pdf,
                                    wanted && !sample.is_delta);
        value.weight = scaled(value.weight, pdf > 1e-20f ? fast_div(value.pdf, pdf) : REAL(0.0f));
        value.pdf = pdf;
    }
    path->caustic_weight *=
        aimed ? fast_div(value.pdf, mixture_pdf(world, mixture, surface->point, sample.direction, value.pdf))
              : REAL(1.0f);
    path->throughput = times(path->throughput, choose(sample.is_delta, sample.delta_weight, value.weight));
    const mask is_free = leave_vertex(world, path, surface, bsdf, prospects.cell, kind, sample,
                                      at_depth_limit ? REAL(0.0f) : value.pdf);
    path->ray.origin = ray_origin_from(surface, sample.direction);
    path->ray.direction = sample.direction;

    const real survival = bounce_survival(world, path, prospects);
    if (trains(world)) {
        const integer bin =
            sample.is_diffuse ? guide_bin(prospects.cell.index, sample.direction) : INTEGER(-1);
        log_bounce(world, path->segments, prospects.cell, bin, fast_div(prospects.weight, survival),
                   !bsdf->is_delta, wanted);
    }
    const mask survives = survives_roulette(path, survival);
    return sample.valid && (!aimed || value.pdf > 1e-20f) && survives && (is_free || !at_depth_limit);
}
