#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/opencl/discovery/devices.hpp"

namespace equilux {

/// The workers that the devices in use will make. Throws, with the reasons, if there is none.
std::vector<WorkerInfo> require_workers(const std::vector<Device>& devices);

using Warn = std::function<void(const std::string&)>;

/// A worker for each chosen device of this machine, and then their substitutes. It warns of each GPU that
/// cannot be used. Throws, with the reasons, if there is no worker.
std::vector<std::unique_ptr<Worker>> local_workers(const DeviceChoice& choice, const Warn& warn);

}  // namespace equilux
