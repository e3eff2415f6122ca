#include "engine/backends/opencl/identification.hpp"

#include <array>
#include <cstdlib>
#include <optional>

#include <fmt/format.h>

#include "engine/system/opencl.hpp"

namespace equilux {

namespace {

constexpr const char* amd_queries = "cl_amd_device_attribute_query";

template <typename Value>
std::optional<Value> query(const cl::Device& device, const char* extension, cl_device_info name) {
    Value value{};
    if (device.getInfo<CL_DEVICE_EXTENSIONS>().find(extension) == std::string::npos ||
        clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) != CL_SUCCESS) {
        return std::nullopt;
    }
    return value;
}

std::string uuid_of(const cl::Device& device) {
    const auto words = query<std::array<cl_uint, 4>>(device, "cl_khr_device_uuid", CL_DEVICE_UUID_KHR);
    return words ? fmt::format("cl_khr_device_uuid {:x}", fmt::join(*words, ":")) : "";
}

}  // namespace

std::string product_name(const cl::Device& device) {
    // ROCm's name for a card is its instruction set, such as gfx1030.
    const std::string name = device.getInfo<CL_DEVICE_NAME>();
    const auto board = query<std::array<char, 256>>(device, amd_queries, CL_DEVICE_BOARD_NAME_AMD);
    return board && board->front() != 0 ? fmt::format("{:.255} ({})", board->data(), name) : name;
}

std::string hardware_address(const cl::Device& device) {
    // Runtimes agree on a card's PCI address, but each may make up its own UUID.
    if (const auto pci =
            query<std::array<cl_uint, 4>>(device, "cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR))
        return fmt::format("cl_khr_pci_bus_info {:x}:{:x}:{:x}.{:x}", (*pci)[0], (*pci)[1], (*pci)[2],
                           (*pci)[3]);
    struct AmdTopology {
        cl_uint type;  // 1 for PCIe
        std::array<cl_uchar, 17> unused;
        cl_uchar bus, device, function;
    };
    if (const auto pci = query<AmdTopology>(device, amd_queries, CL_DEVICE_TOPOLOGY_AMD);
        pci && pci->type == 1)
        return fmt::format("{} ?:{:x}:{:x}.{:x}", amd_queries, pci->bus, pci->device, pci->function);
    return uuid_of(device);
}

int compute_capability(const cl::Device& device) {
    return static_cast<int>(
        query<cl_uint>(device, "cl_nv_device_attribute_query", CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)
            .value_or(0));
}

std::string visible_gpu_variables() {
    std::string text;
    for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                             "CUDA_VISIBLE_DEVICES", "ZE_AFFINITY_MASK"}) {
        if (const char* value = std::getenv(name)) text += fmt::format(" {}={}", name, value);
    }
    return text;
}

std::string instance_of(const cl::Device& device) {
    const std::string uuid = uuid_of(device);
    return uuid.empty() ? visible_gpu_variables() + ' ' + os::permitted_gpu_files() : uuid;
}

}  // namespace equilux
