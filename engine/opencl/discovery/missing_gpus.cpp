#include "engine/opencl/discovery/missing_gpus.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/opencl/discovery/twins.hpp"

namespace equilux {

namespace {

const char* gpu_name(os::GpuMaker maker) {
    using enum os::GpuMaker;
    return maker == Nvidia ? "NVIDIA GPU" : maker == Amd ? "AMD GPU" : maker == Intel ? "Intel GPU" : "GPU";
}

}  // namespace

void add_missing_gpus(std::vector<Device>& devices, const std::vector<os::SystemGpu>& system) {
    for (Device& gpu : devices) {
        if (gpu.info.type != DeviceType::Gpu || gpu.exclusion.empty()) continue;
        gpu.lacks_driver = std::ranges::none_of(devices, [&](const Device& other) {
            return other.exclusion.empty() && same_hardware(gpu, other, devices);
        });
        if (gpu.lacks_driver) gpu.exclusion += "; install its maker's current OpenCL driver";
    }
    for (const os::SystemGpu& gpu : system) {
        const bool listed = std::ranges::any_of(devices, [&](const Device& device) {
            return device.info.type == DeviceType::Gpu &&
                   (device.maker == gpu.maker || gpu.maker == os::GpuMaker::Unknown);
        });
        if (listed) continue;
        devices.push_back({.info = {.name = gpu_name(gpu.maker), .type = DeviceType::Gpu},
                           .platform = "no driver",
                           .driver = "none",
                           .exclusion = gpu.advice,
                           .maker = gpu.maker,
                           .lacks_driver = true});
    }
}

std::vector<std::string> missing_gpu_warnings(const std::vector<Device>& devices) {
    std::vector<std::string> warnings;
    for (const Device& gpu : devices) {
        if (gpu.lacks_driver)
            warnings.push_back(
                fmt::format("{} ({}) cannot be used: {}", gpu.info.id, gpu.info.name, gpu.exclusion));
    }
    return warnings;
}

}  // namespace equilux
