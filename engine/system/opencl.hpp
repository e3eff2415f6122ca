#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace equilux::os {

struct OpenClSetup {
    bool has_loader = true;  ///< If not, no OpenCL function may be called.
    /// The system's message for each driver that is named somewhere and cannot be loaded.
    std::vector<std::string> load_failures;
    /// For another process that is to find the same devices. Loaders cut up the lists in the real environment
    /// as they read them.
    std::vector<std::string> environment;
};

/// To be called before any OpenCL function. The first call shows the loader the drivers that it would miss.
const OpenClSetup& prepare_opencl();

/// The GPUs' device files that this process may open, on a system that can hide some.
std::string permitted_gpu_files();

/// What to install for an OpenCL CPU device.
std::string_view cpu_runtime_name();

}  // namespace equilux::os
