#include "engine/host_kernels/common_kernels.hpp"

#define EXACT 0
#define WITHOUT_RARE_FEATURES
#include "engine/host_kernels/host_kernels.hpp"

namespace equilux {

void run_common_kernel(const HostLaunch& launch, int work_item) {
    kernel::run_kernel(launch, work_item);
}

}  // namespace equilux
