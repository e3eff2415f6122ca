// What a path writes to the film: its light, and the passes that describe its first hit.

INLINE void add_light(Path* path, mask wanted, Vector radiance) {
    path->radiance = choose(wanted, along(path->radiance, radiance, REAL(1.0f)), path->radiance);
}

INLINE void write_passes(Path* path, mask wanted, real alpha, Vector albedo, Vector normal) {
    const mask first = CHANNELS > COLOUR_CHANNELS ? wanted && path->segments == 1 : INTEGER(0);
    path->alpha = first ? alpha : path->alpha;
    path->albedo = choose(first, albedo, path->albedo);
    path->normal = choose(first, normal, path->normal);
}

/// The finished path's value in each of the film's channels.
INLINE void channel_values(const Path* path, real values[ALL_CHANNELS]) {
    const Vector normal = along(grey(0.5f), path->normal, REAL(0.5f));
    values[0] = path->radiance.x;
    values[1] = path->radiance.y;
    values[2] = path->radiance.z;
    values[3] = path->alpha;
    values[4] = lesser(path->albedo.x, REAL(1.0f));
    values[5] = lesser(path->albedo.y, REAL(1.0f));
    values[6] = lesser(path->albedo.z, REAL(1.0f));
    values[7] = normal.x;
    values[8] = normal.y;
    values[9] = normal.z;
}
