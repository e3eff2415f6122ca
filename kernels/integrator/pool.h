// The memory that a launch's pools of paths take. It is OpenCL C and C++ at once.
#ifndef EQUILUX_INTEGRATOR_POOL_H
#define EQUILUX_INTEGRATOR_POOL_H

#ifndef __OPENCL_VERSION__
namespace equilux::kernel {
#endif

enum {
    POOL_BYTES_PER_PATH = 1168,
    POOL_BYTES_PER_ITEM = 512,  // for what it has not finished, after all the pools
    POOL_LOCAL_BYTES = 1280,
};

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
