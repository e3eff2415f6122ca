#include "engine/backends/missing_gpus.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/backends/opencl/identification.hpp"
#include "engine/backends/twins.hpp"

namespace equilux {

namespace {

const char* gpu_name(os::GpuMaker maker) {
    using enum os::GpuMaker;
    return maker == Nvidia ? "NVIDIA GPU" : maker == Amd ? "AMD GPU" : maker == Intel ? "Intel GPU" : "GPU";
}

/// Each once, however many runtimes list it.
int cards_listed(const std::vector<Device>& devices, os::GpuMaker maker) {
    int count = 0;
    for (auto gpu = devices.begin(); gpu != devices.end(); ++gpu) {
        if (gpu->info.type != DeviceType::Gpu || (gpu->maker != maker && maker != os::GpuMaker::Unknown))
            continue;
        const auto is_twin = [&](const Device& earlier) { return same_hardware(*gpu, earlier, devices); };
        count += std::none_of(devices.begin(), gpu, is_twin) ? 1 : 0;
    }
    return count;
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
        // A launcher's variables may leave out some of the cards that a process can open.
        if (cards_listed(devices, gpu.maker) >= (visible_gpu_variables().empty() ? gpu.count : 1)) continue;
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
