// Directions to a triangle. One that looks large is sampled evenly by solid angle, and a small one by area,
// which is then nearly the same and keeps its precision.

#define LARGE_SOLID_ANGLE 0.02f

typedef struct {
    float4 a, b, c;  // unit vectors to the corners
    float volume, sides, base;
    float solid_angle;
} SphericalTriangle;

/// The corners are relative to the viewpoint. The formula is Van Oosterom and Strackee's (1983).
INLINE SphericalTriangle spherical_triangle(float4 a, float4 b, float4 c) {
    SphericalTriangle seen = {unit_or(a, FLOAT4(0.0f)), unit_or(b, FLOAT4(0.0f)), unit_or(c, FLOAT4(0.0f))};
    seen.volume = fabs(dot_xyz(seen.a, cross_xyz(seen.b - seen.a, seen.c - seen.a)));
    // From their sum, since the corners of a near and wide triangle are almost opposite.
    const float4 middle = seen.a + seen.b;
    seen.sides = dot_xyz(middle, seen.c);
    seen.base = 0.5f * dot_xyz(middle, middle);
    seen.solid_angle = 4.0f * PI * atan2_turns(seen.volume, seen.base + seen.sides);
    return seen;
}

/// Arvo's method (1995), as Peters simplified it (2021, "BRDF Importance Sampling for Polygonal Lights").
INLINE float4 sample_spherical_triangle(SphericalTriangle seen, float first, float second) {
    float sine, cosine;
    sine_and_cosine(first * seen.solid_angle * (0.25f / PI), &sine, &cosine);
    const float4 mirror = seen.a * (seen.volume * cosine - seen.sides * sine) + seen.c * (seen.base * sine);
    const float4 corner = mirror * fast_div(2.0f * dot_xyz(seen.a, mirror), dot_xyz(mirror, mirror)) - seen.a;
    // From their sum again, since these two may be almost opposite as well.
    const float4 middle = corner + seen.b;
    const float rest = 0.5f * dot_xyz(middle, middle), drop = (2.0f - rest) * second;
    const float reach = safe_sqrt(fast_div(second * (2.0f - drop), rest));
    return unit_or(seen.b * (1.0f - drop) + (middle - seen.b * rest) * reach, seen.b);
}

/// Whether a triangle may look large, from its area vector and its distance. Most are dismissed by this.
INLINE bool may_look_large(float4 a, float4 to_b, float4 to_c) {
    return dot_xyz(to_b, to_b) + dot_xyz(to_c, to_c) > LARGE_SOLID_ANGLE * dot_xyz(a, a);
}

/// The inverse pdf of a point chosen evenly on an area, given as a vector along its normal.
INLINE float area_inverse_pdf(float4 area, float4 direction, float distance) {
    return fast_div(fabs(dot_xyz(area, direction)), distance * distance);
}

/// Its first corner is relative to the viewpoint.
INLINE float polygon_inverse_pdf(float4 a, float4 to_b, float4 to_c, float4 direction, float distance) {
    if (may_look_large(a, to_b, to_c)) {
        const float solid_angle = spherical_triangle(a, a + to_b, a + to_c).solid_angle;
        if (solid_angle > LARGE_SOLID_ANGLE) return solid_angle;
    }
    return 0.5f * area_inverse_pdf(cross_xyz(to_b, to_c), direction, distance);
}

/// For the point with these weights of the second and third corners, as if it were chosen evenly by area.
INLINE OneLightSample sample_towards(float4 a, float4 to_b, float4 to_c, float u, float v) {
    const float4 area = cross_xyz(to_b, to_c), offset = to_b * u + (to_c * v + a);
    OneLightSample sample = {offset * fast_rsqrt(dot_xyz(offset, offset) + 1e-36f)};
    sample.distance = dot_xyz(offset, sample.direction);
    // Squaring a tiny triangle's area would underflow.
    sample.cosine = -dot_xyz(unit_or(area * fast_div(1.0f, reach_of(area)), area), sample.direction);
    sample.inverse_pdf = 0.5f * area_inverse_pdf(area, sample.direction, sample.distance);
    return sample;
}

/// Fills in all but the radiance. `*u` and `*v` become the weights of the second and third corners.
INLINE OneLightSample sample_polygon(float4 a, float4 to_b, float4 to_c, float* u, float* v) {
    const float4 area = cross_xyz(to_b, to_c);
    float solid_angle = 0.0f;
    const float first = *u, second = *v, spread = fast_sqrt(first);
    *u = spread * second;
    *v = spread - *u;
    if (may_look_large(a, to_b, to_c)) {
        const SphericalTriangle seen = spherical_triangle(a, a + to_b, a + to_c);
        if (seen.solid_angle > LARGE_SOLID_ANGLE) {
            const float4 direction = sample_spherical_triangle(seen, first, second);
            const float4 swept = cross_xyz(a, direction);
            const float scale = fast_div(1.0f, dot_xyz(area, direction));
            *u = saturated(dot_xyz(swept, to_c) * scale);
            *v = lesser(saturated(-dot_xyz(swept, to_b) * scale), 1.0f - *u);
            solid_angle = seen.solid_angle;
        }
    }
    OneLightSample sample = sample_towards(a, to_b, to_c, *u, *v);
    if (solid_angle > 0.0f) sample.inverse_pdf = solid_angle;
    return sample;
}
