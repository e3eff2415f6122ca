#pragma once

#include <memory>
#include <vector>

#include "engine/opencl/discovery/devices.hpp"

namespace equilux {

/// The workers that the devices in use will make. Throws, with the reasons, if there is none.
std::vector<WorkerInfo> require_workers(const std::vector<Device>& devices);

/// A worker for each chosen device of this machine. Throws, with the reasons, if there is none.
std::vector<std::unique_ptr<Worker>> local_workers(const DeviceChoice& choice);

}  // namespace equilux
