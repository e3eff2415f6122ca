// The stack of media that a path is inside. Fog, cloudy spheres and nested glass are all on it. Where shapes
// overlap, the one that was entered last fills the space.

/// What is left of `light` after a distance in the medium of that material, by the Beer-Lambert law. A ray
/// whose flight was sampled has paid for the scattering already.
INLINE Vector attenuated(World world, Vector light, integer material, real distance, bool was_sampled) {
    if (!HAS_MEDIA && (!HAS_INTERIORS || !ANY(material >= FIRST_RECORD))) return light;
    const Medium medium = medium_of(world, material);
    const Vector rate = was_sampled || !HAS_MEDIA ? medium.absorption
                                                  : along(medium.absorption, grey(1.0f), medium.scattering);
    // A ray that finds no way out of a shape has left through a hole in it.
    distance = material >= 0 && distance >= FAR ? REAL(0.0f) : distance;
    const Vector depth = scaled(scaled(rate, REAL(-1.44269504f)), distance);
    return times(light, triple(fast_exp2(depth.x), fast_exp2(depth.y), fast_exp2(depth.z)));
}

/// Where the ray scatters on its way, the hit is brought forward to that point.
INLINE void sample_flight(World world, const Path* path, Hit* hit) {
    const real rate = medium_of(world, path->media[0]).scattering;
    const real depth = -0.69314718f * fast_log2(1.0f - draw(path->sampler, DRAW_FLIGHT));
    hit->in_medium = rate > 0.0f && depth < rate * hit->distance;
    hit->distance = hit->in_medium ? fast_div(greater(depth, REAL(0.0f)), rate) : hit->distance;
}

/// The innermost medium on the far side of the surface.
INLINE integer medium_beyond(const Path* path, const ShadingPoint* point) {
    return point->from_outside                               ? point->material
           : is_same_medium(path->media[0], point->material) ? path->media[1]
                                                             : path->media[0];
}

/// The medium on the outer side of a surface. One that was entered before the innermost has its own on both
/// sides, and cannot be seen.
INLINE integer medium_around(const Path* path, const ShadingPoint* point) {
    const integer* media = path->media;
    const mask is_earlier = media[1] == point->material || media[2] == point->material;
    const integer beyond = media[0] == point->material ? media[1] : is_earlier ? point->material : media[0];
    return point->from_outside ? media[0] : beyond;
}

/// Radiance rises with the square of the index of refraction. Surfaces and skies are given as bright as they
/// look, so paths ignore that. A lamp is given by its power, and its light must be scaled.
INLINE real lamp_gain_towards(const Path* path, const ShadingPoint* point, const Bsdf* bsdf,
                              Vector direction) {
    const real index = index_crossed(bsdf, point, direction);
    return fast_div(path->lamp_gain, index * index);
}

INLINE void cross_boundary(Path* path, const ShadingPoint* point, mask crosses) {
    const integer material = point->material, first = path->media[0], second = path->media[1],
                  third = path->media[2];
    const mask enters = crosses && point->from_outside, leaves = crosses && !point->from_outside;
    const mask deepens = enters && !point->hit.shares_face && !(is_filling(first) && is_filling(material));
    const mask first_goes = leaves && is_same_medium(first, material);
    const mask second_goes = first_goes || (leaves && is_same_medium(second, material));
    const mask third_goes = second_goes || (leaves && is_same_medium(third, material));
    path->media[0] = enters ? material : first_goes ? second : first;
    path->media[1] = deepens ? first : second_goes ? third : second;
    path->media[2] = deepens ? second : third_goes ? INTEGER(-1) : third;
}

/// Follows a ray that leaves in this direction into the medium, and the index of refraction, that it finds.
INLINE void enter_medium(Path* path, const ShadingPoint* point, const Bsdf* bsdf, Vector direction) {
    if (HAS_INTERIORS) cross_boundary(path, point, changes_medium(bsdf, point, direction));
    if (HAS_LAMP_GAIN) path->lamp_gain = lamp_gain_towards(path, point, bsdf, direction);
}
