#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace equilux::os {

/// PCI's vendor ids, which OpenCL uses too.
enum class GpuMaker : std::uint32_t { Unknown = 0, Amd = 0x1002, Nvidia = 0x10de, Intel = 0x8086 };

struct SystemGpu {
    GpuMaker maker = GpuMaker::Unknown;
    /// If OpenCL does not list it: the likeliest cause, and what to do about it.
    std::string advice;
    int count = 1;  ///< More only if it is sure that this process is given that many of the maker's.
};

/// The GPUs that the operating system knows of, whatever OpenCL says, with one entry for each maker. There
/// are none if the user has picked one driver.
std::vector<SystemGpu> system_gpus();

}  // namespace equilux::os
