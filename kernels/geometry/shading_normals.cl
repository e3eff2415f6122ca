// The normals that a shape is shaded with, for one lane: smooth, then tilted by a normal map and a height
// map.

INLINE float4 to_world(World world, int instance, float4 a, float w) {
    return HAS_INSTANCES && instance >= 0 ? transformed(world.instances[instance].to_world, a, w) : a;
}

INLINE float4 normal_to_world(World world, int instance, float4 normal) {
    if (!HAS_INSTANCES || instance < 0) return normal;
    __global const float4* inverse = world.instances[instance].to_mesh;
    return inverse[0] * normal.x + inverse[1] * normal.y + inverse[2] * normal.z;
}

INLINE float reach_of(float4 point) {
    return fabs(point.x) + fabs(point.y) + fabs(point.z);
}

INLINE float4 corner_normal(World world, ShapePoint at, int corner) {
    return vertex_direction(world, at.triangle, corner, moment_of(world.instances, at.instance));
}

/// `face` is the true normal, outward.
INLINE float4 smooth_normal(World world, ShapePoint at, float4 face) {
    if (is_round(at)) return face;
    const float4 own = between(corner_normal(world, at, 0), corner_normal(world, at, 1),
                               corner_normal(world, at, 2), at.u, at.v);
    return unit_or(normal_to_world(world, at.instance, own), face);
}

/// Towards the right and the top of the material's maps.
typedef struct {
    float4 across, above;
} TangentFrame;

/// A corner that has no tangent uses the triangle's own, from the map's coordinates.
INLINE TangentFrame tangent_frame(World world, ShapePoint at, float4 normal) {
    // On a sphere, and with no coordinates at all, tangents circle the vertical, as on a turned part.
    const float4 level =
        unit_or(make_float4(normal.z, 0.0f, -normal.x, 0.0f), make_float4(1.0f, 0.0f, 0.0f, 0.0f));
    TangentFrame frame = {level, cross_xyz(normal, level)};
    if (is_round(at)) return frame;
    __global const Triangle* triangle = at.triangle;
    float4 a = vertex_row(world, triangle, 0, 2), b = vertex_row(world, triangle, 1, 2),
           c = vertex_row(world, triangle, 2, 2);
    const float a_square = dot_xyz(a, a), b_square = dot_xyz(b, b), c_square = dot_xyz(c, c);
    float4 across = between(a, b, c, at.u, at.v);
    float4 above =
        cross_xyz(interpolated(world, triangle, 0, at.u, at.v), across) * (a_square > 2.0f ? -1.0f : 1.0f);
    if (a_square * b_square * c_square == 0.0f) {
        __global const Texture* map = at.material->maps + at.material->tangent_map;
        const float4 start = texture_place(map, vertex_row(world, triangle, 0, 1));
        const float4 to_b = texture_place(map, vertex_row(world, triangle, 1, 1)) - start;
        const float4 to_c = texture_place(map, vertex_row(world, triangle, 2, 1)) - start;
        const float side = to_b.x * to_c.y < to_c.x * to_b.y ? -1.0f : 1.0f;
        const float4 own =
            unit_or(((triangle->b - triangle->a) * to_c.y - (triangle->c - triangle->a) * to_b.y) * side,
                    FLOAT4(0.0f));
        across = between(unit_or(a, own), unit_or(b, own), unit_or(c, own), at.u, at.v);
        above = ((triangle->b - triangle->a) * to_c.x - (triangle->c - triangle->a) * to_b.x) * side;
    }
    across = to_world(world, at.instance, across, 0.0f);
    frame.across = unit_or(across - normal * dot_xyz(across, normal), level);
    const float4 square = cross_xyz(normal, frame.across);
    frame.above = dot_xyz(square, to_world(world, at.instance, above, 0.0f)) < 0.0f ? -square : square;
    return frame;
}

/// A normal map's value in the tangent frame, or straight up if there is none.
INLINE float4 map_tilt(World world, __global const Material* material, int map, float4 coordinates,
                       float scale) {
    if (!has_map(material, map)) return make_float4(0.0f, 0.0f, 1.0f, 0.0f);
    return (look_up(world, material, map, coordinates) * 2.0f + -1.0f) *
           make_float4(scale, scale, 1.0f, 0.0f);
}

/// How much a height map rises over 1/32 of its width, to the right and upwards.
INLINE float4 height_slope(World world, __global const Texture* map, float4 coordinates) {
    const float4 place = texture_place(map, coordinates);
    const float half_width = fast_div(0.5f, (float)map->width),
                half_height = fast_div(0.5f, (float)map->height);
    const float right = filtered(PIECES(world, texels), map, place.x + half_width, place.y, false).x -
                        filtered(PIECES(world, texels), map, place.x - half_width, place.y, false).x;
    const float up = filtered(PIECES(world, texels), map, place.x, place.y - half_height, false).x -
                     filtered(PIECES(world, texels), map, place.x, place.y + half_height, false).x;
    return make_float4(right, up, 0.0f, 0.0f) * ((float)map->width * (1.0f / 32.0f));
}

INLINE float4 tilted(World world, ShapePoint at, float4 normal, float4 tilt) {
    const TangentFrame frame = tangent_frame(world, at, normal);
    return unit_or(frame.across * tilt.x + frame.above * tilt.y + normal * tilt.z, normal);
}

INLINE float4 mapped_normal(World world, ShapePoint at, float4 smooth) {
    __global const Material* material = at.material;
    const bool has_bumps = HAS_HEIGHT_MAPS && has_map(material, MAP_HEIGHT);
    if (!has_map(material, MAP_NORMAL) && !has_bumps) return smooth;
    const float4 coordinates = coordinates_at(world, at);
    float4 tilt = map_tilt(world, material, MAP_NORMAL, coordinates, material->normal_scale);
    if (has_bumps)
        tilt = tilt - height_slope(world, material->maps + MAP_HEIGHT, coordinates) *
                          (material->height_scale * tilt.z);
    return tilted(world, at, smooth, tilt);
}

/// The coat follows only its own normal map, and so lies smooth over a bumpy base.
INLINE float4 clearcoat_shading_normal(World world, ShapePoint at, float4 smooth) {
    __global const Material* material = at.material;
    if (!has_map(material, MAP_CLEARCOAT_NORMAL)) return smooth;
    return tilted(world, at, smooth,
                  map_tilt(world, material, MAP_CLEARCOAT_NORMAL, coordinates_at(world, at),
                           material->clearcoat_normal_scale));
}
