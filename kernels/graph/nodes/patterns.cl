// The textures that are regular patterns.

/// Faces often lie at whole coordinates, where rounding must not decide which side of an edge they are on.
INLINE float4 off_the_edges(float4 p) {
    return (p + 1e-6f) * 0.999999f;
}

// clang-format off
#define Checker_SOCKETS(MODE, IN, OUT)                                                              \
    IN(Generated, vector, 0) IN(Colour, colour1, 0.8) IN(Colour, colour2, 0.2) IN(Number, scale, 5) \
    OUT(Colour, colour) OUT(Number, fac)
// clang-format on
DECLARE_NODE(Checker)
INLINE void run_checker(CheckerNode in, CheckerOutputs* out) {
    const float4 p = off_the_edges(in.vector * in.scale);
    const bool is_odd = (whole_below(p.x) ^ whole_below(p.y) ^ whole_below(p.z)) & 1;
    out->colour = is_odd ? in.colour1 : in.colour2;
    out->fac = is_odd ? 1.0f : 0.0f;
}

// clang-format off
#define GRADIENT_TYPES                                                                           \
    GRADIENT_LINEAR, GRADIENT_QUADRATIC, GRADIENT_EASING, GRADIENT_DIAGONAL, GRADIENT_SPHERICAL, \
    GRADIENT_QUADRATIC_SPHERE, GRADIENT_RADIAL
enum { GRADIENT_TYPES };
#define Gradient_SOCKETS(MODE, IN, OUT)                  \
    MODE(gradient_type, GRADIENT_LINEAR, GRADIENT_TYPES) \
    IN(Generated, vector, 0) OUT(Colour, colour) OUT(Number, fac)
// clang-format on
DECLARE_NODE(Gradient)
INLINE void run_gradient(GradientNode in, GradientOutputs* out) {
    const int type = in.gradient_type;
    float level = in.vector.x;
    if (type == GRADIENT_EASING) level = smooth_step(level);
    if (type == GRADIENT_DIAGONAL) level = 0.5f * (in.vector.x + in.vector.y);
    if (type == GRADIENT_RADIAL) level = 0.5f + angle_of(in.vector.y, in.vector.x) * (0.5f / PI);
    // Just under 1, so that a unit vector gives 0 however it was rounded.
    if (type == GRADIENT_SPHERICAL || type == GRADIENT_QUADRATIC_SPHERE)
        level = 0.999999f - length_xyz(in.vector);
    level = saturated(level);
    out->fac = type == GRADIENT_QUADRATIC || type == GRADIENT_QUADRATIC_SPHERE ? level * level : level;
    out->colour = FLOAT4(out->fac);
}

#define WAVE_TYPES WAVE_BANDS, WAVE_RINGS
enum { WAVE_TYPES };
#define BANDS_DIRECTIONS BANDS_X, BANDS_Y, BANDS_Z, BANDS_DIAGONAL
enum { BANDS_DIRECTIONS };
#define RINGS_DIRECTIONS RINGS_X, RINGS_Y, RINGS_Z, RINGS_SPHERICAL
enum { RINGS_DIRECTIONS };
#define WAVE_PROFILES PROFILE_SIN, PROFILE_SAW, PROFILE_TRI
enum { WAVE_PROFILES };
// clang-format off
#define Wave_SOCKETS(MODE, IN, OUT)                                                                  \
    MODE(wave_type, WAVE_BANDS, WAVE_TYPES) MODE(bands_direction, BANDS_X, BANDS_DIRECTIONS)         \
    MODE(rings_direction, RINGS_X, RINGS_DIRECTIONS) MODE(wave_profile, PROFILE_SIN, WAVE_PROFILES)  \
    IN(Generated, vector, 0) IN(Number, scale, 5) IN(Number, distortion, 0) IN(Number, detail, 2)    \
    IN(Number, detail_scale, 1) IN(Number, detail_roughness, 0.5) IN(Number, phase_offset, 0)        \
    OUT(Colour, colour) OUT(Number, fac)
// clang-format on
DECLARE_NODE(Wave)
INLINE void run_wave(WaveNode in, WaveOutputs* out) {
    const float4 p = first_components(off_the_edges(in.vector * in.scale), 3);
    const float4 across =
        in.bands_direction == BANDS_DIAGONAL ? FLOAT4(0.5f) : axis_vector(in.bands_direction);
    const float way = in.wave_type == WAVE_BANDS ? dot_xyzw(p, across)
                                                 : length_xyz(p - p * axis_vector(in.rings_direction));
    float angle = 20.0f * way + in.phase_offset;
    if (in.distortion != 0.0f) {
        const Fractal fractal = {FRACTAL_FBM, 3, ON, in.detail, in.detail_roughness, 2.0f, 0.0f, 0.0f};
        angle += in.distortion * (2.0f * fractal_noise(p * in.detail_scale, fractal) - 1.0f);
    }
    const float saw = fraction_of(angle * (0.5f / PI));
    out->fac = saturated(in.wave_profile == PROFILE_SIN   ? 0.5f - 0.5f * circle_point(angle).x
                         : in.wave_profile == PROFILE_SAW ? saw
                                                          : 1.0f - fabs(2.0f * saw - 1.0f));
    out->colour = FLOAT4(out->fac);
}

/// From 0 to 1, by Elias's integer noise.
INLINE float brick_shade(int row, int column) {
    uint n = (((uint)row << 16) + ((uint)column & 0xffffu) + 1013u) & 0x7fffffffu;
    n ^= n >> 13;
    return (float)((n * (n * n * 60493u + 19990303u) + 1376312589u) & 0x7fffffffu) * 0x1p-31f;
}

// clang-format off
#define Brick_SOCKETS(MODE, IN, OUT)                                                                         \
    IN(Generated, vector, 0) IN(Colour, colour1, 0.8) IN(Colour, colour2, 0.2) IN(Colour, mortar, 0)         \
    IN(Number, scale, 5) IN(Number, mortar_size, 0.02) IN(Number, mortar_smooth, 0.1) IN(Number, bias, 0)    \
    IN(Number, brick_width, 0.5) IN(Number, row_height, 0.25) IN(Number, offset, 0.5)                        \
    IN(Number, offset_frequency, 2) IN(Number, squash, 1) IN(Number, squash_frequency, 2)                    \
    OUT(Colour, colour) OUT(Number, fac)
// clang-format on
DECLARE_NODE(Brick)
INLINE void run_brick(BrickNode in, BrickOutputs* out) {
    const float4 p = in.vector * in.scale;
    const int row = whole_below(quotient(p.y, in.row_height));
    const int offset_period = whole_below(in.offset_frequency),
              squash_period = whole_below(in.squash_frequency);
    const bool rows_differ = offset_period > 0 && squash_period > 0;
    const float width = rows_differ && row % squash_period == 0 ? in.brick_width * in.squash : in.brick_width;
    const float along_row = rows_differ && row % offset_period == 0 ? p.x + width * in.offset : p.x;
    const int column = whole_below(quotient(along_row, width));

    const float x = along_row - width * (float)column, y = p.y - in.row_height * (float)row;
    const float inset = lesser(lesser(x, width - x), lesser(y, in.row_height - y));
    if (inset < in.mortar_size)
        out->fac = in.mortar_smooth == 0.0f
                       ? 1.0f
                       : smooth_step(quotient(1.0f - quotient(inset, in.mortar_size), in.mortar_smooth));
    const float4 brick = blend_xyzw(in.colour1, in.colour2, saturated(brick_shade(row, column) + in.bias));
    out->colour = bounded_xyz(blend_xyzw(brick, in.mortar, out->fac));
}

enum { MAGIC_DEPTH_LIMIT = 10 };

/// Each replaces one channel by the sine of a signed sum of all three, plus w quarter turns.
CONSTANT_TABLE float4 magic_folds[MAGIC_DEPTH_LIMIT] = {
    {1, -1, 1, -1}, {1, -1, -1, 1}, {-1, -1, -1, 0}, {-1, 1, -1, -1}, {1, -1, -1, 0},
    {-1, 1, 1, -1}, {1, 1, 1, 1},   {1, 1, -1, 0},   {-1, -1, 1, -1}, {-1, 1, -1, 0}};
CONSTANT_TABLE int magic_channels[MAGIC_DEPTH_LIMIT] = {1, 0, 2, 0, 1, 1, 0, 2, 0, 1};

// clang-format off
#define Magic_SOCKETS(MODE, IN, OUT)                                                                         \
    IN(Generated, vector, 0) IN(Number, scale, 5) IN(Number, distortion, 1) IN(Number, turbulence_depth, 2) \
    OUT(Colour, colour) OUT(Number, fac)
// clang-format on
DECLARE_NODE(Magic)
INLINE void run_magic(MagicNode in, MagicOutputs* out) {
    const float x = remainder_of(in.vector.x, 2.0f * PI), y = remainder_of(in.vector.y, 2.0f * PI),
                z = remainder_of(in.vector.z, 2.0f * PI);
    float4 waves =
        make_xyz(circle_point((x + y + z) * 5.0f * in.scale).y, circle_point((y - x - z) * 5.0f * in.scale).x,
                 -circle_point((-x - y + z) * 5.0f * in.scale).x);
    const int depth = min(whole_below(in.turbulence_depth), (int)MAGIC_DEPTH_LIMIT);
    if (depth > 0) waves = waves * in.distortion;
    for (int fold = 0; fold < depth; ++fold) {
        const float4 signs = magic_folds[fold], channel = axis_vector(magic_channels[fold]);
        const float4 point = circle_point(dot_xyz(waves, signs));
        const float wave = signs.w == 0.0f ? point.y : signs.w * point.x;
        waves = (waves - waves * channel) + channel * (wave * in.distortion);
    }
    if (in.distortion != 0.0f) waves = waves * quotient(0.5f, in.distortion);
    out->colour = bounded_xyz(FLOAT4(0.5f) - waves);
    out->fac = mean_xyz(out->colour);
}

// clang-format off
#define PATTERN_NODES(NODE) \
    NODE(checker, Checker) NODE(gradient, Gradient) NODE(wave, Wave) NODE(brick, Brick) NODE(magic, Magic)
// clang-format on
