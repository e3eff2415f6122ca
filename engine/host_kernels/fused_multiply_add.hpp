#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace equilux {

/// std::fma, for MinGW, whose own rounds more than once. A sum in double precision that is not exact is moved
/// off any tie, after which rounding it again is right.
inline float multiply_add_in_double(float a, float b, float c) {
    const double product = static_cast<double>(a) * b;  // exact
    const double sum = product + c;
    auto bits = std::bit_cast<std::uint64_t>(sum);
    // Only a sum that lies on a float, or halfway between two, can have been moved across such a point.
    if ((bits & 0xfffffff) != 0) [[likely]]
        return static_cast<float>(sum);
    const double from_c = sum - product;
    const double lost = (product - (sum - from_c)) + (c - from_c);
    if (lost > 0 || lost < 0) bits += (lost > 0) == (sum > 0) ? 1 : -1;
    return static_cast<float>(std::bit_cast<double>(bits));
}

inline float fused_multiply_add(float a, float b, float c) {
#ifdef __x86_64__
    // The build is for any x86-64, so std::fma would be a call, which spills every float in a register.
    if (__builtin_cpu_supports("fma")) [[likely]] {
        asm volatile("vfmadd231ss %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
        return c;
    }
#endif
#ifdef __MINGW32__
    return multiply_add_in_double(a, b, c);
#else
    return std::fma(a, b, c);
#endif
}

}  // namespace equilux
