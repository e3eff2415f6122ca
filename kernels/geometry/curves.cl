// Where one ray meets a segment of a curve, or a point. A curve is a round tube about a cubic. It is tested
// as a few straight pieces in the ray's own space (Nakamaru and Ohno 2002), and a ray that starts in or on it
// does not meet it. A hit's u runs along the segment, and its v from -1 to 1 across it as the ray sees it.

#define MOST_CURVE_PIECES 8
#define SELF_RADII 1.05f  // a ray that starts this near the axis is leaving the curve

/// What a segment's cubic adds to the line between its ends.
typedef struct {
    float4 start, end;  // its derivatives there, less the line's
} Bend;

INLINE Bend bend_of(World world, int id, Corners segment, Moment moment) {
    __global const Triangle* record = RECORD(world, triangles, id - FIRST_TRIANGLE);
    const float4 line = segment.b - segment.a;
    const Bend bend = {vertex_direction(world, record, 0, moment) - line,
                       vertex_direction(world, record, 1, moment) - line};
    return bend;
}

INLINE float4 curve_derivative(Corners segment, Bend bend, float u) {
    return (segment.b - segment.a) + bend.start * ((1.0f - u) * (1.0f - 3.0f * u)) +
           bend.end * (u * (3.0f * u - 2.0f));
}

/// Its z runs along the ray.
typedef struct {
    float4 x, y, z;
    float inverse_length;
} RaySpace;

INLINE RaySpace ray_space(float4 direction) {
    const float inverse_length = fast_rsqrt(dot_xyz(direction, direction));
    const float4 z = direction * inverse_length;
    // Duff et al. 2017.
    const float side = z.z < 0.0f ? -1.0f : 1.0f, scale = fast_div(-1.0f, side + z.z),
                both = z.x * z.y * scale;
    const RaySpace space = {make_float4(1.0f + side * z.x * z.x * scale, side * both, -side * z.x, 0.0f),
                            make_float4(both, side + z.y * z.y * scale, -z.y, 0.0f), z, inverse_length};
    return space;
}

INLINE float4 into_ray_space(RaySpace space, float4 vector, float last) {
    return make_float4(dot_xyz(vector, space.x), dot_xyz(vector, space.y), dot_xyz(vector, space.z), last);
}

/// How far along a piece the ray passes nearest to it.
INLINE float nearest_along(float4 from, float4 step) {
    return saturated(
        fast_div(-(from.x * step.x + from.y * step.y), step.x * step.x + step.y * step.y + 1e-36f));
}

/// The ends are in the ray's space, with their radii in w. `rounding` is the error of a ray's origin.
INLINE LeafHit intersect_piece(float4 from, float4 to, float rounding) {
    LeafHit hit = {0xffffffffu};
    const float4 step = to - from;
    hit.u = nearest_along(from, step);
    const float4 nearest = from + step * hit.u;
    const float miss_squared = nearest.x * nearest.x + nearest.y * nearest.y, radius = nearest.w;
    if (!(miss_squared < radius * radius)) return hit;
    const float4 swept = cross_xyz(from, step);
    const float length_squared = dot_xyz(step, step), width_squared = step.x * step.x + step.y * step.y;
    const float radius_beside = from.w - step.w * fast_div(dot_xyz(from, step), length_squared + 1e-36f);
    const float own =
        SELF_RADII * lesser(greater(radius_beside, radius), 2.0f * greater(from.w, to.w)) + rounding;
    // One that comes from far off, straight at a strand's end, does meet it.
    const bool is_end_on = width_squared * 1e4f <= length_squared && nearest.z > 8.0f * own;
    if (dot_xyz(swept, swept) <= own * own * length_squared && !is_end_on) return hit;
    // A slanting tube is longer along the ray, but not without end.
    const float slant = lesser(fast_div(length_squared, width_squared + 1e-36f), 4.0f);
    hit.distance = as_uint(nearest.z - safe_sqrt((radius * radius - miss_squared) * slant));
    hit.v = fast_div(flip_sign(safe_sqrt(miss_squared), swept.z), radius);
    return hit;
}

INLINE LeafHit intersect_curve(World world, float4 origin, float4 direction, int id, Corners segment,
                               Moment moment) {
    const float thickest = greater(segment.c.x, segment.c.y), stray = segment.c.z, bound = thickest + stray;
    LeafHit best = {0xffffffffu};
    // Most rays pass far from the whole line, which one triple product tells.
    const float4 across = cross_xyz(segment.b - segment.a, direction);
    const float miss = dot_xyz(segment.a - origin, across);
    if (miss * miss > bound * bound * dot_xyz(across, across)) return best;

    const RaySpace space = ray_space(direction);
    const float4 start = into_ray_space(space, segment.a - origin, segment.c.x);
    const float4 line = into_ray_space(space, segment.b - segment.a, segment.c.y - segment.c.x);
    // Pieces stray by under a quarter of the radius.
    const int pieces =
        1 + (int)lesser(safe_sqrt(fast_div(4.0f * stray, thickest + 1e-30f)), MOST_CURVE_PIECES - 1.0f);
    Bend bend = {FLOAT4(0.0f), FLOAT4(0.0f)};
    if (pieces > 1) {
        bend = bend_of(world, id, segment, moment);
        bend.start = into_ray_space(space, bend.start, 0.0f);
        bend.end = into_ray_space(space, bend.end, 0.0f);
    }
    const float part = fast_div(1.0f, (float)pieces);
    const float rounding = 0x1p-18f * (fabs(origin.x) + fabs(origin.y) + fabs(origin.z));
    float4 from = start;
#pragma unroll 1
    for (int piece = 0; piece < pieces; ++piece) {
        const float u = (float)(piece + 1) * part;
        const float4 to = start + line * u + (bend.start * (1.0f - u) - bend.end * u) * (u * (1.0f - u));
        const LeafHit hit = intersect_piece(from, to, rounding);
        from = to;
        if (hit.distance >= best.distance) continue;
        best = hit;
        best.u = ((float)piece + hit.u) * part;
    }
    if (best.distance < as_uint(FAR)) best.distance = as_uint(as_float(best.distance) * space.inverse_length);
    return best;
}

/// `direction` may have any length. The hit's u and v are as on any sphere.
INLINE LeafHit intersect_point(float4 origin, float4 direction, Corners point) {
    const float inverse_length = fast_rsqrt(dot_xyz(direction, direction));
    const float4 unit = direction * inverse_length;
    const Chord chord =
        chord_of_sphere(origin, unit, make_float4(point.a.x, point.a.y, point.a.z, point.c.x));
    LeafHit hit = {min(chord.entry, chord.exit), 0.0f, 0.0f, chord.exit < chord.entry};
    if (hit.distance >= as_uint(FAR)) return hit;
    const float4 place = sphere_coordinates(mul_add(unit, FLOAT4(as_float(hit.distance)), origin - point.a));
    hit.distance = as_uint(as_float(hit.distance) * inverse_length);
    hit.u = place.x;
    hit.v = place.y;
    return hit;
}

/// Any primitive of an instance, by the ray in that instance's space.
INLINE LeafHit intersect_primitive(World world, float4 origin, float4 direction, int id, int instance) {
    const Moment moment = moment_of(world.instances, instance);
    const Corners corners = corners_at(PIECES(world, triangles), id, moment);
    const int shape = shape_of(world, instance);
    if (shape == SHAPE_CURVES) return intersect_curve(world, origin, direction, id, corners, moment);
    if (shape == SHAPE_POINTS) return intersect_point(origin, direction, corners);
    return intersect_triangle(origin, direction, corners.a, corners.b, corners.c);
}
