// A triangle's material at one point, with its textures applied.

typedef struct {
    Vector normal;  // for shading
    Vector outgoing;
    Vector colour;
    real metallic, roughness, specular, transmission;
    real index;
    mask refracts;  // it bounds a solid, and is not a thin sheet
    mask from_inside;
} GltfBsdf;

INLINE GltfBsdf gltf_bsdf_at(World world, const SurfaceInteraction* surface, BsdfContext context,
                             mask wanted) {
    Float4Lanes colour = to_lanes(grey(0.5f), REAL(0.5f)), blend = colour;
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        __global const Triangle* triangle =
            world.triangles + (integer_in(surface->hit.id, lane) - FIRST_TRIANGLE);
        __global const Material* material = world.materials + triangle->material;
        const float u = real_in(surface->hit.u, lane), v = real_in(surface->hit.v, lane);
        const float4 coordinates = coordinates_at(world, triangle, u, v);
        put_float4(&colour, lane,
                   material->colour * vertex_colour_at(world, triangle, u, v) *
                       look_up(world, material, MAP_COLOUR, coordinates),
                   material->index);
        const float4 factors =
            material->blend * make_float4(look_up(world, material, MAP_METALLIC, coordinates).z,
                                          look_up(world, material, MAP_ROUGHNESS, coordinates).y,
                                          look_up(world, material, MAP_SPECULAR, coordinates).w,
                                          look_up(world, material, MAP_TRANSMISSION, coordinates).x);
        put_float4(&blend, lane, factors, factors.w);
    }
    GltfBsdf bsdf = {surface->shading_normal,
                     surface->outgoing,
                     from_lanes(colour),
                     blend.x.all,
                     blend.y.all,
                     blend.z.all};
    bsdf.transmission = HAS_MESH_GLASS ? blend.w.all : REAL(0.0f);
    bsdf.index = HAS_MESH_GLASS ? fast_div(fabs(colour.w.all), context.outer_index) : fabs(colour.w.all);
    bsdf.refracts = bsdf.transmission > 0.0f && colour.w.all > 0.0f;
    bsdf.from_inside = bsdf.refracts && !surface->from_outside;
    return bsdf;
}
