// Perlin's gradient noise (2002) in one to four dimensions, and Musgrave's fractals of it (Texturing and
// Modeling, 2003).

enum { DETAIL_LIMIT = 15 };

/// Negated if the hash has that bit.
INLINE float signed_by(float value, uint hash, int bit) {
    return as_float(as_uint(value) ^ (hash >> bit << 31));
}

// Perlin's 16 slopes in three dimensions, along each axis. Two bits are the top ones of 0, 2 or -2.
#define SLOPES_X 0x7777004cu
#define SLOPES_Y 0x5f007777u
#define SLOPES_Z 0x005f5f13u

INLINE float doubled_slope(uint slopes, uint hash) {
    return as_float(slopes << (2u * hash & 31u) & 0xc0000000u);
}

/// The height at an offset from a corner of the slope that its hash picks.
INLINE float slope_height(uint hash, float x, float y, float z, float w, int dimensions) {
    if (dimensions == 1) return signed_by(x * (float)((hash & 7u) + 1u), hash, 3);
    if (dimensions == 2)
        return signed_by(hash & 4u ? y : x, hash, 0) + 2.0f * signed_by(hash & 4u ? x : y, hash, 1);
    if (dimensions == 3)
        return 0.5f * mul_add(doubled_slope(SLOPES_X, hash), x,
                              mul_add(doubled_slope(SLOPES_Y, hash), y, doubled_slope(SLOPES_Z, hash) * z));
    return signed_by((hash & 24u) == 24u ? y : x, hash, 0) + signed_by(hash & 16u ? z : y, hash, 1) +
           signed_by(hash & 24u ? w : z, hash, 2);
}

typedef struct {
    uint x, y, z, w;  // of its lowest corner
    float4 within, eased;
} NoiseCell;

/// The bits of `corner` choose the far side along each axis.
INLINE float corner_share(const NoiseCell* cell, int corner, int dimensions) {
    const int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2 & 1, w = corner >> 3;
    const uint hash = hash_words(cell->x + x, cell->y + y, cell->z + z, cell->w + w, dimensions);
    const float4 within = cell->within, eased = cell->eased;
    float weight =
        fabs((float)(1 - x) - eased.x) * fabs((float)(1 - y) - eased.y) * fabs((float)(1 - z) - eased.z);
    if (dimensions == 4) weight *= fabs((float)(1 - w) - eased.w);
    return weight * slope_height(hash, within.x - (float)x, within.y - (float)y, within.z - (float)z,
                                 within.w - (float)w, dimensions);
}

/// Far out, where floats are too coarse for it, the noise repeats. Further still they would all lie on the
/// lattice, where it is 0, and are moved off it.
INLINE float brought_near(float coordinate) {
    return remainder_of(coordinate, 1e5f) + (fabs(coordinate) >= 1e6f ? 0.5f : 0.0f);
}

/// Cycles' factors, which bring each kind to about -1 to 1.
CONSTANT_TABLE float noise_ranges[] = {0.25f, 0.6616f, 0.982f, 0.8344f};

OUT_OF_LINE float signed_noise(float4 p, int dimensions) {
    if (!(dot_xyzw(p, p) < 1e10f))
        p = make_float4(brought_near(p.x), brought_near(p.y), brought_near(p.z), brought_near(p.w));
    const float4 low = floor_xyzw(p), t = p - low;
    const NoiseCell cell = {(uint)(int)low.x,
                            (uint)(int)low.y,
                            (uint)(int)low.z,
                            (uint)(int)low.w,
                            t,
                            t * t * t * mul_add(t, mul_add(t, FLOAT4(6.0f), FLOAT4(-15.0f)), FLOAT4(10.0f))};
    float sum = 0.0f;
    if (dimensions == 3) {
        // Apart from the sum, so that a CPU can take the corners all at once.
        float shares[8];
        for (int corner = 0; corner < 8; ++corner) shares[corner] = corner_share(&cell, corner, 3);
        sum = ((shares[0] + shares[4]) + (shares[2] + shares[6])) +
              ((shares[1] + shares[5]) + (shares[3] + shares[7]));
    } else {
        for (int corner = 0; corner < 1 << dimensions; ++corner)
            sum += corner_share(&cell, corner, dimensions);
    }
    return sum * noise_ranges[dimensions - 1];
}

// clang-format off
#define FRACTAL_TYPES                                                                                 \
    FRACTAL_FBM, FRACTAL_MULTIFRACTAL, FRACTAL_RIDGED_MULTIFRACTAL, FRACTAL_HYBRID_MULTIFRACTAL, \
    FRACTAL_HETERO_TERRAIN
// clang-format on
enum { FRACTAL_TYPES };

typedef struct {
    int type, dimensions, is_normalised;
    float detail, roughness, lacunarity, offset, gain;
} Fractal;

/// How much of an octave there is: a fraction of detail fades the last one in.
INLINE float octave_share(float detail, int octave) {
    return octave == 0 ? 1.0f : saturated(detail - (float)(octave - 1));
}

OUT_OF_LINE float fractal_noise(float4 p, const Fractal fractal) {
    const int type = fractal.type;
    const float detail = type == FRACTAL_RIDGED_MULTIFRACTAL ? floor(fractal.detail) : fractal.detail;
    float value = type == FRACTAL_MULTIFRACTAL ? 1.0f : 0.0f, amplitude = 1.0f, amplitudes = 0.0f;
    float weight = 1.0f;  // which the coarser octaves give to this one
    float last_value = 0.0f, last_amplitudes = 0.0f, share = 1.0f;
    for (int octave = 0; octave <= DETAIL_LIMIT && octave_share(detail, octave) > 0.0f; ++octave) {
        const float noise = signed_noise(p, fractal.dimensions);
        share = octave_share(detail, octave);
        last_value = value;
        last_amplitudes = amplitudes;
        if (type == FRACTAL_FBM) {
            value += noise * amplitude;
        } else if (type == FRACTAL_MULTIFRACTAL) {
            value *= 1.0f + noise * amplitude;
        } else if (type == FRACTAL_RIDGED_MULTIFRACTAL) {
            const float ridge = fractal.offset - fabs(noise), signal = ridge * ridge * weight;
            value += signal * amplitude;
            weight = saturated(signal * fractal.gain);
        } else {
            const float signal = (noise + fractal.offset) * amplitude * weight;
            value += signal;
            weight = type == FRACTAL_HETERO_TERRAIN ? value : lesser(signal * fractal.gain, 1.0f);
            if (type == FRACTAL_HYBRID_MULTIFRACTAL && !(weight > 0.001f)) break;
        }
        amplitudes += amplitude;
        amplitude *= fractal.roughness;
        p = p * fractal.lacunarity;
    }
    if (type == FRACTAL_FBM && fractal.is_normalised) {
        value = 0.5f + fast_div(0.5f * value, amplitudes);
        if (share < 1.0f) last_value = 0.5f + fast_div(0.5f * last_value, last_amplitudes);
    }
    return bounded(share < 1.0f ? blend(last_value, value, share) : value);
}

/// A shift to an unrelated part of the noise.
OUT_OF_LINE float4 noise_shift(int number, int dimensions) {
    float4 shift = FLOAT4(0.0f);
    for (int axis = 0; axis < dimensions; ++axis) {
        // Rounded before it is added, since fine octaves magnify its last bit.
        const float extra =
            100.0f * random_number((float)number, (float)axis, 0.0f, 0.0f, min(dimensions, 2));
        shift = shift + axis_vector(axis) * (100.0f + extra);
    }
    return shift;
}

// clang-format off
#define Noise_SOCKETS(MODE, IN, OUT)                                                                     \
    MODE(noise_dimensions, DIMENSIONS_3D, DIMENSION_COUNTS) MODE(noise_type, FRACTAL_FBM, FRACTAL_TYPES) \
    MODE(normalize_, ON, SWITCH)                                                                         \
    IN(Generated, vector, 0) IN(Number, w, 0) IN(Number, scale, 5) IN(Number, detail, 2)                 \
    IN(Number, roughness, 0.5) IN(Number, lacunarity, 2) IN(Number, offset, 0) IN(Number, gain, 1)       \
    IN(Number, distortion, 0) OUT(Number, fac) OUT(Colour, colour)
// clang-format on
DECLARE_NODE(Noise)
INLINE void run_noise(NoiseNode in, NoiseOutputs* out) {
    const int dimensions = dimension_count(in.noise_dimensions);
    const Fractal fractal = {in.noise_type, dimensions, in.normalize_, in.detail, greater(in.roughness, 0.0f),
                             in.lacunarity, in.offset,  in.gain};
    float4 p = texture_point(in.vector * in.scale, in.w * in.scale, dimensions);
    if (in.distortion != 0.0f) {
        float4 push = FLOAT4(0.0f);
        for (int axis = 0; axis < dimensions; ++axis)
            push = push + axis_vector(axis) * signed_noise(p + noise_shift(axis, dimensions), dimensions);
        p = p + push * in.distortion;
    }
    out->fac = fractal_noise(p, fractal);
    if (in.wants_colour)
        out->colour = make_xyz(out->fac, fractal_noise(p + noise_shift(dimensions, dimensions), fractal),
                               fractal_noise(p + noise_shift(dimensions + 1, dimensions), fractal));
}

#define NOISE_NODES(NODE) NODE(noise, Noise)
