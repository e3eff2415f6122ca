#pragma once

// What kernels/math/lanes.cl, approximations.cl and OpenCL's built-ins give the kernels, in C++ and for one
// lane, so that the host can compile the same source. EXACT chooses its arithmetic.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <climits>
#include <cmath>
#include <cstdint>

#include "engine/host_kernels/fused_multiply_add.hpp"
#include "kernels/learn/layout.h"
#include "kernels/light/records.h"
#include "kernels/medium/layout.h"
#include "kernels/photon/layout.h"
#include "kernels/types.h"

#define __kernel inline
#define INLINE inline
#define OUT_OF_LINE inline
#define KERNEL_BODY inline
#define INLINE_ON_GPU inline
#define POOLS_PATHS 0
#define ANY_WIDTH inline
#define ALSO_FOR_FLOAT(name)
#define CONSTANT_TABLE static constexpr
#define UNROLL
#define LANES 1
#define ON_CPU 1
#define ON_NVIDIA 0
#define COMPACT_NODES 1
#define ANY(lanes) (lanes)
#define REAL(value) static_cast<float>(value)
#define INTEGER(value) static_cast<int>(value)
#define BITS(value) static_cast<uint>(value)
#define FLOAT4(value) (float4{value, value, value, value})

namespace equilux::kernel {

// The two builds define the same names differently.
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces,misc-anonymous-namespace-in-header)

using real = float;
using integer = int;
using bits = uint;
using ushort = std::uint16_t;
using mask = int;
using real4 = float4;
using std::fabs;
using std::floor;
using std::isnan;

// clang-format off
inline int to_integer(float value) { return static_cast<int>(value); }
inline float to_real(int value) { return static_cast<float>(value); }
inline float as_real(auto value) { return std::bit_cast<float>(value); }
inline float as_float(auto value) { return std::bit_cast<float>(value); }
inline int as_integer(auto value) { return std::bit_cast<int>(value); }
inline int as_int(auto value) { return std::bit_cast<int>(value); }
inline uint as_bits(auto value) { return std::bit_cast<uint>(value); }
inline uint as_uint(auto value) { return std::bit_cast<uint>(value); }

// By value: std::min and std::max return references, of which GCC makes branches.
template <typename Number> Number min(Number a, Number b) { return b < a ? b : a; }
template <typename Number> Number max(Number a, Number b) { return a < b ? b : a; }

inline float fma(float a, float b, float c) { return fused_multiply_add(a, b, c); }
inline uint mul_hi(uint a, uint b) { return static_cast<uint>(std::uint64_t{a} * b >> 32); }

inline uint atomic_add(uint* counter, uint value) { return std::atomic_ref(*counter).fetch_add(value, std::memory_order_relaxed); }
inline uint atomic_inc(uint* counter) { return atomic_add(counter, 1); }
inline uint atomic_xchg(uint* word, uint value) { return std::atomic_ref(*word).exchange(value, std::memory_order_relaxed); }
inline uint clz(uint value) { return static_cast<uint>(std::countl_zero(value)); }
inline real4 gather(const float4* table, int index) { return table[index]; }

// A float4 is worked on as one of the compiler's vectors. GCC would send a bit_cast of it through memory.
using Floats [[gnu::vector_size(16)]] = float;
using Ints [[gnu::vector_size(16)]] = int;
inline Floats floats(float4 a) { return Floats{a.x, a.y, a.z, a.w}; }
inline Ints ints(float4 a) { return std::bit_cast<Ints>(floats(a)); }
inline float4 as_float4(auto vector) { const auto a = std::bit_cast<Floats>(vector); return {a[0], a[1], a[2], a[3]}; }

inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
inline float4 operator*(float4 a, float4 b) { return as_float4(floats(a) * floats(b)); }
inline float4 operator+(float4 a, float4 b) { return as_float4(floats(a) + floats(b)); }
inline float4 operator-(float4 a, float4 b) { return as_float4(floats(a) - floats(b)); }
inline float4 operator*(float4 a, float b) { return as_float4(floats(a) * b); }
inline float4 operator+(float4 a, float b) { return as_float4(floats(a) + b); }
inline float4 entry_or(float4 enter, float4 leave, float missed) { return as_float4(ints(enter) - 8 <= ints(leave) ? ints(enter) : ints(FLOAT4(missed))); }

#if EXACT
inline float mul_add(float a, float b, float c) { return fused_multiply_add(a, b, c); }
inline float4 mul_add(float4 a, float4 b, float4 c) { return {mul_add(a.x, b.x, c.x), mul_add(a.y, b.y, c.y), mul_add(a.z, b.z, c.z), mul_add(a.w, b.w, c.w)}; }
inline float4 sooner(float4 a, float4 b) { return as_float4(ints(a) < ints(b) ? ints(a) : ints(b)); }
inline float4 later(float4 a, float4 b) { return as_float4(ints(a) > ints(b) ? ints(a) : ints(b)); }
#else
inline float4 sooner(float4 a, float4 b) { return as_float4(floats(a) < floats(b) ? floats(a) : floats(b)); }
inline float4 later(float4 a, float4 b) { return as_float4(floats(a) > floats(b) ? floats(a) : floats(b)); }
inline float mul_add(float a, float b, float c) { return a * b + c; }
inline float4 mul_add(float4 a, float4 b, float4 c) { return a * b + c; }
inline float lesser(float a, float b) { return a < b ? a : b; }
inline float greater(float a, float b) { return a > b ? a : b; }
inline float fast_recip(float value) { return 1 / value; }
inline float fast_div(float above, float below) { return above / below; }
inline float4 fast_div(float4 above, float below) { return above * (1 / below); }
inline float fast_sqrt(float value) { return value >= 0 ? std::sqrt(value) : NAN; }
inline float fast_rsqrt(float value) { return 1 / std::sqrt(value); }
inline float fast_exp2(float value) { return std::exp2(value); }
inline float fast_log2(float value) { return std::log2(value); }
#endif
// clang-format on

inline float4 biased_bytes(uint four) {
    using Bytes [[gnu::vector_size(16)]] = std::uint8_t;
    using Shorts [[gnu::vector_size(16)]] = std::uint16_t;
    // Two interleavings, which are an instruction each on any CPU.
    const auto bytes = std::bit_cast<Bytes>(Ints{as_int(four)});
    const auto low = std::bit_cast<Shorts>(
        __builtin_shufflevector(Bytes{}, bytes, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
    const Shorts high = Shorts{} + static_cast<std::uint16_t>(as_uint(to_real(BYTE_BIAS)) >> 16);
    return as_float4(__builtin_shufflevector(low, high, 0, 8, 1, 9, 2, 10, 3, 11));
}

}  // namespace

}  // namespace equilux::kernel
