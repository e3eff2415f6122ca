// The memory that a launch's pools of paths take. It is OpenCL C and C++ at once.
#ifndef EQUILUX_INTEGRATOR_POOL_H
#define EQUILUX_INTEGRATOR_POOL_H

#ifndef __OPENCL_VERSION__
namespace equilux::kernel {
#endif

enum {
    POOL_BYTES_PER_PATH = 976,
    POOL_BYTES_PER_ITEM = 176,  // for its search, after all the pools
};

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
