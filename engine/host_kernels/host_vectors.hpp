#pragma once

// The part of host_lanes.hpp for vectors of 4 lanes, of AVX2's 8, or of AVX-512's 16.

using real [[gnu::vector_size(4 * LANES)]] = float;
using integer [[gnu::vector_size(4 * LANES)]] = int;
using bits [[gnu::vector_size(4 * LANES)]] = uint;
using mask = integer;

struct real4 {  // NOLINT(readability-identifier-naming)
    real x, y, z, w;
};

#define FIRST_LANE(lanes) (lanes)[0]

// clang-format off
// NOLINTBEGIN(readability-identifier-naming)
inline real REAL(float value) { return value - real{}; }
inline integer INTEGER(int value) { return value + integer{}; }
inline bits BITS(uint value) { return value + bits{}; }
// NOLINTEND(readability-identifier-naming)
inline real to_real(auto values) { return __builtin_convertvector(values, real); }
inline integer to_integer(auto values) { return __builtin_convertvector(values, integer); }
inline real as_real(auto values) { return __builtin_bit_cast(real, values); }
inline integer as_integer(auto values) { return __builtin_bit_cast(integer, values); }
inline bits as_bits(auto values) { return __builtin_bit_cast(bits, values); }
inline real fabs(real values) { return as_real(as_integer(values) & INT_MAX); }

inline bits mul_hi(bits a, bits b) { for (int lane = 0; lane < LANES; ++lane) a[lane] = mul_hi(a[lane], b[lane]); return a; }

// GCC does not take an enumerator for a number beside a vector.
template <typename Type> concept Enumerator = std::is_enum_v<Type>;
#define WITH_ENUMERATORS(sign) \
    inline integer operator sign(integer a, Enumerator auto b) { return a sign static_cast<int>(b); } \
    inline integer operator sign(Enumerator auto a, integer b) { return static_cast<int>(a) sign b; }
WITH_ENUMERATORS(+) WITH_ENUMERATORS(*) WITH_ENUMERATORS(/) WITH_ENUMERATORS(&) WITH_ENUMERATORS(|)
WITH_ENUMERATORS(==) WITH_ENUMERATORS(!=) WITH_ENUMERATORS(<) WITH_ENUMERATORS(>=)
inline bits operator>>(bits a, Enumerator auto b) { return a >> static_cast<int>(b); }

#define ANY(lanes) has_any(lanes)
#if LANES == 16
inline bool has_any(mask lanes) { return _mm512_movepi32_mask(__builtin_bit_cast(__m512i, lanes)) != 0; }
// GCC 12 warns of an uninitialised variable in the forms that have no mask.
inline real sqrt(real values) { return _mm512_maskz_sqrt_ps(0xFFFF, values); }
inline real floor(real values) { return _mm512_mask_floor_ps(values, 0xFFFF, values); }
inline real mul_add(real a, real b, real c) { return _mm512_fmadd_ps(a, b, c); }
#elif LANES == 8
inline bool has_any(mask lanes) { return _mm256_movemask_ps(as_real(lanes)) != 0; }
inline real sqrt(real values) { return _mm256_sqrt_ps(values); }
inline real floor(real values) { return _mm256_floor_ps(values); }
inline real mul_add(real a, real b, real c) { return _mm256_fmadd_ps(a, b, c); }
#else
inline bool has_any(mask lanes) { return bits_set(lanes) != 0; }
inline real sqrt(real a) { return real{sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])}; }
inline real floor(real a) { return real{floor(a[0]), floor(a[1]), floor(a[2]), floor(a[3])}; }
#endif
// clang-format on

// Whole rows are loaded and transposed, four lanes at a time. The places of a second vector are from LANES
// up.
#define ROW_OF(lane) quad_at(table + index[lane])
#define TWO_ROWS_OF(lane) __builtin_shufflevector(ROW_OF(lane), ROW_OF((lane) + 4), 0, 1, 2, 3, 4, 5, 6, 7)
#define TWO_FOURS(a, b, c, d) a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4
#if LANES == 4
#define ROWS_OF ROW_OF
#define EACH_FOUR(a, b, c, d) a, b, c, d
#elif LANES == 8
#define ROWS_OF TWO_ROWS_OF
#define EACH_FOUR TWO_FOURS
#else
#define EACH_FOUR(a, b, c, d) TWO_FOURS(a, b, c, d), TWO_FOURS((a) + 8, (b) + 8, (c) + 8, (d) + 8)
#define ROWS_OF(lane) \
    __builtin_shufflevector(TWO_ROWS_OF(lane), TWO_ROWS_OF((lane) + 8), EACH_FOUR(0, 1, 2, 3))
#endif
#define INTERLEAVED(a, b, from) \
    __builtin_shufflevector(a, b, EACH_FOUR(from, LANES + (from), (from) + 1, LANES + (from) + 1))
#define PAIRED(a, b, from) \
    __builtin_shufflevector(a, b, EACH_FOUR(from, (from) + 1, LANES + (from), LANES + (from) + 1))

inline real4 gather(const float4* table, integer index) {
    const real a = ROWS_OF(0), b = ROWS_OF(1), c = ROWS_OF(2), d = ROWS_OF(3);
    const real ab_xy = INTERLEAVED(a, b, 0), cd_xy = INTERLEAVED(c, d, 0);
    const real ab_zw = INTERLEAVED(a, b, 2), cd_zw = INTERLEAVED(c, d, 2);
    return {PAIRED(ab_xy, cd_xy, 0), PAIRED(ab_xy, cd_xy, 2), PAIRED(ab_zw, cd_zw, 0),
            PAIRED(ab_zw, cd_zw, 2)};
}
