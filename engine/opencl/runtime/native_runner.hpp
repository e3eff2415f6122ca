#pragma once

#include "engine/opencl/runtime/kernel_runner.hpp"

namespace equilux {

/// Runs the host's own build of the kernels, on threads that are bound to the device's NUMA node. Each group
/// of a launch is one thread.
std::unique_ptr<KernelRunner> make_native_runner(const Device& device);

}  // namespace equilux
