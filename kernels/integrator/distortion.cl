// The inverses of the distortions in engine/scene/distortion.cpp, by Newton's method. A point lies in the
// plane one unit ahead, with x to the right and y down.

#define NEWTON_STEPS 12

typedef struct {
    real x, y;
    mask is_seen;  // strong distortion folds over, and then no light reaches the picture's corners
} PlanePoint;

/// t (a + t (b + t c)), and its slope.
INLINE real cubic_part(real t, float a, float b, float c) {
    return t * (a + t * (b + t * c));
}

INLINE real cubic_slope(real t, float a, float b, float c) {
    return a + t * (2.0f * b + t * (3.0f * c));
}

INLINE PlanePoint undo_brown(const KernelData* data, real seen_x, real seen_y) {
    const float k1 = data->distortion[0].x, k2 = data->distortion[0].y, p1 = data->distortion[0].z,
                p2 = data->distortion[0].w;
    const float4 k = data->distortion[1], prism = data->distortion[2];
    PlanePoint point = {seen_x, seen_y, INTEGER(0)};
#pragma unroll 1
    for (int step = 0; step < NEWTON_STEPS; ++step) {
        const real x = point.x, y = point.y, t = x * x + y * y;
        const real divisor = fast_div(REAL(1.0f), 1.0f + cubic_part(t, k.y, k.z, k.w));
        const real radial = (1.0f + cubic_part(t, k1, k2, k.x)) * divisor;
        const real radial_slope =
            (cubic_slope(t, k1, k2, k.x) - radial * cubic_slope(t, k.y, k.z, k.w)) * divisor;
        // Gathered so, the tangential terms are a part of the radial one, and of the thin prism's.
        const real scale = radial + 2.0f * (p2 * x + p1 * y);
        const real error_x = x * scale + t * (p2 + prism.x + t * prism.y) - seen_x;
        const real error_y = y * scale + t * (p1 + prism.z + t * prism.w) - seen_y;
        const real x_by_t = x * radial_slope + p2 + prism.x + 2.0f * prism.y * t;
        const real y_by_t = y * radial_slope + p1 + prism.z + 2.0f * prism.w * t;
        const real xx = scale + 2.0f * x * (x_by_t + p2), xy = 2.0f * (y * x_by_t + x * p1);
        const real yy = scale + 2.0f * y * (y_by_t + p1), yx = 2.0f * (x * y_by_t + y * p2);
        const real determinant = xx * yy - xy * yx;
        point.is_seen = fabs(error_x) + fabs(error_y) < 1e-5f && determinant > 0.0f && scale > 0.0f;
        point.x = x - fast_div(error_x * yy - error_y * xy, determinant);
        point.y = y - fast_div(error_y * xx - error_x * yx, determinant);
    }
    return point;
}

/// Taylor's series, which is as exact as a float up to a right angle, and the same on every device.
INLINE real small_sine(real angle) {
    const real square = angle * angle;
    real sum = REAL(1.0f);
    UNROLL
    for (int power = 13; power > 1; power -= 2)
        sum = 1.0f - fast_div(sum * square, REAL(power * (power - 1)));
    return angle * sum;
}

INLINE PlanePoint undo_fisheye(const KernelData* data, real seen_x, real seen_y) {
    const float4 k = data->distortion[0];
    const real radius = fast_sqrt(seen_x * seen_x + seen_y * seen_y + 1e-30f);
    real angle = lesser(radius, REAL(1.5f));
    mask is_seen = INTEGER(0);
#pragma unroll 1
    for (int step = 0; step < NEWTON_STEPS; ++step) {
        const real t = angle * angle;
        const real error = angle * (1.0f + t * (k.x + cubic_part(t, k.y, k.z, k.w))) - radius;
        const real slope = 1.0f + t * (3.0f * k.x + cubic_part(t, 5.0f * k.y, 7.0f * k.z, 9.0f * k.w));
        is_seen = fabs(error) < 1e-5f && slope > 0.0f;
        angle -= fast_div(error, slope);
    }
    const real scale = fast_div(small_sine(angle), small_sine(1.57079633f - angle) * radius);
    // As in OpenCV, only what is in front of the lens is seen.
    const PlanePoint point = {seen_x * scale, seen_y * scale, is_seen && angle > 0.0f && angle < 1.57f};
    return point;
}
