#pragma once

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace equilux {

/// Denormals are slow on x86, and fast kernels flush them on every CPU device. The same thread may run exact
/// kernels next, which need them back.
class FlushedDenormals {
#ifdef __SSE2__
public:
    FlushedDenormals() { _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
    FlushedDenormals(const FlushedDenormals&) = delete;
    FlushedDenormals& operator=(const FlushedDenormals&) = delete;
    ~FlushedDenormals() { _mm_setcsr(standard_); }

private:
    unsigned standard_ = _mm_getcsr();
#endif
};

}  // namespace equilux
