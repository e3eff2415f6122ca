#pragma once

#include <string>

#include "engine/backends/opencl/api.hpp"
#include "engine/device/device.hpp"

// What a device is called and which hardware it is, which each maker's runtime tells in its own way.

namespace equilux {

std::string product_name(const cl::Device& device);

/// For Device::hardware_address.
std::string hardware_address(const cl::Device& device);

/// For Device::compute_capability.
int compute_capability(const cl::Device& device);

/// Those that are set, of the variables by which a launcher shows each process only some of a host's GPUs.
std::string visible_gpu_variables();

/// For Device::instance, apart from its place among devices that are alike in this too.
std::string instance_of(const cl::Device& device);

}  // namespace equilux
