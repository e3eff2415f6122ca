// Texture lookups, for one point at a time. The texel table starts with the linear value of each sRGB byte.

/// `coordinates` holds both sets of (u, v).
INLINE float4 texture_place(__global const Texture* texture, float4 coordinates) {
    const float4 u = texture->u_row * coordinates, v = texture->v_row * coordinates;
    return make_float4(u.x + u.y + u.z + u.w + texture->u_offset, v.x + v.y + v.z + v.w + texture->v_offset,
                       0.0f, 0.0f);
}

/// Into [0, 1], whatever the coordinate.
INLINE float wrapped(float coordinate, int wrap) {
    const float twice = coordinate - 2.0f * floor(0.5f * coordinate + 0.5f);
    return saturated(wrap == WRAP_REPEAT   ? coordinate - floor(coordinate)
                     : wrap == WRAP_MIRROR ? fabs(twice)
                                           : coordinate);
}

/// For an index that is at most one step outside.
INLINE int texel_index(int index, int size, int wrap) {
    const int inside = min(max(index, 0), size - 1);
    return inside == index || wrap != WRAP_REPEAT ? inside : size - 1 - inside;
}

INLINE float4 texel(texels_pieces texels, __global const Texture* texture, int x, int y, bool srgb) {
    const uint row = texel_index(y, texture->height, texture->wrap_v);
    const uint column = texel_index(x, texture->width, texture->wrap_u);
    const uint bytes = *RECORD_IN(texels, texels, texture->first_texel + row * texture->width + column);
    const uint red = bytes & 255u, green = (bytes >> 8) & 255u, blue = (bytes >> 16) & 255u;
    const float4 linear =
        make_float4((float)red, (float)green, (float)blue, (float)(bytes >> 24)) * (1.0f / 255.0f);
    if (!srgb) return linear;
    __global const uint* levels = RECORD_IN(texels, texels, 0);
    return make_float4(as_float(levels[red]), as_float(levels[green]), as_float(levels[blue]), linear.w);
}

INLINE bool has_map(__global const Material* material, int map) {
    return HAS_TEXTURES && (material->modes >> map & 1u) != 0;
}

/// Not inlined: a material has many maps, and compiling a copy for each takes seconds.
OUT_OF_LINE float4 filtered(texels_pieces texels, __global const Texture* texture, float u, float v,
                            bool srgb) {
    const float x = wrapped(u, texture->wrap_u) * (float)texture->width - 0.5f;
    const float y = wrapped(v, texture->wrap_v) * (float)texture->height - 0.5f;
    const int left = (int)(x + 1.0f) - 1, top = (int)(y + 1.0f) - 1;
    const float across = x - (float)left, down = y - (float)top;
    if (texture->nearest) return texel(texels, texture, left + (across >= 0.5f), top + (down >= 0.5f), srgb);
    const float4 upper = texel(texels, texture, left, top, srgb) * (1.0f - across) +
                         texel(texels, texture, left + 1, top, srgb) * across;
    const float4 lower = texel(texels, texture, left, top + 1, srgb) * (1.0f - across) +
                         texel(texels, texture, left + 1, top + 1, srgb) * across;
    return upper * (1.0f - down) + lower * down;
}

enum { CHANNELS_Red, CHANNELS_Green, CHANNELS_Blue, CHANNELS_Alpha, CHANNELS_Linear, CHANNELS_Srgb };
#define IS_SRGB_MAP(name, constant, channels) \
    (map == MAP_##constant && CHANNELS_##channels == CHANNELS_Srgb) ||

/// White, where the material has no such map.
INLINE float4 look_up(World world, __global const Material* material, int map, float4 coordinates) {
    if (!has_map(material, map)) return FLOAT4(1.0f);
    const float4 place = texture_place(material->maps + map, coordinates);
    return filtered(PIECES(world, texels), material->maps + map, place.x, place.y,
                    MATERIAL_MAPS(IS_SRGB_MAP) false);
}
