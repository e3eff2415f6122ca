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
    if (data->lens_model == LENS_FISHEYE) {
        point = undo_fisheye(data, x, y);
    } else {
        point = undo_brown(data, x, y);
    }
    *direction =
        choose(point.is_seen, along(along(camera.forward, right, point.x), down, point.y), *direction);
    return point.is_seen;
}

INLINE float film_exposure(const KernelData* data) {
    return HAS_SENSOR ? data->exposure : 1.0f;
}

/// From a uniform number, in pixels from the pixel's edge. Samples are drawn as the filter weighs them, so
/// each belongs to one pixel (Ernst et al. 2006).
INLINE real place_in_pixel(World world, real u) {
    if (!HAS_SENSOR || world.data->filter_row < 0) return u;
    const real scaled_u = u * (float)FILTER_ROWS, whole = floor(scaled_u);
    const real4 ends = gather(world.camera_steps,
                              world.data->filter_row + (as_integer(whole + 0x1p23f) & (FILTER_ROWS - 1)));
    return mul_add(ends.y, scaled_u - whole, ends.x);
}

INLINE Vector from_camera_axes(CameraFrame camera, Vector own) {
    return along(along(scaled(camera.forward, own.z), normalised(camera.across), own.x),
                 normalised(camera.up), own.y);
}

/// A point of an aperture that is not round, whose corners are 1 from its middle.
INLINE Vector point_on_aperture(const KernelData* data, CameraFrame camera, real radius, real turn) {
    const float blades = data->aperture.x;
    real x, y;
    if (blades == 0.0f) {
        sine_and_cosine(turn, &y, &x);
    } else {
        const real place = (turn + 0.5f) * blades, side = floor(place);
        real next_x, next_y;
        wrapped_sine_and_cosine(fast_div(side - 0.5f, REAL(blades)) + data->aperture.y, &y, &x);
        wrapped_sine_and_cosine(fast_div(side + 0.5f, REAL(blades)) + data->aperture.y, &next_y, &next_x);
        x = between_reals(x, next_x, place - side);
        y = between_reals(y, next_y, place - side);
    }
    const Vector right =
        normalised(along(camera.across, camera.forward, -dot3(camera.across, camera.forward) * 0.999999f));
    const Vector ahead = camera.forward;
    const Vector up = triple(right.y * ahead.z - right.z * ahead.y, right.z * ahead.x - right.x * ahead.z,
                             right.x * ahead.y - right.y * ahead.x);
    return along(scaled(right, x * radius * data->aperture.z), up, y * radius);
}

/// Its direction is not yet of unit length. `is_seen` is cleared where the lens lets no light in.
INLINE Ray camera_ray(World world, Pixel pixel, Sampler sampler, bits time, mask* is_seen) {
    const KernelData* data = world.data;
    CameraFrame camera = camera_at(world, time);
    const real u = mul_add(place_in_pixel(world, draw(sampler, DRAW_PIXEL_X)), REAL(pixel.width), pixel.left);
    const real v =
        mul_add(place_in_pixel(world, draw(sampler, DRAW_PIXEL_Y)), REAL(pixel.height), pixel.bottom);
    Ray ray = {camera.eye, along(along(camera.corner, camera.across, u), camera.up, v)};
    if (is_panorama(data)) {
        const Vector own = panorama_direction(data, u, v, is_seen);
        const Vector offset = from_camera_axes(camera, stereo_offset(data, own));
        ray.origin = along(ray.origin, offset, REAL(1.0f));
        // Its lens faces each ray.
        camera.forward = ray.direction =
            normalised(along(from_camera_axes(camera, own), offset, REAL(-data->stereo.y)));
    } else if (HAS_DISTORTION && data->lens_model != LENS_PERFECT) {
        *is_seen = undistort(data, camera, &ray.direction);
    }
    if (HAS_LENS) {
        const Vector parallel_offset =
            scaled(minus(ray.direction, camera.forward), camera.orthographic_height);
        const real radius = data->lens_radius * fast_sqrt(draw(sampler, DRAW_BOUNCE_RADIUS));
        const real turn = draw_turn(sampler, DRAW_BOUNCE_TURN);
        const Vector on_lens = HAS_DISTORTION && data->aperture.z > 0.0f
                                   ? point_on_aperture(data, camera, radius, turn)
                                   : around(camera.forward, REAL(0.0f), radius, turn);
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
    const real cosine =
        is_panorama(world.data) ? REAL(1.0f) : dot3(direction, camera_at(world, time).forward);
    real reach = range > 0.0f ? lesser(fast_div(REAL(range), cosine), REAL(FAR)) : REAL(FAR);
    if (HAS_DISTORTION) reach = is_dark ? REAL(0.0f) : reach;
    return is_first ? reach : REAL(FAR);
}
