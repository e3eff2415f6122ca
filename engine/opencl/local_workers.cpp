#include "engine/opencl/local_workers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/opencl/discovery/missing_gpus.hpp"
#include "engine/opencl/runtime/opencl_worker.hpp"

namespace equilux {

std::vector<WorkerInfo> require_workers(const std::vector<Device>& devices) {
    std::vector<WorkerInfo> workers;
    std::string reasons;
    for (const Device& device : devices) {
        if (device.exclusion.empty()) workers.push_back(device.info);
        reasons += fmt::format("\n  {} ({}): {}", device.info.id, device.info.name, device.exclusion);
    }
    const bool has_gpu = std::ranges::any_of(
        devices, [](const Device& device) { return device.info.type == DeviceType::Gpu; });
    if (workers.empty())
        throw std::runtime_error("no usable device" + reasons + (has_gpu ? "" : "\n  no GPU was found"));
    return workers;
}

std::vector<std::unique_ptr<Worker>> local_workers(const DeviceChoice& choice, const Warn& warn) {
    const std::vector<Device> devices = find_devices(choice);
    require_workers(devices);
    std::ranges::for_each(missing_gpu_warnings(devices), warn);
    return make_workers(with_substitutes(devices));
}

}  // namespace equilux
