// An OpenCL layer that makes the FAKE_GPUS of layer.cpp answer as other makers' do. FAKE_VENDOR is one of:
//   rocm    Named by instruction set, with only AMD's topology. Each two share a bus, in different domains.
//   intel   Each two are the tiles of one card, results arrive only in a wait, and an FPGA emulator follows.
//   apple   OpenCL 1.2 with no extensions, and all alike.
//   nvidia  Of the compute capability FAKE_CAPABILITY. PoCL cannot compile the kernels that it is given.
//   on12    Microsoft's OpenCLOn12, whose CPU is a software rasteriser.
// ROCR_VISIBLE_DEVICES or ZE_AFFINITY_MASK gives the number of the first.

#include <array>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "tests/faults/layer_entry.hpp"

namespace {

const std::string vendor = std::getenv("FAKE_VENDOR");
std::vector<cl_device_id> devices;

struct Answer {
    size_t room;
    void* value;
    size_t* size;

    cl_int bytes(const void* data, size_t length) const {
        if (size != nullptr) *size = length;
        if (value == nullptr) return CL_SUCCESS;
        if (room < length) return CL_INVALID_VALUE;
        std::memcpy(value, data, length);
        return CL_SUCCESS;
    }
    cl_int text(const char* words) const { return bytes(words, std::strlen(words) + 1); }
    cl_int operator()(const auto& data) const { return bytes(&data, sizeof data); }
};

constexpr cl_int unanswered = 1;

cl_int as_rocm(cl_device_info name, cl_uint number, const Answer& answer) {
    switch (name) {
        case CL_DEVICE_NAME:
            return answer.text("gfx942");
        case CL_DEVICE_BOARD_NAME_AMD:
            return answer.text("AMD Instinct MI300X");
        case CL_DEVICE_VENDOR_ID:
            return answer(cl_uint{0x1002});
        case CL_DEVICE_EXTENSIONS:
            return answer.text("cl_khr_fp64 cl_amd_device_attribute_query");
        case CL_DEVICE_TOPOLOGY_AMD:
            return answer(std::array<cl_uint, 6>{1, 0, 0, 0, 0, (0xc1 + number / 2) << 8});
        default:
            return unanswered;
    }
}

cl_int as_intel(cl_device_info name, cl_uint number, const Answer& answer) {
    switch (name) {
        case CL_DEVICE_NAME:
            return answer.text("Intel(R) Data Center GPU Max 1550");
        case CL_DEVICE_VENDOR_ID:
            return answer(cl_uint{0x8086});
        case CL_DEVICE_EXTENSIONS:
            return answer.text("cl_khr_pci_bus_info cl_khr_device_uuid");
        case CL_DEVICE_PCI_BUS_INFO_KHR:
            return answer(std::array<cl_uint, 4>{0, 0x29 + number / 2, 0, 0});
        case CL_DEVICE_UUID_KHR:
            return answer(std::array<cl_uint, 4>{0x8086, 0, 0x29 + number / 2, number % 2});
        default:
            return unanswered;
    }
}

cl_int as_apple(cl_device_info name, const Answer& answer) {
    if (name == CL_DEVICE_NAME) return answer.text("Apple M2");
    if (name == CL_DEVICE_EXTENSIONS) return answer.text("");
    if (name == CL_DEVICE_OPENCL_C_VERSION) return answer.text("OpenCL C 1.2 ");
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) return answer(size_t{256});
    return unanswered;
}

cl_int as_nvidia(cl_device_info name, const Answer& answer) {
    if (name == CL_DEVICE_VENDOR_ID) return answer(cl_uint{0x10de});
    if (name == CL_DEVICE_EXTENSIONS) return answer.text("cl_nv_device_attribute_query");
    if (name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)
        return answer(static_cast<cl_uint>(setting("FAKE_CAPABILITY")));
    return unanswered;
}

cl_int as_rasteriser(cl_device_info name, const Answer& answer) {
    return name == CL_DEVICE_NAME ? answer.text("Microsoft Basic Render Driver") : unanswered;
}

cl_int as_emulator(cl_device_info name, const Answer& answer) {
    if (name == CL_DEVICE_NAME) return answer.text("Intel(R) FPGA Emulation Device");
    return name == CL_DEVICE_TYPE ? answer(cl_device_type{CL_DEVICE_TYPE_ACCELERATOR}) : unanswered;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
    const Answer answer{room, value, size};
    const auto place = static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
    const auto number =
        static_cast<cl_uint>(place + setting("ROCR_VISIBLE_DEVICES") + setting("ZE_AFFINITY_MASK"));
    const cl_int result = vendor == "on12"                ? as_rasteriser(name, answer)
                          : place >= setting("FAKE_GPUS") ? as_emulator(name, answer)
                          : vendor == "rocm"              ? as_rocm(name, number, answer)
                          : vendor == "intel"             ? as_intel(name, number, answer)
                          : vendor == "nvidia"            ? as_nvidia(name, answer)
                                                          : as_apple(name, answer);
    return result != unanswered ? result : next->clGetDeviceInfo(device, name, room, value, size);
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                         size_t* size) {
    if (name != CL_PLATFORM_NAME) return next->clGetPlatformInfo(platform, name, room, value, size);
    static const std::map<std::string, const char*> names{{"rocm", "AMD Accelerated Parallel Processing"},
                                                          {"intel", "Intel(R) OpenCL Graphics"},
                                                          {"apple", "Apple"},
                                                          {"nvidia", "NVIDIA CUDA"},
                                                          {"on12", "OpenCLOn12"}};
    return Answer{room, value, size}.text(names.at(vendor));
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* found,
                   cl_uint* count) {
    const cl_int result = next->clGetDeviceIDs(platform, type, room, found, count);
    if (result == CL_SUCCESS && found != nullptr) devices.assign(found, found + room);
    return result;
}

struct HeldRead {
    std::vector<char> bytes;
    void* host;
};
thread_local std::map<cl_event, HeldRead> held_reads;

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                   void* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    if (event == nullptr)
        return next->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, wait_count, waits,
                                         event);
    HeldRead read{std::vector<char>(size), host};
    const cl_int result = next->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, read.bytes.data(),
                                                    wait_count, waits, event);
    held_reads[*event] = std::move(read);
    return result;
}

cl_int wait_for(cl_uint count, const cl_event* events) {
    const cl_int result = next->clWaitForEvents(count, events);
    if (const auto read = held_reads.extract(*events))
        std::ranges::copy(read.mapped().bytes, static_cast<char*>(read.mapped().host));
    return result;
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
    ours.clGetPlatformInfo = get_platform_info;
    ours.clGetDeviceIDs = get_devices;
    ours.clGetDeviceInfo = get_device_info;
    if (vendor != "intel") return;
    ours.clEnqueueReadBuffer = read_buffer;
    ours.clWaitForEvents = wait_for;
}
