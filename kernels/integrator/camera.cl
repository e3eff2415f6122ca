// The first ray of a path.

/// A rectangle of the image, in fractions of its size.
typedef struct {
    real left, bottom;
    float width, height;
} Pixel;

/// Its direction is not yet of unit length.
INLINE Ray camera_ray(const KernelData* data, Pixel pixel, Sampler sampler) {
    const real u = draw(sampler, DRAW_PIXEL_X) * pixel.width + pixel.left;
    const real v = draw(sampler, DRAW_PIXEL_Y) * pixel.height + pixel.bottom;
    Ray ray = {splat(data->eye),
               along(along(splat(data->corner), splat(data->across), u), splat(data->up), v)};
    if (HAS_LENS) {
        const Vector forward = splat(data->forward);
        const Vector parallel_offset = scaled(minus(ray.direction, forward), REAL(data->forward.w));
        const real radius = data->lens.x * fast_sqrt(draw(sampler, DRAW_BOUNCE_RADIUS));
        const Vector on_lens = around(forward, REAL(0.0f), radius, draw_turn(sampler, DRAW_BOUNCE_TURN));
        ray.origin = along(along(ray.origin, parallel_offset, REAL(1.0f)), on_lens, REAL(1.0f));
        ray.direction =
            along(choose(REAL(data->forward.w) > 0.0f, forward, ray.direction), on_lens, REAL(-data->lens.y));
    }
    ray.origin = along(ray.origin, ray.direction, REAL(data->eye.w));
    return ray;
}
