// The built-in device's fast kernels, for x86 processors with AVX-512.

#include "engine/host_kernels/host_prelude.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push( \
    __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,fma,bmi,bmi2,popcnt"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq,avx512bw,avx512vl,fma,bmi,bmi2,popcnt")
#endif

#define EXACT 0
#define LANES 16
#define FUSES 1
#include "engine/host_kernels/host_kernels.hpp"

void equilux::run_sixteen_lanes(const HostLaunch& launch, int work_item) {
    kernel::run_kernel(launch, work_item);
}

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
