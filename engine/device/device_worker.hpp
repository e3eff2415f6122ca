#pragma once

#include <memory>
#include <vector>

#include "engine/device/device.hpp"

namespace equilux {

/// A worker for each device that is not excluded, in the same order.
std::vector<std::unique_ptr<Worker>> make_workers(const std::vector<Device>& devices);

}  // namespace equilux
