#pragma once

#include <string>
#include <string_view>

namespace equilux::os {

/// To be called once, before any OpenCL function. None may be called if this is false: the system has no
/// loader.
bool prepare_opencl();

/// The GPUs' device files that this process may open, on a system that can hide some.
std::string permitted_gpu_files();

/// What to install for an OpenCL CPU device.
std::string_view cpu_runtime_name();

}  // namespace equilux::os
