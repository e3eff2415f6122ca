// What a path writes to the film: its light, and the passes that describe its first hit.

INLINE void add_light(Path* path, mask wanted, Vector radiance) {
    path->radiance = choose(wanted, along(path->radiance, radiance, REAL(1.0f)), path->radiance);
}

/// For light that has bounced before it reached the path's vertex.
INLINE void add_indirect_light(Path* path, mask wanted, Vector radiance) {
    add_light(path, wanted, radiance);
    if (CHANNELS <= EMITTED_CHANNEL) return;
    Passes* passes = &path->passes;
    passes->direct = choose(wanted && passes->bounces == 1, minus(passes->direct, radiance), passes->direct);
}

INLINE Vector direct_light_so_far(const Path* path, Vector emitted) {
    return along(path->passes.direct, minus(path->radiance, emitted), REAL(1.0f));
}

/// Whether the camera sees a hole in the picture here.
INLINE mask is_held_out(const Path* path, const ShadingPoint* point) {
    return HAS_CULLING && CHANNELS > COLOUR_CHANNELS ? path->segments == 1 && has_flag(point, SURFACE_HOLDOUT)
                                                     : INTEGER(0);
}

/// Otherwise the alpha is 1.
INLINE bool tracks_alpha(World world) {
    return CHANNELS > COLOUR_CHANNELS && (world.data->sky.transparent || world.data->has_holdouts);
}

INLINE void write_passes(Path* path, mask wanted, real alpha, Vector albedo, Vector normal) {
    const mask first = CHANNELS > COLOUR_CHANNELS ? wanted && path->segments == 1 : INTEGER(0);
    if (HAS_PARTIAL_COVER) alpha = mul_add(alpha, path->passes.unsettled, path->passes.alpha);
    path->passes.alpha = first ? alpha : path->passes.alpha;
    path->passes.albedo = choose(first, albedo, path->passes.albedo);
    path->passes.normal = choose(first, normal, path->passes.normal);
}

/// Where light found from here on has bounced once more. Light is sorted into passes by how much there was by
/// then.
INLINE void note_bounce(Path* path, mask wanted) {
    if (CHANNELS <= EMITTED_CHANNEL) return;
    Passes* passes = &path->passes;
    passes->emitted = choose(wanted && passes->bounces == 0, path->radiance, passes->emitted);
    passes->direct =
        choose(wanted && passes->bounces == 1, direct_light_so_far(path, passes->emitted), passes->direct);
    passes->bounces = wanted ? passes->bounces + 1 : passes->bounces;
}

// A sum holds no negative numbers.
#define STORED_Fraction(value) clamped_colour(value)
#define STORED_Signed(value) along(grey(0.5f), value, REAL(0.5f))
#define STORED_Light(value) (value)

INLINE void put_channels(real* values, Vector value, int count) {
    values[0] = value.x;
    if (count > 1) values[1] = value.y;
    if (count > 2) values[2] = value.z;
}

/// The colour, the alpha and FILM_PASSES.
INLINE void put_film_passes(const Path* path, real values[ALL_CHANNELS]) {
    Passes passes = path->passes;
    passes.emitted = choose(passes.bounces > 0, passes.emitted, path->radiance);
    passes.direct = choose(passes.bounces > 1, passes.direct, direct_light_so_far(path, passes.emitted));
    passes.caught_light = choose(passes.caught, path->radiance, grey(0.0f));
    passes.emitted = choose(passes.caught, grey(0.0f), passes.emitted);
    passes.direct = choose(passes.caught, grey(0.0f), passes.direct);
    const Vector light = path->radiance;
    passes.subtracted =
        triple(greater(-light.x, REAL(0.0f)), greater(-light.y, REAL(0.0f)), greater(-light.z, REAL(0.0f)));
    put_channels(values, CHANNELS > SUBTRACTED_CHANNEL ? along(light, passes.subtracted, REAL(1.0f)) : light,
                 COLOUR_CHANNELS);
    values[ALPHA_CHANNEL] = passes.alpha;
#define PUT_PASS(name, NAME, letters, scale) \
    put_channels(values + NAME##_CHANNEL, STORED_##scale(passes.name), sizeof(letters) - 1);
    FILM_PASSES(PUT_PASS, PUT_PASS)
}
