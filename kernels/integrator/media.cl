// Fog, and the cloudy insides of spheres.

INLINE real transmittance(real rate, real distance) {
    return fast_exp2(-1.44269504f * rate * distance);
}

/// Carries the ray through its medium. Where it scatters, the hit is brought forward to that point.
INLINE mask cross_medium(Path* path, Hit* hit) {
    const real depth = -0.69314718f * fast_log2(1.0f - draw(path->sampler, DRAW_FLIGHT));
    const mask scatters = path->scattering > 0.0f && depth < path->scattering * hit->distance;
    hit->distance = scatters ? fast_div(greater(depth, REAL(0.0f)), path->scattering) : hit->distance;
    path->throughput =
        scaled(path->throughput, transmittance(path->scattering + path->absorption, hit->distance));
    return scatters;
}

/// Switches the medium of a path that `crosses` a sphere's surface.
INLINE void change_medium(World world, Path* path, const SurfaceInteraction* surface, mask crosses) {
    const SphereMaterial inside = sphere_material(world, surface->hit.id);
    const real scattering = surface->from_outside ? inside.scattering : REAL(world.data->scattering);
    const real absorption = surface->from_outside ? inside.absorption : REAL(world.data->absorption);
    path->scattering = crosses ? scattering : path->scattering;
    path->absorption = crosses ? absorption : path->absorption;
}
