#pragma once

// What kernels/lanes.cl, approximations.cl and OpenCL's built-ins give the kernels, in C++ and for one lane,
// so that the host can compile the same source.

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>

#include "kernels/types.h"

#define __global
#define INLINE inline
#define OUT_OF_LINE inline
#define UNROLL
#define LANES 1
#define ON_CPU 1
#define ANY(lanes) (lanes)
#define REAL(value) static_cast<float>(value)
#define INTEGER(value) static_cast<int>(value)
#define BITS(value) static_cast<uint>(value)
#define ROW(value) (Row{value, value, value, value})

namespace equilux::kernel {

using real = float;
using integer = int;
using bits = uint;
using mask = int;
using Rows = Row;
using std::fabs;
using std::floor;
using std::max;
using std::min;

// clang-format off
inline float to_real(int value) { return static_cast<float>(value); }
inline float as_real(auto value) { return std::bit_cast<float>(value); }
inline float as_float(auto value) { return std::bit_cast<float>(value); }
inline int as_integer(auto value) { return std::bit_cast<int>(value); }
inline int as_int(auto value) { return std::bit_cast<int>(value); }
inline uint as_bits(auto value) { return std::bit_cast<uint>(value); }
inline uint as_uint(auto value) { return std::bit_cast<uint>(value); }
inline uint mul_hi(uint a, uint b) { return static_cast<uint>(std::uint64_t{a} * b >> 32); }

inline float lesser(float a, float b) { return a < b ? a : b; }
inline float greater(float a, float b) { return a > b ? a : b; }
inline float root_of(float value) { return value >= 0 ? std::sqrt(value) : NAN; }
inline float inverse_root(float value) { return 1 / std::sqrt(value); }
inline float ratio(float above, float below) { return above / below; }
inline float two_to_the(float value) { return std::exp2(value); }
inline float log_two(float value) { return std::log2(value); }
inline float native_sin(float angle) { return std::sin(angle); }
inline float native_cos(float angle) { return std::cos(angle); }
inline Rows gather(const Row* table, int index) { return table[index]; }

inline Row each(Row a, Row b, auto join) { return {join(a.x, b.x), join(a.y, b.y), join(a.z, b.z), join(a.w, b.w)}; }
inline Row make_row(float x, float y, float z, float w) { return {x, y, z, w}; }
inline Row operator*(Row a, Row b) { return each(a, b, std::multiplies{}); }
inline Row operator+(Row a, Row b) { return each(a, b, std::plus{}); }
inline Row operator-(Row a, Row b) { return each(a, b, std::minus{}); }
inline Row operator*(Row a, float b) { return a * ROW(b); }
inline Row operator+(Row a, float b) { return a + ROW(b); }
inline Row sooner(Row a, Row b) { return each(a, b, lesser); }
inline Row later(Row a, Row b) { return each(a, b, greater); }
// clang-format on

inline Row biased_bytes(float four) {
    const auto [x, y, z, w] = std::bit_cast<std::array<std::uint8_t, 4>>(four);
    return Row{to_real(x), to_real(y), to_real(z), to_real(w)} + BYTE_BIAS;
}

inline Row entry_or(Row enter, Row leave, float missed) {
    return each(enter, leave,
                [missed](float in, float out) { return as_int(in) - 8 <= as_int(out) ? in : missed; });
}

}  // namespace equilux::kernel
