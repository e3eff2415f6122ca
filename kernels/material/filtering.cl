// Reads an image at a point. The table of texels starts with the linear value of each sRGB byte. The machine
// for graphs includes this too, so it knows nothing of World or Material.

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

INLINE float4 texel_of_bytes(texels_pieces texels, uint bytes, bool srgb) {
    const uint red = bytes & 255u, green = (bytes >> 8) & 255u, blue = (bytes >> 16) & 255u;
    const float4 linear =
        make_float4((float)red, (float)green, (float)blue, (float)(bytes >> 24)) * (1.0f / 255.0f);
    if (!srgb) return linear;
    __global const uint* levels = RECORD_IN(texels, texels, 0);
    return make_float4(as_float(levels[red]), as_float(levels[green]), as_float(levels[blue]), linear.w);
}

INLINE float4 texel(texels_pieces texels, __global const Texture* texture, int x, int y, bool srgb) {
    const uint row = texel_index(y, texture->height, texture->wrap_v);
    const uint column = texel_index(x, texture->width, texture->wrap_u);
    return texel_of_bytes(
        texels, *RECORD_IN(texels, texels, texture->first_texel + row * texture->width + column), srgb);
}

INLINE uint texel_word(texels_pieces texels, uint index) {
    return *RECORD_IN(texels, texels, index);
}

INLINE float decoded_srgb(float value) {
    if (value <= 0.04045f) return value * (1.0f / 12.92f);
    return fast_exp2(2.4f * fast_log2((value + 0.055f) * (1.0f / 1.055f)));
}

INLINE float level_of_short(uint code, bool srgb) {
    const float value = (float)code * (1.0f / 65535.0f);
    return srgb ? decoded_srgb(value) : value;
}

INLINE float4 deep_texel(texels_pieces texels, uint first, int format, uint index, bool srgb) {
    const uint place = first + (index << format), word = texel_word(texels, place);
    if (format == TEXELS_BYTES) return texel_of_bytes(texels, word, srgb);
    const uint next = texel_word(texels, place + 1u);
    if (format == TEXELS_FLOATS)
        return make_float4(as_float(word), as_float(next), as_float(texel_word(texels, place + 2u)),
                           as_float(texel_word(texels, place + 3u)));
    return make_float4(level_of_short(word & 65535u, srgb), level_of_short(word >> 16, srgb),
                       level_of_short(next & 65535u, srgb), level_of_short(next >> 16, false));
}

/// In texels, from the middle of the first. A clipped image is out of every filter's reach beyond [-2, 3].
INLINE float place_in_texels(float coordinate, int size, int wrap) {
    const float clipped = coordinate > -2.0f ? lesser(coordinate, 3.0f) : -2.0f;
    return (wrap == WRAP_CLIP || wrap == WRAP_CLAMP ? clipped : wrapped(coordinate, wrap)) * (float)size -
           0.5f;
}

/// The texel for an index that is at most two steps outside, or -1 if it is clipped.
INLINE int tap_index(int index, int size, int wrap) {
    if (index >= 0 && index < size) return index;
    if (wrap == WRAP_CLIP) return -1;
    if (wrap == WRAP_REPEAT) index += index < 0 ? size : -size;
    if (wrap == WRAP_MIRROR) index = (index < 0 ? 0 : 2 * size) - 1 - index;
    return min(max(index, 0), size - 1);
}

/// The B-spline that is `taps` texels wide: a box, a tent or a cubic.
INLINE float tap_weight(float offset, int taps) {
    const float away = fabs(offset), rest = 2.0f - away;
    if (taps < 4) return taps == 1 ? 1.0f : 1.0f - away;
    return away < 1.0f ? (0.5f * away - 1.0f) * away * away + 2.0f / 3.0f
                       : rest * rest * rest * (1.0f / 6.0f);
}

/// The first word of the directory's entry for the tile at (u, v), or 0 if there is none. Both become the
/// place in that tile. As in Cycles, the first row and column also cover what lies between -1 and 0.
INLINE uint find_tile(texels_pieces texels, uint directory, float* u, float* v) {
    const float above = 1.0f - *v;
    if (!(*u > -1.0f && *u < (float)UDIM_COLUMNS && above > -1.0f && above < 1000.0f)) return 0;
    const int column = (int)*u, row = (int)above;
    const uint tile = row * UDIM_COLUMNS + column, entry = directory + 1u + tile * TILE_WORDS;
    *u -= (float)column;
    *v += (float)row;
    return tile < texel_word(texels, directory) && texel_word(texels, entry + TILE_WIDTH) != 0 ? entry : 0;
}

/// Any format, filter and wrap, by one loop.
INLINE float4 deep_filtered(texels_pieces texels, __global const Texture* texture, float u, float v,
                            bool srgb) {
    uint first = texture->first_texel;
    int width = texture->width, height = texture->height, format = texture->sampling >> FORMAT_SHIFT;
    if (format == TEXELS_TILES) {
        const uint entry = find_tile(texels, first, &u, &v);
        if (entry == 0) return make_float4(1.0f, 0.0f, 1.0f, 1.0f);
        first += texel_word(texels, entry + TILE_OFFSET);
        width = (int)texel_word(texels, entry + TILE_WIDTH);
        height = (int)texel_word(texels, entry + TILE_HEIGHT);
        format = (int)texel_word(texels, entry + TILE_FORMAT);
    }
    const int taps = texture->sampling & SAMPLING_NEAREST ? 1 : texture->sampling & SAMPLING_CUBIC ? 4 : 2;
    const float x = place_in_texels(u, width, texture->wrap_u);
    const float y = place_in_texels(v, height, texture->wrap_v);
    const int left = (int)floor(x + (1.0f - 0.5f * (float)taps));
    const int top = (int)floor(y + (1.0f - 0.5f * (float)taps));
    float4 sum = FLOAT4(0.0f);
    for (int down = top; down < top + taps; ++down) {
        const int row = tap_index(down, height, texture->wrap_v);
        const float row_weight = tap_weight(y - (float)down, taps);
        for (int across = left; across < left + taps; ++across) {
            const int column = tap_index(across, width, texture->wrap_u);
            if (row < 0 || column < 0) continue;
            sum = sum + deep_texel(texels, first, format, (uint)row * (uint)width + (uint)column, srgb) *
                            (row_weight * tap_weight(x - (float)across, taps));
        }
    }
    return sum;
}

/// (0, 0) is the top left of the image, or of tile 1001, and v grows downwards. Floats are linear whatever
/// `srgb` says, and may have any finite value. Where a set has no tile it is magenta.
///
/// Not inlined: a material has many maps, and compiling a copy for each takes seconds.
OUT_OF_LINE float4 filtered(texels_pieces texels, __global const Texture* texture, float u, float v,
                            bool srgb) {
    if (HAS_DEEP_TEXTURES && texture->sampling > SAMPLING_NEAREST)
        return deep_filtered(texels, texture, u, v, srgb);
    const float x = wrapped(u, texture->wrap_u) * (float)texture->width - 0.5f;
    const float y = wrapped(v, texture->wrap_v) * (float)texture->height - 0.5f;
    const int left = (int)(x + 1.0f) - 1, top = (int)(y + 1.0f) - 1;
    const float across = x - (float)left, down = y - (float)top;
    if (texture->sampling != 0)
        return texel(texels, texture, left + (across >= 0.5f), top + (down >= 0.5f), srgb);
    const float4 upper = texel(texels, texture, left, top, srgb) * (1.0f - across) +
                         texel(texels, texture, left + 1, top, srgb) * across;
    const float4 lower = texel(texels, texture, left, top + 1, srgb) * (1.0f - across) +
                         texel(texels, texture, left + 1, top + 1, srgb) * across;
    return upper * (1.0f - down) + lower * down;
}
