// The first ray of a path.

/// A rectangle of the image, in fractions of its size.
typedef struct {
    real left, bottom;
    float width, height;
} Pixel;

/// Its direction is not yet of unit length.
INLINE Ray camera_ray(const View* view, Pixel pixel, Sampler sampler) {
    const real u = draw(sampler, DRAW_PIXEL_X) * pixel.width + pixel.left;
    const real v = draw(sampler, DRAW_PIXEL_Y) * pixel.height + pixel.bottom;
    Ray ray = {splat(view->eye),
               along(along(splat(view->corner), splat(view->across), u), splat(view->up), v)};
    if (HAS_LENS) {
        const Vector forward = splat(view->forward);
        const Vector parallel_offset = scaled(minus(ray.direction, forward), REAL(view->forward.w));
        const real radius = view->lens.x * root_of(draw(sampler, DRAW_BOUNCE_RADIUS));
        const Vector on_lens = around(forward, REAL(0.0f), radius, draw_turn(sampler, DRAW_BOUNCE_TURN));
        ray.origin = along(along(ray.origin, parallel_offset, REAL(1.0f)), on_lens, REAL(1.0f));
        ray.direction =
            along(choose(REAL(view->forward.w) > 0.0f, forward, ray.direction), on_lens, REAL(-view->lens.y));
    }
    ray.origin = along(ray.origin, ray.direction, REAL(view->eye.w));
    return ray;
}
