// Where one ray meets a triangle, and what its vertices say of that point.
// A vertex is (normal, red and green), then with HAS_TEXTURES (both sets of u and v) and (tangent, blue and
// alpha). Colours have 16 bits, and a tangent whose bitangent is reversed has length 2.

#define VERTEX_ROWS (HAS_TEXTURES ? 3 : 1)

typedef struct {
    uint distance;  // as bits, like a sphere's
    float u, v;
    int exits;  // a sphere; with a bool's padding, NVIDIA's compiler would keep the struct in memory
} LeafHit;

/// Watertight: a corner is projected along the ray to the same point for every triangle that shares it, and
/// two neighbours then compare the same two products. `direction` may have any length.
INLINE LeafHit intersect_triangle(float4 origin, float4 direction, float4 a, float4 b, float4 c) {
    const float4 across = fabs(direction.x) > fabs(direction.z)
                              ? make_float4(-direction.y, direction.x, 0.0f, 0.0f)
                              : make_float4(0.0f, -direction.z, direction.y, 0.0f);
    const float4 up = cross_xyz(direction, across);
    const float4 to_b = b - a, to_c = c - a;
    a = a - origin;
    b = b - origin;
    c = c - origin;
    const float ax = dot_xyz(a, across), bx = dot_xyz(b, across), cx = dot_xyz(c, across);
    const float ay = dot_xyz(a, up), by = dot_xyz(b, up), cy = dot_xyz(c, up);
    const float a_plus = bx * cy, a_minus = cx * by, b_plus = cx * ay, b_minus = ax * cy;
    const float c_plus = ax * by, c_minus = bx * ay;
    LeafHit hit = {0xffffffffu, 0.0f, 0.0f};
    if ((a_plus < a_minus || b_plus < b_minus || c_plus < c_minus) &&
        (a_plus > a_minus || b_plus > b_minus || c_plus > c_minus)) {
        return hit;
    }
    const float b_weight = b_plus - b_minus, c_weight = c_plus - c_minus;
    const float scale = fast_div(1.0f, (a_plus - a_minus) + b_weight + c_weight);
    hit.u = b_weight * scale;
    hit.v = c_weight * scale;
    // On a sliver both the point and the normal are inexact, but the plane that they make is not. The small
    // term stands in for a normal that has rounded to nothing.
    const float4 point = mul_add(to_b, FLOAT4(hit.u), mul_add(to_c, FLOAT4(hit.v), a));
    const float4 normal = cross_xyz(to_b, to_c) * scale + direction * 1e-25f;
    hit.distance = as_uint(fast_div(dot_xyz(point, normal), dot_xyz(direction, normal)));
    return hit;
}

INLINE float4 vertex_row(World world, __global const Triangle* triangle, int corner, int row) {
    return *RECORD(world, vertices, triangle->vertices[corner] * VERTEX_ROWS + row);
}

INLINE float4 between(float4 a, float4 b, float4 c, float u, float v) {
    return mul_add(c, FLOAT4(v), mul_add(b, FLOAT4(u), a * (1.0f - u - v)));
}

INLINE float4 interpolated(World world, __global const Triangle* triangle, int row, float u, float v) {
    return between(vertex_row(world, triangle, 0, row), vertex_row(world, triangle, 1, row),
                   vertex_row(world, triangle, 2, row), u, v);
}

INLINE float4 corner_colour(World world, __global const Triangle* triangle, int corner) {
    const uint low = as_uint(vertex_row(world, triangle, corner, 0).w),
               high = as_uint(vertex_row(world, triangle, corner, 2).w);
    return make_float4((float)(low & 65535u), (float)(low >> 16), (float)(high & 65535u),
                       (float)(high >> 16));
}
