// Directions at an angle from an axis.

typedef struct {
    real cosine;
    real sine_squared;  // kept apart, since a narrow lobe's cosine rounds to 1
} Angle;

/// 1 - cos(angle), from the squared sine of an acute angle, without cancellation.
INLINE real cone_depth(real sine_squared) {
    return fast_div(sine_squared, 1.0f + safe_sqrt(1.0f - sine_squared));
}

/// Uniform in a cone, whose solid angle is 2 pi depth.
INLINE Angle sample_cone(real depth, real u) {
    const real drop = depth * u;
    const Angle angle = {1.0f - drop, drop * (2.0f - drop)};
    return angle;
}

INLINE Vector direction_at(Vector axis, Angle angle, real turn) {
    return around(axis, angle.cosine, safe_sqrt(angle.sine_squared), turn);
}

/// As direction_at(), for one lane.
INLINE float4 one_direction_in_cone(float4 axis, float depth, float u, float turn) {
    const float drop = depth * u, sine = safe_sqrt(drop * (2.0f - drop));
    float x, y;
    sine_and_cosine(turn, &y, &x);
    const float side = (axis.x * x + axis.y * y) * sine;
    // A z of 0 is common, and neither its sign nor its rounding may decide the pole.
    const float pole = flip_sign(1.0f, axis.z + 0.003f);
    const float slide = (1.0f - drop) - fast_div(side, mul_add(pole, axis.z, 1.0f));
    return make_float4(axis.x * slide + x * sine, axis.y * slide + y * sine,
                       axis.z * (1.0f - drop) - pole * side, 0.0f);
}
