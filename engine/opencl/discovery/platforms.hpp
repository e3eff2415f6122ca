#pragma once

#include <vector>

#include "engine/opencl/discovery/device.hpp"

namespace equilux {

/// Every device of every platform, undivided and without ids. Throws if there is no platform.
std::vector<Device> list_platform_devices();

}  // namespace equilux
