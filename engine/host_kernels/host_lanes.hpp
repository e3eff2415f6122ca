#pragma once

// What kernels/math/lanes.cl, approximations.cl and OpenCL's built-ins give the kernels, in C++, so that the
// host can compile the same source. The file that includes this sets EXACT, and for vectors LANES and FUSES.

#include "engine/host_kernels/lane_headers.hpp"

#define __kernel inline
#define POOLS_PATHS 0
#define CONSTANT_TABLE static constexpr
#define ON_CPU 1
#define ON_NVIDIA 0
#define COMPACT_NODES EXACT
#define FLOAT4(value) filled_row(value)
#ifndef LANES
#define LANES 1
#define FUSES EXACT
#endif
#define INLINE inline
#define OUT_OF_LINE inline
#define UNROLL
#define PREFETCH(address) __builtin_prefetch(reinterpret_cast<const void*>(address))
#define ANY_WIDTH INLINE
#define KERNEL_BODY OUT_OF_LINE
#define INLINE_ON_GPU OUT_OF_LINE

namespace equilux::kernel {

// The two builds define the same names differently.
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces,misc-anonymous-namespace-in-header)

using ushort = std::uint16_t;
using std::fabs;
using std::floor;
using std::isnan;
using std::sqrt;

// clang-format off
inline float as_float(auto value) { return __builtin_bit_cast(float, value); }
inline int as_int(auto value) { return __builtin_bit_cast(int, value); }
inline uint as_uint(auto value) { return __builtin_bit_cast(uint, value); }

// By value: std::min and std::max return references, of which GCC makes branches.
template <typename Number> inline Number min(Number a, Number b) { return b < a ? b : a; }
template <typename Number> inline Number max(Number a, Number b) { return a < b ? b : a; }

inline float fma(float a, float b, float c) { return LANES > 4 ? __builtin_fmaf(a, b, c) : fused_multiply_add(a, b, c); }
inline uint mul_hi(uint a, uint b) { return static_cast<uint>(std::uint64_t{a} * b >> 32); }
inline uint atomic_add(uint* counter, uint value) { return std::atomic_ref(*counter).fetch_add(value, std::memory_order_relaxed); }
inline uint atomic_inc(uint* counter) { return atomic_add(counter, 1); }
inline uint atomic_xchg(uint* word, uint value) { return std::atomic_ref(*word).exchange(value, std::memory_order_relaxed); }
inline uint clz(uint value) { return static_cast<uint>(std::countl_zero(value)); }
inline int popcount(int value) { return __builtin_popcount(value); }

using quad [[gnu::vector_size(16)]] = float;
using quad_ints [[gnu::vector_size(16)]] = int;
inline quad QUAD(float value) { return quad{value, value, value, value}; }  // NOLINT(readability-identifier-naming)
inline quad as_quad(auto values) { return __builtin_bit_cast(quad, values); }
inline quad_ints as_quad_ints(auto values) { return __builtin_bit_cast(quad_ints, values); }
inline quad quad_at(const float4* row) { return *reinterpret_cast<const quad*>(row); }
inline quad_ints quad_ints_at(const int* four) { return *reinterpret_cast<const quad_ints*>(four); }
inline void store_quad(quad_ints values, int* place) { __builtin_memcpy(place, &values, sizeof values); }
inline quad sooner(quad a, quad b) { return as_quad(min(as_quad_ints(a), as_quad_ints(b))); }
inline quad later(quad a, quad b) { return as_quad(max(as_quad_ints(a), as_quad_ints(b))); }

#if !FUSES
template <typename Numbers> inline Numbers mul_add(Numbers a, Numbers b, Numbers c) { return a * b + c; }
#elif LANES > 4
inline float mul_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline quad mul_add(quad a, quad b, quad c) { return _mm_fmadd_ps(a, b, c); }
#else
inline float mul_add(float a, float b, float c) { return fused_multiply_add(a, b, c); }
inline quad mul_add(quad a, quad b, quad c) { return quad{mul_add(a[0], b[0], c[0]), mul_add(a[1], b[1], c[1]), mul_add(a[2], b[2], c[2]), mul_add(a[3], b[3], c[3])}; }
#endif

// A float4 is worked on as a quad. GCC would send a bit_cast of it through memory.
inline quad floats(float4 a) { return quad{a.x, a.y, a.z, a.w}; }
inline float4 as_float4(auto values) { const quad a = as_quad(values); return {a[0], a[1], a[2], a[3]}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
inline float4 filled_row(float value) { return {value, value, value, value}; }
inline float4 operator*(float4 a, float4 b) { return as_float4(floats(a) * floats(b)); }
inline float4 operator+(float4 a, float4 b) { return as_float4(floats(a) + floats(b)); }
inline float4 operator-(float4 a, float4 b) { return as_float4(floats(a) - floats(b)); }
inline float4 operator-(float4 a) { return as_float4(-floats(a)); }
inline float4 operator*(float4 a, float b) { return as_float4(floats(a) * b); }
inline float4 operator/(float4 a, float b) { return as_float4(floats(a) / b); }
inline float4 operator+(float4 a, float b) { return as_float4(floats(a) + b); }
inline float4 mul_add(float4 a, float4 b, float4 c) { return as_float4(mul_add(floats(a), floats(b), floats(c))); }
inline float4 sooner(float4 a, float4 b) { return as_float4(sooner(floats(a), floats(b))); }
inline float4 later(float4 a, float4 b) { return as_float4(later(floats(a), floats(b))); }
inline float4 entry_or(float4 enter, float4 leave, float missed) { return as_float4(as_quad_ints(floats(enter)) - 8 <= as_quad_ints(floats(leave)) ? floats(enter) : QUAD(missed)); }
// clang-format on

inline int bits_set(quad_ints values) {
#ifdef __SSE__
    return __builtin_ia32_movmskps(as_quad(values));
#else
    const quad_ints each = (values >> 31) & quad_ints{1, 2, 4, 8};
    return each[0] | each[1] | each[2] | each[3];
#endif
}

inline quad_ints in_order(quad_ints keys) {
    quad_ints other = __builtin_shufflevector(keys, keys, 1, 0, 3, 2);
    keys = __builtin_shufflevector(max(keys, other), min(keys, other), 0, 5, 2, 7);
    other = __builtin_shufflevector(keys, keys, 2, 3, 0, 1);
    keys = __builtin_shufflevector(max(keys, other), min(keys, other), 0, 1, 6, 7);
    other = __builtin_shufflevector(keys, keys, 0, 2, 1, 3);
    return __builtin_shufflevector(max(keys, other), min(keys, other), 0, 1, 6, 7);
}

inline quad_ints picked_by(quad_ints values, quad_ints keys) {
#if LANES > 4
    return as_quad_ints(_mm_permutevar_ps(as_quad(values), __builtin_bit_cast(__m128i, keys)));
#else
    keys &= 3;
    return quad_ints{values[keys[0]], values[keys[1]], values[keys[2]], values[keys[3]]};
#endif
}

inline float4 biased_bytes(uint four) {
    using Bytes [[gnu::vector_size(16)]] = std::uint8_t;
    using Shorts [[gnu::vector_size(16)]] = std::uint16_t;
    // Two interleavings, which are an instruction each on any CPU.
    const auto bytes = __builtin_bit_cast(Bytes, quad_ints{as_int(four)});
    const auto low = __builtin_bit_cast(Shorts, __builtin_shufflevector(Bytes{}, bytes, 0, 16, 1, 17, 2, 18,
                                                                        3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
    const Shorts high = Shorts{} + static_cast<std::uint16_t>(as_uint(float{BYTE_BIAS}) >> 16);
    return as_float4(__builtin_shufflevector(low, high, 0, 8, 1, 9, 2, 10, 3, 11));
}

#if LANES == 1
using real = float;
using integer = int;
using bits = uint;
using mask = int;
using real4 = float4;
#define ANY(lanes) (lanes)
#define REAL(value) static_cast<float>(value)
#define INTEGER(value) static_cast<int>(value)
#define BITS(value) static_cast<uint>(value)
// clang-format off
inline float to_real(int value) { return REAL(value); }
inline int to_integer(float value) { return INTEGER(value); }
inline float as_real(auto value) { return as_float(value); }
inline int as_integer(auto value) { return as_int(value); }
inline uint as_bits(auto value) { return as_uint(value); }
inline real4 gather(const float4* table, int index) { return table[index]; }
// clang-format on
#else
#include "engine/host_kernels/host_vectors.hpp"
#endif

}  // namespace

}  // namespace equilux::kernel
