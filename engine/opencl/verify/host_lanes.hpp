#pragma once

// What kernels/math/lanes.cl, approximations.cl and OpenCL's built-ins give the kernels, in C++ and for one
// lane, so that the host can compile the same source. Its arithmetic is the exact one.

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <functional>

#include "kernels/types.h"

#define __global
#define INLINE inline
#define OUT_OF_LINE inline
#define ANY_WIDTH inline
#define ALSO_FOR_FLOAT(name)
#define UNROLL
#define LANES 1
#define ON_CPU 1
#define EXACT 1
#define COMPACT_NODES 1
#define ANY(lanes) (lanes)
#define REAL(value) static_cast<float>(value)
#define INTEGER(value) static_cast<int>(value)
#define BITS(value) static_cast<uint>(value)
#define FLOAT4(value) (float4{value, value, value, value})

namespace equilux::kernel {

using real = float;
using integer = int;
using bits = uint;
using mask = int;
using real4 = float4;
using std::fabs;
using std::floor;
using std::max;
using std::min;

// clang-format off
inline int to_integer(float value) { return static_cast<int>(value); }
inline float to_real(int value) { return static_cast<float>(value); }
inline float as_real(auto value) { return std::bit_cast<float>(value); }
inline float as_float(auto value) { return std::bit_cast<float>(value); }
inline int as_integer(auto value) { return std::bit_cast<int>(value); }
inline int as_int(auto value) { return std::bit_cast<int>(value); }
inline uint as_bits(auto value) { return std::bit_cast<uint>(value); }
inline uint as_uint(auto value) { return std::bit_cast<uint>(value); }
inline uint mul_hi(uint a, uint b) { return static_cast<uint>(std::uint64_t{a} * b >> 32); }

inline float mul_add(float a, float b, float c) { return std::fma(a, b, c); }
inline real4 gather(const float4* table, int index) { return table[index]; }

inline float4 each(float4 a, float4 b, auto join) { return {join(a.x, b.x), join(a.y, b.y), join(a.z, b.z), join(a.w, b.w)}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
inline float4 operator*(float4 a, float4 b) { return each(a, b, std::multiplies{}); }
inline float4 operator+(float4 a, float4 b) { return each(a, b, std::plus{}); }
inline float4 operator-(float4 a, float4 b) { return each(a, b, std::minus{}); }
inline float4 operator*(float4 a, float b) { return a * FLOAT4(b); }
inline float4 operator+(float4 a, float b) { return a + FLOAT4(b); }
inline float4 mul_add(float4 a, float4 b, float4 c) { return {std::fma(a.x, b.x, c.x), std::fma(a.y, b.y, c.y), std::fma(a.z, b.z, c.z), std::fma(a.w, b.w, c.w)}; }
inline float4 sooner(float4 a, float4 b) { return each(a, b, [](float x, float y) { return as_int(x) < as_int(y) ? x : y; }); }
inline float4 later(float4 a, float4 b) { return each(a, b, [](float x, float y) { return as_int(x) > as_int(y) ? x : y; }); }
// clang-format on

inline float4 biased_bytes(float four) {
    const auto [x, y, z, w] = std::bit_cast<std::array<std::uint8_t, 4>>(four);
    return float4{to_real(x), to_real(y), to_real(z), to_real(w)} + BYTE_BIAS;
}

inline float4 entry_or(float4 enter, float4 leave, float missed) {
    return each(enter, leave,
                [missed](float in, float out) { return as_int(in) - 8 <= as_int(out) ? in : missed; });
}

}  // namespace equilux::kernel
