// The built-in device's fast kernels, for any processor.

#include "engine/host_kernels/host_prelude.hpp"

#define EXACT 0
#define LANES 4
#define FUSES EQUILUX_ALWAYS_FUSES
#include "engine/host_kernels/host_kernels.hpp"

void equilux::run_four_lanes(const HostLaunch& launch, int work_item) {
    kernel::run_kernel(launch, work_item);
}
