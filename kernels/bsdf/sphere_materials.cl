// What each material does to a ray: which lobe it leaves by, and whether it crosses the surface.

typedef struct {
    Vector point;
    Vector normal;  // on the side that the ray came from
    real cosine;    // between the normal and the way back
    mask from_outside;
    real clearance;
    real4 sphere;
    Vector colour;  // or emission
    integer kind;
    real4 detail;  // parameter, transparency, scattering, absorption
} Surface;

typedef struct {
    Lobe lobe;
    mask transmitted;
    mask tinted;
} Bounce;

INLINE Surface surface_at(World world, Ray ray, Hit hit) {
    const integer sphere = HAS_TRIANGLES ? (hit.id < FIRST_TRIANGLE ? max(hit.id, INTEGER(0)) : INTEGER(0))
                                         : max(hit.id, INTEGER(0));
    const real4 material = gather(world.sphere_materials, sphere * SPHERE_MATERIAL_ROWS);
    Surface surface;
    surface.sphere = gather(world.spheres, sphere);
    surface.colour = xyz(material);
    surface.kind = as_integer(material.w);
    surface.detail = gather(world.sphere_materials, sphere * SPHERE_MATERIAL_ROWS + 1);
    surface.point = along(ray.origin, ray.direction, hit.distance);
    surface.clearance = clearance(surface.point, hit.distance, surface.sphere.w, sphere < WALL_COUNT);

    const Vector outward = minus(surface.point, xyz(surface.sphere));
    const real inverse_length = fast_rsqrt(dot3(outward, outward));
    const real facing = -dot3(outward, ray.direction);
    surface.normal = scaled(outward, flip_sign(inverse_length, facing));
    surface.cosine = fabs(facing) * inverse_length;
    surface.from_outside = facing > 0.0f;
    return surface;
}

/// Schlick's approximation, on the cosine outside the glass.
INLINE real reflectance(real index, real outer_cosine) {
    const real head_on = fast_div(index - 1.0f, index + 1.0f), grazing = 1.0f - outer_cosine;
    const real grazing_squared = grazing * grazing;
    return head_on * head_on + (1.0f - head_on * head_on) * (grazing_squared * grazing_squared * grazing);
}

INLINE void refract(Bounce* bounce, Surface surface, Vector incoming, mask glass, real u) {
    const real index = surface.detail.x;
    const real bend = surface.from_outside ? fast_div(REAL(1.0f), index) : index;
    const real far_cosine_squared = 1.0f - bend * bend * (1.0f - surface.cosine * surface.cosine);
    const real far_cosine = safe_sqrt(far_cosine_squared);
    const mask passes = glass && far_cosine_squared > 0.0f &&
                        u >= reflectance(index, surface.from_outside ? surface.cosine : far_cosine);
    const Vector refracted =
        along(scaled(incoming, bend), surface.normal, bend * surface.cosine - far_cosine);
    bounce->lobe.axis = choose(passes, refracted, bounce->lobe.axis);
    bounce->transmitted = bounce->transmitted || passes;
}

INLINE Bounce choose_bounce(Surface surface, Vector incoming, mask wanted, real u) {
    const mask never = INTEGER(0);
    const mask glass = HAS_GLASS ? surface.kind == KIND_GLASS : never;
    Bounce bounce;
    bounce.lobe.axis = surface.normal;
    bounce.lobe.sharp = glass || (HAS_MIRRORS ? surface.kind == KIND_MIRROR : never);
    bounce.lobe.glossy =
        HAS_GLOSSY ? surface.kind == KIND_GLOSSY || surface.kind == KIND_TRANSLUCENT_GLOSSY : never;
    bounce.lobe.in_medium = never;
    bounce.lobe.exponent = surface.detail.x;
    bounce.transmitted = HAS_TRANSLUCENCY ? u < surface.detail.y : never;
    bounce.tinted = HAS_GLOSSY ? surface.kind != KIND_TRANSLUCENT_GLOSSY || bounce.transmitted : !never;

    const Vector mirrored = along(incoming, surface.normal, 2.0f * surface.cosine);
    bounce.lobe.axis = choose(is_diffuse(bounce.lobe), surface.normal, mirrored);
    const Vector onward = choose(bounce.lobe.glossy, incoming, scaled(surface.normal, REAL(-1.0f)));
    bounce.lobe.axis = choose(bounce.transmitted, onward, bounce.lobe.axis);
    if (ANY(glass && wanted)) refract(&bounce, surface, incoming, glass, u);
    return bounce;
}

/// Where a ray starts: just clear of the surface, on the side that it is heading for.
INLINE Vector departure(Surface surface, Vector direction) {
    return along(surface.point, surface.normal,
                 flip_sign(surface.clearance, dot3(direction, surface.normal)));
}
