// Where a ray meets a sphere. A miss is a negative number or NaN: compared as unsigned bits, both lie
// beyond every real distance, so one integer minimum finds the nearest hit.

/// Measures how far the ray passes from the centre, which keeps a tiny, distant sphere round.
INLINE bits distance_to_ball(Ray ray, Row ball) {
    const Vector to_centre = minus(splat(ball), ray.origin);
    const real middle = inner(to_centre, ray.direction);
    const Vector aside = along(to_centre, ray.direction, -middle);
    const real half_chord = root_of(inner_plus(scaled(aside, REAL(-1.0f)), aside, REAL(ball.w)));
    return min(as_bits(middle - half_chord), as_bits(middle + half_chord));
}

/// For a sphere so large that its radius would swallow the ray's digits. The host has already subtracted
/// the two huge terms, in double precision, and neither root is found by a subtraction.
INLINE bits distance_to_wall(Ray ray, Row wall) {
    const Vector centre = splat(wall);
    const real middle = inner_plus(centre, ray.direction, -inner(ray.origin, ray.direction));
    const real power =
        inner_plus(centre, scaled(ray.origin, REAL(-2.0f)), inner(ray.origin, ray.origin)) + wall.w;
    const real outer_root = middle + signed_like(root_of(middle * middle - power), middle);
    return min(as_bits(ratio(power, outer_root)), as_bits(outer_root));
}

/// As distance_to_ball(), for one ray and a sphere of the table.
INLINE uint distance_to_sphere(Row origin, Row direction, Row sphere) {
    const Row to_centre = sphere - origin;
    const float middle = row_inner(to_centre, direction);
    const Row aside = direction * -middle + to_centre;
    const float half_chord = root_of(sphere.w * sphere.w - row_inner(aside, aside));
    return min(as_uint(middle - half_chord), as_uint(middle + half_chord));
}

/// How far from a hit the next ray must start to be clear of its rounding errors.
INLINE real clearance(Vector point, real distance, real radius, mask is_wall) {
    const real reach = fabs(point.x) + fabs(point.y) + fabs(point.z) + distance;
    return 0x1p-20f * (reach + (is_wall ? ratio(reach * reach, radius) : radius));
}
