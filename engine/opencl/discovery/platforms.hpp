#pragma once

#include <string>
#include <vector>

#include "engine/opencl/discovery/device.hpp"

namespace equilux {

struct PlatformDevices {
    std::vector<Device> devices;  ///< Undivided, and without ids.
    std::string trouble;          ///< With a platform that could not list its own, in brackets.
};

PlatformDevices list_platform_devices();

}  // namespace equilux
