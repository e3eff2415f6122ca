#include "engine/backends/opencl/opencl_backend.hpp"

#include <map>

#include <fmt/core.h>

#include "engine/backends/opencl/api.hpp"
#include "engine/backends/opencl/identification.hpp"
#include "engine/host_kernels/host_launch.hpp"
#include "engine/system/opencl.hpp"

namespace equilux {

namespace {

Device describe_device(const cl::Platform& platform, const cl::Device& source) {
    static const auto* const backend = new OpenClBackend;  // a hung worker may outlive the statics
    Device device{.backend = backend};
    device.info.name = product_name(source);
    const bool emulator = device.info.name.find("FPGA Emulation") != std::string::npos;
    // Oclgrind claims every type.
    const bool is_cpu = emulator || (source.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
    device.info.type = is_cpu ? DeviceType::Cpu : DeviceType::Gpu;
    device.info.compute_units = static_cast<int>(source.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
    device.default_units = device.info.compute_units;
    device.platform = platform.getInfo<CL_PLATFORM_NAME>();
    device.driver = platform.getInfo<CL_PLATFORM_VERSION>() + ", " + source.getInfo<CL_DRIVER_VERSION>();
    device.hardware_address = hardware_address(source);
    device.instance = instance_of(source);
    device.handle = source();
    device.maker = os::GpuMaker{source.getInfo<CL_DEVICE_VENDOR_ID>()};
    device.compute_capability = compute_capability(source);
    // Intel's compute unit is one execution unit, of 7 or 8 threads that are 8 or 16 wide.
    if (device.maker == os::GpuMaker::Intel) device.items_per_unit = 128;

    const cl_uint width = source.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
    // Twice the registers' width hides latency, and measures a little faster than their own.
    if (is_cpu && width >= 4) device.lanes = width >= 8 ? 16 : 8;
    device.fuses = !is_cpu || host_fuses();

    const std::string language = source.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
    if (emulator) {
        device.exclusion = "it only emulates an FPGA on the CPU";
    } else if (is_cpu && device.on_direct3d()) {
        device.exclusion = "it is a software rasteriser, and far slower than the built-in device";
    } else if (source.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) {
        device.exclusion = "its runtime says that it is not available";
    } else if (source.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) {
        device.exclusion = "it has no compiler";
    } else if (language.starts_with("OpenCL C 1.0") || language.starts_with("OpenCL C 1.1")) {
        device.exclusion = fmt::format("it has {}, and 1.2 is needed", language);
    }
    return device;
}

}  // namespace

PlatformDevices list_platform_devices() {
    if (!os::prepare_opencl().has_loader) return {};

    std::vector<cl::Platform> platforms;
    std::vector<Device> devices;
    std::string trouble;
    try {
        cl::Platform::get(&platforms);
    } catch (const cl::Error& error) {
        if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) trouble = fmt::format(" ({})", describe(error));
    }
    for (const cl::Platform& platform : platforms) {
        try {
            std::vector<cl::Device> found;
            platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
            std::map<std::string, int> alike;
            for (const cl::Device& source : found) {
                Device& device = devices.emplace_back(describe_device(platform, source));
                device.platform_index = static_cast<int>(&platform - platforms.data());
                device.instance += fmt::format(" #{}", alike[device.hardware_address + device.instance]++);
            }
        } catch (const cl::Error& error) {
            // A driver without its hardware must not hide the other platforms.
            trouble = fmt::format(" ({})", describe(error));
        }
    }
    return {devices, trouble};
}

}  // namespace equilux
