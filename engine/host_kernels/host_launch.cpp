#include "engine/host_kernels/host_launch.hpp"

#include "engine/host_kernels/flushed_denormals.hpp"

namespace equilux {

int host_lanes() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        const bool has_avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                                __builtin_cpu_supports("avx512vl");
        return has_avx512 ? 16 : 8;
    }
#endif
    return 4;
}

bool host_fuses() {
    return EQUILUX_ALWAYS_FUSES != 0 || host_lanes() > 4;
}

void run_fast_kernel(const HostLaunch& launch, int work_item) {
    [[maybe_unused]] const FlushedDenormals flushed;
#ifdef __x86_64__
    if (launch.lanes == 16) return run_sixteen_lanes(launch, work_item);
    if (launch.lanes == 8) return run_eight_lanes(launch, work_item);
#endif
    run_four_lanes(launch, work_item);
}

}  // namespace equilux
