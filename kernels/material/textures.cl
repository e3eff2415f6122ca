// Looks a material's maps up, for one point at a time.

/// `coordinates` holds both sets of (u, v).
INLINE float4 texture_place(__global const Texture* texture, float4 coordinates) {
    const float4 u = texture->u_row, v = texture->v_row;
    return make_float4(mul_add(u.w, coordinates.w, dot_xyz(u, coordinates)) + texture->u_offset,
                       mul_add(v.w, coordinates.w, dot_xyz(v, coordinates)) + texture->v_offset, 0.0f, 0.0f);
}

INLINE bool has_map(__global const Material* material, int map) {
    return HAS_TEXTURES && (material->modes >> map & 1u) != 0;
}

enum { CHANNELS_Red, CHANNELS_Green, CHANNELS_Blue, CHANNELS_Alpha, CHANNELS_Linear, CHANNELS_Srgb };
#define IS_SRGB_MAP(name, constant, channels) \
    (map == MAP_##constant && CHANNELS_##channels == CHANNELS_Srgb) ||

/// White, where the material has no such map. Of floats, only an emission may be above 1, and none below 0.
INLINE float4 look_up(World world, __global const Material* material, int map, float4 coordinates) {
    if (!has_map(material, map)) return FLOAT4(1.0f);
    const float4 place = texture_place(material->maps + map, coordinates);
    const float4 value = filtered(PIECES(world, texels), material->maps + map, place.x, place.y,
                                  MATERIAL_MAPS(IS_SRGB_MAP) false);
    if (!HAS_DEEP_TEXTURES || material->maps[map].sampling <= SAMPLING_NEAREST) return value;
    if (map == MAP_EMISSION)
        return make_float4(greater(value.x, 0.0f), greater(value.y, 0.0f), greater(value.z, 0.0f), value.w);
    return make_float4(saturated(value.x), saturated(value.y), saturated(value.z), saturated(value.w));
}
