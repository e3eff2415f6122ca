// The first ray of a path.

/// A rectangle of the image, in fractions of its size.
typedef struct {
    real left, bottom;
    float width, height;
} Pixel;

/// As in KernelData, for each lane.
typedef struct {
    Vector eye, corner, across, up, forward;
    real orthographic_height;
} CameraFrame;

INLINE CameraFrame camera_at(World world, bits time) {
    const KernelData* data = world.data;
    CameraFrame frame = {splat(data->eye), splat(data->corner),  splat(data->across),
                         splat(data->up),  splat(data->forward), REAL(data->forward.w)};
    if (!HAS_MOTION || data->camera_step_count == 0) return frame;
    const integer first = as_integer(time * data->camera_step_count >> TIME_BITS) * CAMERA_ROWS;
    const real4 forward = gather(world.camera_steps, first + 4);
    // The table is for a square image.
    const Vector across = xyz(gather(world.camera_steps, first + 2));
    frame.eye = xyz(gather(world.camera_steps, first));
    frame.corner =
        along(xyz(gather(world.camera_steps, first + 1)), across, REAL(0.5f - 0.5f * data->aspect));
    frame.across = scaled(across, REAL(data->aspect));
    frame.up = xyz(gather(world.camera_steps, first + 3));
    frame.forward = xyz(forward);
    frame.orthographic_height = forward.w;
    return frame;
}

/// Turns the direction in which a perfect lens would look into that of the real one. False where it has none.
INLINE mask undistort(const KernelData* data, CameraFrame camera, Vector* direction) {
    const Vector right = normalised(camera.across), down = negated(normalised(camera.up));
    const real x = dot3(*direction, right), y = dot3(*direction, down);
    PlanePoint point;
    if (data->is_fisheye) {
        point = undo_fisheye(data, x, y);
    } else {
        point = undo_brown(data, x, y);
    }
    *direction =
        choose(point.is_seen, along(along(camera.forward, right, point.x), down, point.y), *direction);
    return point.is_seen;
}

/// Its direction is not yet of unit length. `is_seen` is cleared where the lens lets no light in.
INLINE Ray camera_ray(World world, Pixel pixel, Sampler sampler, bits time, mask* is_seen) {
    const KernelData* data = world.data;
    const CameraFrame camera = camera_at(world, time);
    const real u = draw(sampler, DRAW_PIXEL_X) * pixel.width + pixel.left;
    const real v = draw(sampler, DRAW_PIXEL_Y) * pixel.height + pixel.bottom;
    Ray ray = {camera.eye, along(along(camera.corner, camera.across, u), camera.up, v)};
    if (HAS_DISTORTION) *is_seen = undistort(data, camera, &ray.direction);
    if (HAS_LENS) {
        const Vector parallel_offset =
            scaled(minus(ray.direction, camera.forward), camera.orthographic_height);
        const real radius = data->lens_radius * fast_sqrt(draw(sampler, DRAW_BOUNCE_RADIUS));
        const Vector on_lens =
            around(camera.forward, REAL(0.0f), radius, draw_turn(sampler, DRAW_BOUNCE_TURN));
        ray.origin = along(along(ray.origin, parallel_offset, REAL(1.0f)), on_lens, REAL(1.0f));
        ray.direction = along(choose(camera.orthographic_height > 0.0f, camera.forward, ray.direction),
                              on_lens, REAL(-data->inverse_focus_distance));
    }
    ray.origin = along(ray.origin, ray.direction, REAL(data->eye.w));
    return ray;
}

/// How far a ray may go: the camera's end at its far plane, and at once if the lens lets no light in there.
INLINE real camera_reach(World world, Vector direction, bits time, mask is_first, mask is_dark) {
    const float range = HAS_TRIANGLES || HAS_LENS ? world.data->depth_range : 0.0f;
    if ((!HAS_DISTORTION && range == 0.0f) || !ANY(is_first)) return REAL(FAR);
    const real cosine = dot3(direction, camera_at(world, time).forward);
    real reach = range > 0.0f ? lesser(fast_div(REAL(range), cosine), REAL(FAR)) : REAL(FAR);
    if (HAS_DISTORTION) reach = is_dark ? REAL(0.0f) : reach;
    return is_first ? reach : REAL(FAR);
}
