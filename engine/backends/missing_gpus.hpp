#pragma once

#include <string>
#include <vector>

#include "engine/device/device.hpp"

namespace equilux {

/// Sets Device::lacks_driver for the GPUs that no runtime can use. One that no runtime lists at all is added,
/// excluded, with the remedy as its reason.
void add_missing_gpus(std::vector<Device>& devices, const std::vector<os::SystemGpu>& system);

/// A sentence for each of those.
std::vector<std::string> missing_gpu_warnings(const std::vector<Device>& devices);

}  // namespace equilux
