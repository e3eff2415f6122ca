// Gabor noise (Lagae et al. 2009), a sum of randomly placed wavelets, with the phase and intensity of Tricard
// et al. (2019).

enum { WAVELETS_IN_CELL = 8 };

#define GABOR_TYPES GABOR_2D, GABOR_3D
enum { GABOR_TYPES };

typedef struct {
    int dimensions;
    float frequency, isotropy;
    float4 direction;
    float azimuth, inclination;  // of that direction
} Wavelets;

/// One to three random numbers for a draw in a cell.
INLINE float4 wavelet_draw(float4 cell, int draw, int count, int dimensions) {
    const float4 key = cell + axis_vector(dimensions) * (float)draw;
    if (dimensions == 3 && count > 1) return random_colour(key, 4);
    const float second = count > 1 ? random_number(key.z, key.x, key.y, 0.0f, 3) : 0.0f;
    return make_xyz(random_number(key.x, key.y, key.z, key.w, dimensions + 1), second, 0.0f);
}

INLINE float4 wavelet_direction(const Wavelets* wavelets, float4 cell, int draw) {
    if (wavelets->isotropy == 0.0f) return wavelets->direction;
    const float spread = PI * wavelets->isotropy;
    const float4 random = wavelet_draw(cell, draw, wavelets->dimensions - 1, wavelets->dimensions);
    if (wavelets->dimensions == 2) return circle_point(wavelets->azimuth + (random.x - 0.5f) * spread);
    const float4 tilt = circle_point(wavelets->inclination + random.x * spread);
    return circle_point(wavelets->azimuth + random.y * spread) * tilt.y + make_xyz(0.0f, 0.0f, tilt.x);
}

/// A complex number, in x and y.
OUT_OF_LINE float4 sum_of_wavelets(const Wavelets* wavelets, float4 p) {
    const int dimensions = wavelets->dimensions, cells = cells_in_block(3, dimensions);
    const float4 home = floor_xyzw(p);
    float4 sum = FLOAT4(0.0f);
    for (int index = 0; index < cells; ++index) {
        const float4 cell = home + neighbour_cells[index], point = (p - home) - neighbour_cells[index];
        for (int wavelet = 0; wavelet < WAVELETS_IN_CELL; ++wavelet) {
            const float4 apart = point - wavelet_draw(cell, 3 * wavelet + 1, dimensions, dimensions);
            const float square = dot_xyzw(apart, apart);
            if (!(square < 1.0f)) continue;
            // A Gaussian, which a Hann window brings to 0 within one cell.
            const float envelope = exponential(-PI * square) * (0.5f + 0.5f * circle_point(PI * square).x);
            const float ahead = dot_xyzw(apart, wavelet_direction(wavelets, cell, 3 * wavelet));
            const bool is_negative = wavelet_draw(cell, 3 * wavelet + 2, 1, dimensions).x < 0.5f;
            sum = sum + circle_point(2.0f * PI * wavelets->frequency * ahead) *
                            (is_negative ? -envelope : envelope);
        }
    }
    return sum;
}

// clang-format off
#define Gabor_SOCKETS(MODE, IN, OUT)                                                                 \
    MODE(gabor_type, GABOR_2D, GABOR_TYPES)                                                          \
    IN(Generated, vector, 0) IN(Number, scale, 5) IN(Number, frequency, 2) IN(Number, anisotropy, 1) \
    IN(Number, orientation_2d, 0.78539816) IN(Vector, orientation_3d, THREE(1.41421356, 1.41421356, 0))     \
    OUT(Number, value) OUT(Number, phase) OUT(Number, intensity)
// clang-format on
DECLARE_NODE(Gabor)
INLINE void run_gabor(GaborNode in, GaborOutputs* out) {
    const bool is_flat = in.gabor_type == GABOR_2D;
    const float4 direction = is_flat ? circle_point(in.orientation_2d) : unit_or_zero(in.orientation_3d);
    const Wavelets wavelets = {is_flat ? 2 : 3,
                               greater(in.frequency, 0.001f),
                               1.0f - saturated(in.anisotropy),
                               direction,
                               is_flat ? in.orientation_2d : angle_of(direction.y, direction.x),
                               angle_of(other_leg(direction.z), direction.z)};
    // The sum's standard deviation is 1 in a plane and 2^(-1/4) in space, and six of them make the range.
    const float4 sum =
        sum_of_wavelets(&wavelets, texture_point(in.vector * in.scale, 0.0f, wavelets.dimensions)) *
        (is_flat ? 1.0f / 6.0f : 1.18920712f / 6.0f);
    out->value = bounded(0.5f + 0.5f * sum.y);
    out->phase = bounded(0.5f + angle_of(sum.y, sum.x) * (0.5f / PI));
    out->intensity = length_xyz(sum);
}

#define GABOR_NODES(NODE) NODE(gabor, Gabor)
