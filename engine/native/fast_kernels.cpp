#define EXACT 0
#include "engine/native/host_kernels.hpp"

namespace equilux {

void run_fast_kernel(const HostLaunch& launch, int work_item) {
    kernel::run_kernel(launch, work_item);
}

}  // namespace equilux
