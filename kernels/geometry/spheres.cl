// Where a ray meets a sphere. A miss is a negative number or NaN: compared as unsigned bits, both lie
// beyond every real distance, so one integer minimum finds the nearest hit.

/// Measures how far the ray passes from the centre, which keeps a tiny, distant sphere round.
INLINE bits distance_to_ball(Ray ray, float4 ball) {
    const Vector to_centre = minus(splat(ball), ray.origin);
    const real middle = dot3(to_centre, ray.direction);
    const Vector aside = along(to_centre, ray.direction, -middle);
    const real half_chord = fast_sqrt(dot3_plus(negated(aside), aside, REAL(ball.w)));
    return min(as_bits(middle - half_chord), as_bits(middle + half_chord));
}

/// For a sphere so large that its radius would swallow the ray's digits. The host has already subtracted
/// the two huge terms, in double precision, and neither root is found by a subtraction.
INLINE bits distance_to_wall(Ray ray, float4 wall) {
    const Vector centre = splat(wall);
    const real middle = dot3_plus(centre, ray.direction, -dot3(ray.origin, ray.direction));
    const real power =
        dot3_plus(centre, scaled(ray.origin, REAL(-2.0f)), dot3(ray.origin, ray.origin)) + wall.w;
    const real outer_root = middle + flip_sign(fast_sqrt(mul_add(middle, middle, -power)), middle);
    return min(as_bits(fast_div(power, outer_root)), as_bits(outer_root));
}

/// Where one ray enters and leaves a sphere of the table, as distance_to_ball() finds them.
typedef struct {
    uint entry, exit;
} Chord;

INLINE Chord chord_of_sphere(float4 origin, float4 direction, float4 sphere) {
    const float4 to_centre = sphere - origin;
    const float middle = dot_xyz(to_centre, direction);
    const float4 aside = mul_add(direction, FLOAT4(-middle), to_centre);
    const float half_chord = fast_sqrt(sphere.w * sphere.w - dot_xyz(aside, aside));
    const Chord chord = {as_uint(middle - half_chord), as_uint(middle + half_chord)};
    return chord;
}

/// A texture is wrapped around a sphere by longitude and latitude, with its middle towards +z.
INLINE float4 sphere_coordinates(float4 outward) {
    const float level = safe_sqrt(mul_add(outward.x, outward.x, outward.z * outward.z));
    return make_float4(atan2_turns(outward.x, outward.z) + 0.5f, 2.0f * atan2_turns(level, outward.y), 0.0f,
                       0.0f);
}

/// The sphere that an id or a material's id names, or else the first, which is always there to be read.
INLINE integer sphere_index(integer id) {
    return HAS_LIGHT_TREE ? (id < FIRST_TRIANGLE ? max(id, INTEGER(0)) : INTEGER(0)) : max(id, INTEGER(0));
}

/// How far from a hit the next ray must start to be clear of its rounding errors.
INLINE real clearance(Vector point, real distance, real radius, mask is_wall) {
    const real reach = fabs(point.x) + fabs(point.y) + fabs(point.z) + distance;
    return 0x1p-20f * (reach + (is_wall ? fast_div(reach * reach, radius) : radius));
}
