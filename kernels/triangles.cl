// Where one ray meets a triangle, and what its vertices say of that point.
// A vertex is (normal, red and green), then with HAS_TEXTURES (both sets of u and v) and (tangent, blue and
// alpha). Colours have 16 bits, and a tangent whose bitangent is reversed has length 2.

#define VERTEX_ROWS (HAS_TEXTURES ? 3 : 1)

typedef struct {
    uint distance;  // as bits, like a sphere's
    float u, v;
} Crossing;

/// Watertight: a corner is projected along the ray to the same point for every triangle that shares it, and
/// two neighbours then compare the same two products. `direction` may have any length.
INLINE Crossing cross_triangle(Row origin, Row direction, Row a, Row b, Row c) {
    const Row across = fabs(direction.x) > fabs(direction.z)
                           ? make_row(-direction.y, direction.x, 0.0f, 0.0f)
                           : make_row(0.0f, -direction.z, direction.y, 0.0f);
    const Row up = row_cross(direction, across);
    const Row to_b = b - a, to_c = c - a;
    a = a - origin;
    b = b - origin;
    c = c - origin;
    const float ax = row_inner(a, across), bx = row_inner(b, across), cx = row_inner(c, across);
    const float ay = row_inner(a, up), by = row_inner(b, up), cy = row_inner(c, up);
    const float a_plus = bx * cy, a_minus = cx * by, b_plus = cx * ay, b_minus = ax * cy;
    const float c_plus = ax * by, c_minus = bx * ay;
    Crossing crossing = {0xffffffffu, 0.0f, 0.0f};
    if ((a_plus < a_minus || b_plus < b_minus || c_plus < c_minus) &&
        (a_plus > a_minus || b_plus > b_minus || c_plus > c_minus)) {
        return crossing;
    }
    const float b_weight = b_plus - b_minus, c_weight = c_plus - c_minus;
    const float scale = ratio(1.0f, (a_plus - a_minus) + b_weight + c_weight);
    crossing.u = b_weight * scale;
    crossing.v = c_weight * scale;
    // On a sliver both the point and the normal are inexact, but the plane that they make is not. The small
    // term stands in for a normal that has rounded to nothing.
    const Row point = to_b * crossing.u + (to_c * crossing.v + a);
    const Row normal = row_cross(to_b, to_c) * scale + direction * 1e-25f;
    crossing.distance = as_uint(ratio(row_inner(point, normal), row_inner(direction, normal)));
    return crossing;
}

INLINE Row vertex_row(World world, __global const Triangle* triangle, int corner, int row) {
    return world.vertices[triangle->vertices[corner] * VERTEX_ROWS + row];
}

INLINE Row between(Row a, Row b, Row c, float u, float v) {
    return a * (1.0f - u - v) + b * u + c * v;
}

INLINE Row interpolated(World world, __global const Triangle* triangle, int row, float u, float v) {
    return between(vertex_row(world, triangle, 0, row), vertex_row(world, triangle, 1, row),
                   vertex_row(world, triangle, 2, row), u, v);
}

INLINE Row coordinates_at(World world, __global const Triangle* triangle, float u, float v) {
    return HAS_TEXTURES ? interpolated(world, triangle, 1, u, v) : ROW(0.0f);
}

INLINE Row corner_colour(World world, __global const Triangle* triangle, int corner) {
    const uint low = as_uint(vertex_row(world, triangle, corner, 0).w),
               high = as_uint(vertex_row(world, triangle, corner, 2).w);
    return make_row((float)(low & 65535u), (float)(low >> 16), (float)(high & 65535u), (float)(high >> 16));
}

INLINE Row vertex_colour_at(World world, __global const Triangle* triangle, float u, float v) {
    if (!HAS_TEXTURES) return ROW(1.0f);
    return between(corner_colour(world, triangle, 0), corner_colour(world, triangle, 1),
                   corner_colour(world, triangle, 2), u, v) *
           (1.0f / 65535.0f);
}

/// The chance that a ray stops at this point.
INLINE float coverage_at(World world, __global const Triangle* triangle, float u, float v) {
    __global const Finish* finish = world.finishes + triangle->finish;
    const uint mode = finish->modes >> MAPS;
    if (!HAS_CUTOUTS || mode == ALPHA_OPAQUE) return 1.0f;
    const float opacity = finish->colour.w * vertex_colour_at(world, triangle, u, v).w *
                          look_up(world, finish, MAP_OPACITY, coordinates_at(world, triangle, u, v)).w;
    return mode == ALPHA_BLEND ? opacity : opacity >= finish->alpha_cutoff ? 1.0f : 0.0f;
}

INLINE Row emission_at(World world, __global const Triangle* triangle, float u, float v) {
    __global const Finish* finish = world.finishes + triangle->finish;
    return finish->emission * look_up(world, finish, MAP_EMISSION, coordinates_at(world, triangle, u, v));
}
