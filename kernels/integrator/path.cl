// The state of a light path, and the ways in which it gathers light.

/// A light's sample that only the BVH can still block.
typedef struct {
    mask pending;
    Ray ray;
    real distance;
    integer light;
    Vector radiance;
} Shadow;

typedef struct {
    Ray ray;
    Vector throughput;
    real caustic_weight;  // kept out of the throughput, or roulette would undo the guides' work
    Vector radiance;
    real pdf;  // of the ray in its lobe, or 0 if no light was sampled beside it
    integer segments_left;
    mask after_matte;  // under classic lighting, the last surface was matte
    real scattering;
    real absorption;
    Sampler sampler;
    Shadow shadow;
    real alpha;  // these three describe the end of the first segment
    Vector albedo, normal;
} Path;

INLINE void start_path(World world, Path* path, mask starts, Pixel pixel, Sampler sampler) {
    const KernelData* data = world.data;
    const Ray ray = camera_ray(data, pixel, sampler);
    path->ray.origin = choose(starts, ray.origin, path->ray.origin);
    path->ray.direction = choose(starts, ray.direction, path->ray.direction);
    path->throughput = choose(starts, grey(1.0f), path->throughput);
    path->caustic_weight = starts ? REAL(1.0f) : path->caustic_weight;
    path->radiance = choose(starts, grey(0.0f), path->radiance);
    path->pdf = starts ? REAL(0.0f) : path->pdf;
    path->segments_left = starts ? INTEGER(data->segment_limit) : path->segments_left;
    path->after_matte = path->after_matte && !starts;
    path->scattering = starts ? REAL(data->scattering) : path->scattering;
    path->absorption = starts ? REAL(data->absorption) : path->absorption;
    path->sampler.phase = starts ? sampler.phase : path->sampler.phase;
    path->sampler.shift = starts ? sampler.shift : path->sampler.shift;
}

INLINE real survival(real rate, real distance) {
    return fast_exp2(-1.44269504f * rate * distance);
}

INLINE Vector carried(const Path* path, Vector emission, real weight) {
    return scaled(times(path->throughput, emission), weight * path->caustic_weight);
}

INLINE void gather_light(Path* path, mask wanted, Vector radiance) {
    path->radiance = choose(wanted, along(path->radiance, radiance, REAL(1.0f)), path->radiance);
}

/// Classic lighting: pi after a matte surface, and otherwise the cosine at the emitter.
INLINE real lighting_rule(World world, mask after_matte, real emitter_cosine) {
    return after_matte ? REAL(PI) : world.data->classic ? emitter_cosine : REAL(1.0f);
}

/// The ray has met something that emits, which light sampling picks with that chance and solid angle.
INLINE void meet_emitter(World world, Path* path, mask met, Vector emission, real chance, real solid_angle,
                         real cosine) {
    const mask shared = path->pdf > 0.0f && chance > 0.0f && solid_angle > 0.0f;
    const real share = shared ? lobe_share(odds_of(path->pdf, solid_angle, chance)) : REAL(1.0f);
    gather_light(path, met, carried(path, emission, share * lighting_rule(world, path->after_matte, cosine)));
}

/// Where `alone`, no ray follows from the lobe, and the light's sample takes the whole weight.
INLINE void sample_direct_light(World world, Path* path, Surface surface, Lobe lobe, Facet facet, mask wanted,
                                mask alone) {
    const real u = draw(path->sampler, DRAW_LIGHT_RADIUS), turn = draw_turn(path->sampler, DRAW_LIGHT_TURN);
    Light light = pick_light(world, draw_bits(path->sampler, DRAW_LIGHT));
    LightSample sample = {grey(0.0f), REAL(0.0f), REAL(0.0f)};
    if (HAS_SPHERES) sample = sample_light(light.sphere, surface.point, u, turn);
    real cosine = REAL(1.0f);
    if (HAS_GLOSSY || HAS_TRANSLUCENCY || HAS_MEDIA || HAS_TRIANGLES) {
        const real to_middle = dot3(minus(xyz(light.sphere), surface.point), sample.direction);
        cosine =
            light.index < FIRST_TRIANGLE ? fast_div(fabs(to_middle - sample.distance), light.sphere.w) : cosine;
    }
    if (HAS_OTHER_LIGHTS) sample_other_lights(world, &light, &sample, surface.point, u, turn, wanted);
    if (HAS_LAMPS) alone = alone || (light.index >= FIRST_LAMP && light.index < SKY);

    real pdf = lobe_pdf(lobe, sample.direction);
    if (ANY(facet.present)) {
        const Response response = respond_on(facet, surface.normal, sample.direction);
        pdf = facet.present ? response.pdf : pdf;
        light.emission = choose(facet.present, times(light.emission, response.tint), light.emission);
        wanted = wanted && largest(light.emission) > 0.0f;
    }
    const real odds = odds_of(pdf, sample.solid_angle, light.chance);
    wanted = wanted && pdf > 0.0f && sample.solid_angle > 0.0f;
    if (!ANY(wanted)) return;

    const Ray ray = {departure(surface, sample.direction), sample.direction};
    real weight = (alone ? odds : light_share(odds)) * lighting_rule(world, path->after_matte, cosine);
    if (HAS_MEDIA) weight *= survival(2.0f * path->scattering + path->absorption, sample.distance);
    const Shadow shadow = {wanted && passes_listed(world, ray, sample.distance, light.index), ray,
                           sample.distance, light.index, carried(path, light.emission, weight)};
    if (HAS_BVH) {
        path->shadow = shadow;
    } else {
        gather_light(path, shadow.pending, shadow.radiance);
    }
}
