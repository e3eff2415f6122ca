// The cameras that see all around: engine/scene/panorama.hpp says what their numbers mean. KernelData has
// them, with angles in turns:
//
//     distortion[0]   the middle of the picture, and its span
//     distortion[1]   a polynomial's terms, from the linear one
//     distortion[2]   its constant term, the largest angle or equisolid radius, and if pixels stay square
//     stereo          the eye's offset to the right, one over the distance at which the eyes converge,
//                     and the altitudes between which the offset fades

INLINE bool is_panorama(const KernelData* data) {
    return HAS_DISTORTION && data->lens_model >= LENS_EQUIRECTANGULAR;
}

INLINE void wrapped_sine_and_cosine(real turns, real* sine, real* cosine) {
    sine_and_cosine(turns - floor(turns + 0.5f), sine, cosine);
}

/// To the right, upwards and ahead. `is_seen` is cleared outside a fisheye's circle.
INLINE Vector panorama_direction(const KernelData* data, real u, real v, mask* is_seen) {
    const float4 frame = data->distortion[0], terms = data->distortion[1], rest = data->distortion[2];
    const real x = frame.x + (u - 0.5f) * (rest.z > 0.0f ? frame.z * data->aspect : frame.z),
               y = frame.y + (v - 0.5f) * frame.w;
    real sine, cosine;
    if (data->lens_model <= LENS_CYLINDER) {
        real rise, level;
        wrapped_sine_and_cosine(x, &sine, &cosine);
        wrapped_sine_and_cosine(y, &rise, &level);
        if (data->lens_model == LENS_CYLINDER) return normalised(triple(sine, y, cosine));
        return normalised(
            triple(sine * level, data->lens_model == LENS_CUBE_FACE ? rise * cosine : rise, cosine * level));
    }
    const real inverse_radius = fast_rsqrt(x * x + y * y + 1e-30f), radius = (x * x + y * y) * inverse_radius;
    if (data->lens_model == LENS_EQUISOLID) {
        *is_seen = radius <= rest.y;
        sine = 2.0f * radius * safe_sqrt(1.0f - radius * radius);
        cosine = 1.0f - 2.0f * radius * radius;
    } else {
        const real angle = rest.x + radius * (terms.x + cubic_part(radius, terms.y, terms.z, terms.w));
        *is_seen = fabs(angle) <= rest.y;
        wrapped_sine_and_cosine(angle, &sine, &cosine);
    }
    return normalised(triple(x * inverse_radius * sine, y * inverse_radius * sine, cosine));
}

/// Where an eye is when the head has turned towards `direction` (Peleg et al. 2001), in the same axes.
INLINE Vector stereo_offset(const KernelData* data, Vector direction) {
    const real level_squared = direction.x * direction.x + direction.z * direction.z;
    const real altitude = atan2_turns(fabs(direction.y), safe_sqrt(level_squared));
    const real faded =
        clamped_unit(fast_div(altitude - data->stereo.z, REAL(data->stereo.w - data->stereo.z + 1e-9f)));
    real sine, cosine;
    sine_and_cosine(0.25f * faded, &sine, &cosine);
    return scaled(triple(direction.z, REAL(0.0f), -direction.x),
                  data->stereo.x * cosine * fast_rsqrt(level_squared + 1e-30f));
}
