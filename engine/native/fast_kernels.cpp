#ifdef __SSE2__
#include <pmmintrin.h>
#endif

#define EXACT 0
#include "engine/native/host_kernels.hpp"

namespace equilux {

void run_fast_kernel(const HostLaunch& launch, int work_item) {
#ifdef __SSE2__
    // Denormals are slow on x86, and a compact node's spare lanes are full of them. The same thread may run
    // exact kernels next, which need them back.
    const unsigned standard = _mm_getcsr();
    _mm_setcsr(standard | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    kernel::run_kernel(launch, work_item);
    _mm_setcsr(standard);
#else
    kernel::run_kernel(launch, work_item);
#endif
}

}  // namespace equilux
