// The random numbers behind the textures, and white noise. They are Cycles' numbers, so that a pattern lies
// where its artist left it. A point in fewer than four dimensions fills a float4 from x on, and has +0 in the
// rest.

#define DIMENSION_COUNTS DIMENSIONS_1D, DIMENSIONS_2D, DIMENSIONS_3D, DIMENSIONS_4D
enum { DIMENSION_COUNTS };

INLINE int dimension_count(int mode) {
    return mode - DIMENSIONS_1D + 1;
}

INLINE float4 first_components(float4 a, int count) {
    return make_float4(a.x, count > 1 ? a.y : 0.0f, count > 2 ? a.z : 0.0f, count > 3 ? a.w : 0.0f);
}

/// From a texture's sockets. In one dimension it has only w.
INLINE float4 texture_point(float4 vector, float w, int dimensions) {
    return first_components(make_float4(dimensions == 1 ? w : vector.x, vector.y, vector.z, w), dimensions);
}

INLINE uint rolled(uint word, int places) {
    return word << places | word >> (32 - places);
}

#define STIR(first, second, third, places) first = (first - second) ^ rolled(second, places), second += third
#define SETTLE(first, second, places) first = (first ^ second) - rolled(second, places)

/// Jenkins' lookup3 (2006) of the first `count` words, with a seed of 13. The others must be 0.
INLINE uint hash_words(uint x, uint y, uint z, uint w, int count) {
    const uint start = 0xdeadbeefu + 4u * (uint)count + 13u;
    uint a = start + x, b = start + y, c = start + z;
    if (count == 4) {
        STIR(a, c, b, 4), STIR(b, a, c, 6), STIR(c, b, a, 8);
        STIR(a, c, b, 16), STIR(b, a, c, 19), STIR(c, b, a, 4);
        a += w;
    }
    SETTLE(c, b, 14), SETTLE(a, c, 11), SETTLE(b, a, 25), SETTLE(c, b, 16);
    SETTLE(a, c, 4), SETTLE(b, a, 14), SETTLE(c, b, 24);
    return c;
}

#undef STIR
#undef SETTLE

/// From 0 to 1.
INLINE float hash_floats(float x, float y, float z, float w, int count) {
    return (float)hash_words(as_uint(x), as_uint(y), as_uint(z), as_uint(w), count) * 0x1p-32f;
}

OUT_OF_LINE float random_number(float x, float y, float z, float w, int dimensions) {
    return hash_floats(x, y, z, w, dimensions);
}

/// Inlined, its last two hashes share half their work.
INLINE float4 random_colour_3d(float4 p) {
    return make_xyz(hash_floats(p.x, p.y, p.z, 0.0f, 3), hash_floats(p.x, p.y, p.z, 1.0f, 4),
                    hash_floats(p.x, p.y, p.z, 2.0f, 4));
}

OUT_OF_LINE float4 random_colour(float4 p, int dimensions) {
    if (dimensions == 3) return random_colour_3d(p);
    const float red = random_number(p.x, p.y, p.z, p.w, dimensions);
    if (dimensions == 4)
        return make_xyz(red, random_number(p.z, p.x, p.w, p.y, 4), random_number(p.w, p.z, p.y, p.x, 4));
    if (dimensions == 2)
        return make_xyz(red, random_number(p.x, p.y, 1.0f, 0.0f, 3), random_number(p.x, p.y, 2.0f, 0.0f, 3));
    return make_xyz(red, random_number(p.x, 1.0f, 0.0f, 0.0f, 2), random_number(p.x, 2.0f, 0.0f, 0.0f, 2));
}

/// The offsets of a cell and of those that touch it. The first 3, 9 or 27 serve fewer dimensions.
// clang-format off
#define ALONG_X(y, z, w) {0, y, z, w}, {1, y, z, w}, {-1, y, z, w}
#define ALONG_XY(z, w) ALONG_X(0, z, w), ALONG_X(1, z, w), ALONG_X(-1, z, w)
#define ALONG_XYZ(w) ALONG_XY(0, w), ALONG_XY(1, w), ALONG_XY(-1, w)
// clang-format on
CONSTANT_TABLE float4 neighbour_cells[] = {ALONG_XYZ(0), ALONG_XYZ(1), ALONG_XYZ(-1)};

/// In a block that is `side` cells along each axis.
INLINE int cells_in_block(int side, int dimensions) {
    return (dimensions & 1 ? side : 1) * (dimensions > 1 ? side * side : 1) *
           (dimensions > 3 ? side * side : 1);
}

// clang-format off
#define WhiteNoise_SOCKETS(MODE, IN, OUT)                   \
    MODE(noise_dimensions, DIMENSIONS_3D, DIMENSION_COUNTS) \
    IN(Vector, vector, 0) IN(Number, w, 0) OUT(Number, value) OUT(Colour, colour)
// clang-format on
DECLARE_NODE(WhiteNoise)
INLINE void run_white_noise(WhiteNoiseNode in, WhiteNoiseOutputs* out) {
    const int dimensions = dimension_count(in.noise_dimensions);
    const float4 p = texture_point(in.vector, in.w, dimensions);
    if (in.wants_colour) out->colour = random_colour(p, dimensions);
    out->value = in.wants_colour ? out->colour.x : random_number(p.x, p.y, p.z, p.w, dimensions);
}

#define HASH_NODES(NODE) NODE(white_noise, WhiteNoise)
