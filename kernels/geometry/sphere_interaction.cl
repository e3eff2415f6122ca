// A sphere's part of a SurfaceInteraction.

INLINE void describe_sphere(World world, SurfaceInteraction* surface) {
    const integer index = sphere_index(surface->hit.id);
    const real4 sphere = gather(world.spheres, index);
    const Vector outward = minus(surface->point, xyz(sphere));
    const real inverse_length = fast_rsqrt(dot3(outward, outward));
    const real facing = dot3(outward, surface->outgoing);
    surface->normal = scaled(outward, flip_sign(inverse_length, facing));
    surface->shading_normal = surface->normal;
    surface->cosine = fabs(facing) * inverse_length;
    surface->from_outside = facing > 0.0f;
    surface->clearance = clearance(surface->point, surface->hit.distance, sphere.w, index < WALL_COUNT);
}
