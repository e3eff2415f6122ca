// Lamps: points and spots, which may be spheres, suns, rectangles and discs. They are not part of the
// geometry, so each kind also says what a ray meets of it, and with what pdf it would have been sampled
// there.

INLINE bool has_shape(__global const Lamp* lamp, int flag) {
    return HAS_SHAPED_LAMPS && (lamp->shape & flag);
}

/// A spot's cone, or a flat lamp's spread, which fades as though through a grid of louvres.
INLINE float lamp_profile(__global const Lamp* lamp, float4 direction) {
    float cosine = -dot_xyz(lamp->direction, direction);
    if (HAS_SHAPED_LAMPS && lamp->spread_tangent > 0.0f) {
        const float4 aside = direction + lamp->direction * cosine;
        const float tangent = fast_div(safe_sqrt(dot_xyz(aside, aside)), greater(cosine, 1e-9f));
        return greater(lamp->spread_tangent - tangent, 0.0f) * lamp->spread_gain;
    }
    if (has_shape(lamp, LAMP_SMOOTH_EDGE)) {
        const float x = dot_xyz(lamp->across, direction), y = dot_xyz(lamp->up, direction);
        cosine *= fast_rsqrt(x * x + y * y + cosine * cosine + 1e-30f);
    }
    const float strength = saturated(lamp->fade_offset + lamp->fade_slope * cosine);
    return strength * strength * (has_shape(lamp, LAMP_SMOOTH_EDGE) ? 3.0f - 2.0f * strength : 1.0f);
}

/// What leaves the lamp along `-direction`, with the window that glTF gives to a range.
INLINE float4 lamp_intensity(__global const Lamp* lamp, float4 direction, float distance) {
    const float part = distance * lamp->direction.w;
    return lamp->intensity *
           (lamp_profile(lamp, direction) * saturated(1.0f - (part * part) * (part * part)));
}

/// 1 - cos(half the angle) that a sphere fills; 0 for a point, and from inside one that is not hollow.
INLINE float sphere_lamp_depth(__global const Lamp* lamp, float4 to_centre) {
    const float square = lamp->position.w * lamp->position.w;
    const bool is_disc = has_shape(lamp, LAMP_SOFT_FALLOFF);
    const float sine_squared = fast_div(square, dot_xyz(to_centre, to_centre) + (is_disc ? square : 0.0f));
    if (has_shape(lamp, LAMP_HOLLOW) && sine_squared >= 1.0f) return 2.0f;
    const bool outside = HAS_SIZED_LAMPS && sine_squared < 1.0f && sine_squared > 1e-12f;
    return outside ? fast_div(sine_squared, 1.0f + safe_sqrt(1.0f - sine_squared)) : 0.0f;
}

INLINE OneLightSample sphere_lamp_along(__global const Lamp* lamp, float4 to_centre, float4 direction) {
    const float radius = lamp->position.w, middle = dot_xyz(to_centre, direction);
    const float4 aside = to_centre - direction * middle;
    const float depth = sphere_lamp_depth(lamp, to_centre);
    const float half_chord = safe_sqrt(radius * radius - dot_xyz(aside, aside));
    const bool is_inside = HAS_SHAPED_LAMPS && depth == 2.0f;
    const float distance = has_shape(lamp, LAMP_SOFT_FALLOFF)
                               ? fast_div(dot_xyz(to_centre, to_centre), middle + 1e-30f)
                           : is_inside ? middle + half_chord
                                       : middle - half_chord;
    const float4 intensity = is_inside ? lamp->intensity : lamp_intensity(lamp, direction, middle);
    const OneLightSample sample = {direction, intensity * fast_div(1.0f / PI, radius * radius),
                                   distance,  2.0f * PI * depth,
                                   1.0f,      false};
    return sample;
}

INLINE OneLightSample point_lamp_sample(__global const Lamp* lamp, float4 to_centre, float u, float turn) {
    const float inverse_distance = fast_rsqrt(dot_xyz(to_centre, to_centre) + 1e-36f);
    const float4 direction = to_centre * inverse_distance;
    const float depth = sphere_lamp_depth(lamp, to_centre), distance = dot_xyz(to_centre, direction);
    if (depth > 0.0f)
        return sphere_lamp_along(lamp, to_centre, one_direction_in_cone(direction, depth, u, turn));
    const OneLightSample sample = {direction, lamp_intensity(lamp, direction, distance),
                                   distance,  inverse_distance * inverse_distance,
                                   1.0f,      true};
    return sample;
}

INLINE OneLightSample sun_along(__global const Lamp* lamp, float4 direction) {
    const float depth = lamp->position.w;
    const bool is_delta = !HAS_SIZED_LAMPS || depth == 0.0f;
    const float radiance = is_delta ? 1.0f : fast_div(1.0f / PI, depth * (2.0f - depth));
    const OneLightSample sample = {
        direction, lamp->intensity * radiance, FAR, is_delta ? 1.0f : 2.0f * PI * depth, 1.0f, is_delta};
    return sample;
}

INLINE float flat_lamp_area(__global const Lamp* lamp) {
    return (lamp->kind == LAMP_DISC ? PI : 4.0f) * fast_sqrt(dot_xyz(lamp->across, lamp->across)) *
           fast_sqrt(dot_xyz(lamp->up, lamp->up));
}

/// Whether a flat lamp's spread looks smaller from here than the lamp does, so that it is sampled instead.
INLINE bool samples_spread(__global const Lamp* lamp, float4 to_centre) {
    if (!HAS_SHAPED_LAMPS || lamp->spread_tangent == 0.0f) return false;
    const float reach = dot_xyz(to_centre, lamp->direction) * lamp->spread_tangent;
    return PI * reach * reach < flat_lamp_area(lamp);
}

/// For the point at `offset` from the viewpoint. A rectangle is two triangles, each sampled half of the time.
INLINE OneLightSample flat_lamp_at(__global const Lamp* lamp, float4 to_centre, float4 offset) {
    const float area = flat_lamp_area(lamp), distance = fast_sqrt(dot_xyz(offset, offset));
    const float4 direction = unit_or(offset, lamp->direction), across = lamp->across, up = lamp->up;
    OneLightSample sample = {direction,
                             lamp_intensity(lamp, direction, distance) * fast_div(1.0f, area),
                             distance,
                             area_inverse_pdf(lamp->direction * area, direction, distance),
                             -dot_xyz(lamp->direction, direction),
                             false};
    if (samples_spread(lamp, to_centre)) {
        sample.inverse_pdf = 2.0f * PI * lamp->spread_depth;
    } else if (lamp->kind == LAMP_RECTANGLE) {
        const float4 inside = offset - to_centre;
        const float diagonal = fast_div(dot_xyz(inside, across), dot_xyz(across, across)) +
                               fast_div(dot_xyz(inside, up), dot_xyz(up, up));
        const float side = diagonal < 0.0f ? 1.0f : -1.0f;
        sample.inverse_pdf =
            2.0f * polygon_inverse_pdf(to_centre - (across + up) * side, across * (2.0f * side),
                                       up * (2.0f * side), direction, distance);
    }
    if (!(sample.cosine > 0.0f)) sample.inverse_pdf = 0.0f;
    return sample;
}

INLINE OneLightSample flat_lamp_along(__global const Lamp* lamp, float4 to_centre, float4 direction) {
    const OneLightSample missed = {direction};
    const float distance = fast_div(dot_xyz(to_centre, lamp->direction), dot_xyz(direction, lamp->direction));
    const float4 offset = direction * distance, inside = offset - to_centre;
    const float x = fast_div(dot_xyz(inside, lamp->across), dot_xyz(lamp->across, lamp->across));
    const float y = fast_div(dot_xyz(inside, lamp->up), dot_xyz(lamp->up, lamp->up));
    const bool meets = lamp->kind == LAMP_DISC ? x * x + y * y < 1.0f : fabs(x) < 1.0f && fabs(y) < 1.0f;
    return distance > 0.0f && meets ? flat_lamp_at(lamp, to_centre, offset) : missed;
}

INLINE OneLightSample flat_lamp_sample(__global const Lamp* lamp, float4 to_centre, float u, float v) {
    if (samples_spread(lamp, to_centre))
        return flat_lamp_along(lamp, to_centre,
                               one_direction_in_cone(-lamp->direction, lamp->spread_depth, u, v - 0.5f));
    float x, y;
    if (lamp->kind == LAMP_DISC) {
        sine_and_cosine(v - 0.5f, &y, &x);
        x *= fast_sqrt(u);
        y *= fast_sqrt(u);
    } else {
        const float side = u < 0.5f ? 1.0f : -1.0f;
        u = 1.0f - fabs(2.0f * u - 1.0f);
        sample_polygon(to_centre - (lamp->across + lamp->up) * side, lamp->across * (2.0f * side),
                       lamp->up * (2.0f * side), &u, &v);
        x = (2.0f * u - 1.0f) * side;
        y = (2.0f * v - 1.0f) * side;
    }
    return flat_lamp_at(lamp, to_centre, lamp->across * x + lamp->up * y + to_centre);
}

INLINE OneLightSample lamp_sample(__global const Lamp* lamp, float4 viewpoint, float u, float v) {
    const float4 to_centre = lamp->position - viewpoint, back = -lamp->direction;
    if (lamp->kind == LAMP_SUN)
        return sun_along(lamp,
                         HAS_SIZED_LAMPS ? one_direction_in_cone(back, lamp->position.w, u, v - 0.5f) : back);
    if (HAS_SIZED_LAMPS && lamp->kind != LAMP_POINT) return flat_lamp_sample(lamp, to_centre, u, v);
    return point_lamp_sample(lamp, to_centre, u, v - 0.5f);
}

/// The sample of a lamp with a size that lies along this ray. Its inverse_pdf is 0 if the ray misses.
INLINE OneLightSample lamp_along(__global const Lamp* lamp, float4 origin, float4 direction) {
    const OneLightSample missed = {direction};
    const float4 to_centre = lamp->position - origin;
    if (lamp->kind == LAMP_SUN) {
        const float4 chord = direction + lamp->direction;
        return dot_xyz(chord, chord) < 2.0f * lamp->position.w ? sun_along(lamp, direction) : missed;
    }
    if (lamp->kind != LAMP_POINT) return flat_lamp_along(lamp, to_centre, direction);
    const float middle = dot_xyz(to_centre, direction), square = lamp->position.w * lamp->position.w;
    const float4 aside = to_centre - direction * middle;
    const float off = dot_xyz(aside, aside), range = dot_xyz(to_centre, to_centre);
    const bool within =
        has_shape(lamp, LAMP_SOFT_FALLOFF) ? off * range < square * middle * middle : off < square;
    const bool meets = (middle > 0.0f && within) || (has_shape(lamp, LAMP_HOLLOW) && range <= square);
    return meets ? sphere_lamp_along(lamp, to_centre, direction) : missed;
}

/// Whether the light that was sampled at this distance is a lamp, and not a sun.
INLINE mask is_near_lamp(integer id, real distance) {
    return HAS_LAMPS ? id >= FIRST_LAMP && distance < FAR : INTEGER(0);
}
