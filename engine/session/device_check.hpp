#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/opencl/discovery/device.hpp"

namespace equilux {

/// Renders the check scenes on each device that is not excluded, in fast and in exact arithmetic, and
/// compares the pictures with the host's. Gives the report a line at a time, and returns whether everything
/// passed.
bool check_devices(const std::vector<Device>& devices, const std::function<void(const std::string&)>& print);

}  // namespace equilux
