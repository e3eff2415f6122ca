// The state of a light path.

/// A light's sample that only the BVH can still block.
typedef struct {
    mask pending;
    Ray ray;
    real distance;
    integer light;
    Vector radiance;
} ShadowRay;

typedef struct {
    Ray ray;
    Vector throughput;
    real caustic_weight;  // kept out of the throughput, or roulette would undo the aiming
    Vector radiance;
    real bsdf_pdf;  // of the ray, or 0 if no light's sample could have taken its place
    integer segments_left;
    mask after_matte;  // under classic lighting, the last surface was matte
    real scattering;
    real absorption;
    real place_in_spectrum;  // negative until dispersion narrows the path's light to it
    Sampler sampler;
    bits time;  // within the shutter's interval
    ShadowRay shadow;
    real alpha;  // these three describe the end of the first segment
    Vector albedo, normal;
} Path;

INLINE void start_path(World world, Path* path, mask starts, Pixel pixel, Sampler sampler) {
    const KernelData* data = world.data;
    const bits time = draw_bits(sampler, DRAW_TIME) >> (32 - TIME_BITS);
    if (HAS_MOTION) path->time = starts ? time : path->time;
    const Ray ray = camera_ray(world, pixel, sampler, time);
    path->ray.origin = choose(starts, ray.origin, path->ray.origin);
    path->ray.direction = choose(starts, ray.direction, path->ray.direction);
    path->throughput = choose(starts, grey(1.0f), path->throughput);
    path->caustic_weight = starts ? REAL(1.0f) : path->caustic_weight;
    path->radiance = choose(starts, grey(0.0f), path->radiance);
    path->bsdf_pdf = starts ? REAL(0.0f) : path->bsdf_pdf;
    path->segments_left = starts ? INTEGER(data->segment_limit) : path->segments_left;
    path->after_matte = path->after_matte && !starts;
    path->scattering = starts ? REAL(data->scattering) : path->scattering;
    path->absorption = starts ? REAL(data->absorption) : path->absorption;
    if (HAS_DISPERSION)
        path->place_in_spectrum = starts ? -1e-9f - draw(sampler, DRAW_ROULETTE) : path->place_in_spectrum;
    path->sampler.phase = starts ? sampler.phase : path->sampler.phase;
    path->sampler.shift = starts ? sampler.shift : path->sampler.shift;
}

/// From the first dispersive glass onwards, a path carries one colour of the spectrum.
INLINE void narrow_spectrum(Path* path, mask wanted) {
    const mask narrows = wanted && path->place_in_spectrum < 0.0f;
    path->place_in_spectrum = narrows ? -path->place_in_spectrum : path->place_in_spectrum;
    path->throughput =
        choose(narrows, times(path->throughput, spectrum_colour(path->place_in_spectrum)), path->throughput);
}

/// What reaches the camera of `radiance` at the path's end.
INLINE Vector carried(const Path* path, Vector throughput, Vector radiance, real weight) {
    return scaled(times(throughput, radiance), weight * path->caustic_weight);
}

INLINE bits with_time(const Path* path, bits salt) {
    return HAS_MOTION ? (salt >> TIME_BITS) | (path->time << (32 - TIME_BITS)) : salt;
}

INLINE bits salt_of(const Path* path) {
    return with_time(path, draw_bits(path->sampler, DRAW_FLIGHT));
}

INLINE bits shadow_salt_of(const Path* path) {
    return with_time(path, ~draw_bits(path->sampler, DRAW_FLIGHT));
}
