// An OpenCL layer that makes a healthy runtime misbehave, so that the program needs no hook for tests.
//   FAULT=kind          build, launch, wait, status, hang, stall, slow, corrupt, black, wrong,
//                       wrong-if-fast, wrong-photons or last-bit
//   FAULT_LAUNCH=N      from a device's Nth launch; by default its first
//   FAULT_SPARES=N      the first N sub-devices stay healthy
//   FAKE_GPUS=N         the first N devices claim to be GPUs
//   FAKE_GROUP_LIMIT=N  and those fail to launch larger work-groups
//   FAKE_MEMORY=N       and have only N bytes of memory
//   FAKE_ALLOCATION=N   and allow a table only N bytes in one buffer
//   FAKE_NAME=text      every device has this name
//   COMPILE_GATE=file   a GPU's compile adds a line to file.log, and does not end until the file exists
//   LOADS_TOGETHER=N    a GPU that loads a compiled program waits until N are doing so; each
//                       context that is made for a GPU is announced

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "kernels/types.h"
#include "tests/faults/layer_entry.hpp"

namespace {

using namespace std::chrono_literals;

std::vector<cl_device_id> gpus, spared;  // filled before any worker starts

// Each device is driven by one thread, which also makes its queues. A compiler's thread makes only a context.
thread_local bool victim = false, on_gpu = false;
thread_local std::size_t launches = 0;
thread_local equilux::kernel::KernelData altered;

bool holds(const std::vector<cl_device_id>& devices, cl_device_id device) {
    return std::ranges::find(devices, device) != devices.end();
}

/// A wrong path to a layer is ignored in silence, so tests look for this line.
bool announce(const char* kind) {
    std::fprintf(stderr, "fault fired: %s\n", kind);
    return true;
}

bool fires(const char* kind) {
    const char* fault = std::getenv("FAULT");
    return victim && fault != nullptr && std::string_view(fault) == kind &&
           launches >= setting("FAULT_LAUNCH") && announce(kind);
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                   cl_uint* count) {
    const cl_int result = next->clGetDeviceIDs(platform, type, room, devices, count);
    static std::once_flag listed;
    if (result == CL_SUCCESS && devices != nullptr)
        std::call_once(listed, [&] {
            gpus.assign(devices, devices + std::min<std::size_t>(room, setting("FAKE_GPUS")));
        });
    return result;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
    if (const char* fake = std::getenv("FAKE_NAME"); name == CL_DEVICE_NAME && fake != nullptr) {
        if (size != nullptr) *size = std::strlen(fake) + 1;
        if (value != nullptr) std::snprintf(static_cast<char*>(value), room, "%s", fake);
        return CL_SUCCESS;
    }
    const cl_int result = next->clGetDeviceInfo(device, name, room, value, size);
    if (name == CL_DEVICE_TYPE && value != nullptr && holds(gpus, device))
        *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && value != nullptr && holds(gpus, device) &&
        setting("FAKE_MEMORY") > 0)
        *static_cast<cl_ulong*>(value) = setting("FAKE_MEMORY");
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && value != nullptr && holds(gpus, device) &&
        setting("FAKE_ALLOCATION") > 0)
        *static_cast<cl_ulong*>(value) = setting("FAKE_ALLOCATION");
    return result;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error) {
    const std::size_t limit = setting("FAKE_ALLOCATION");
    const bool too_large = on_gpu && (flags & CL_MEM_READ_ONLY) != 0 && limit > 0 && size > limit;
    return next->clCreateBuffer(context, flags, too_large ? 0 : size, host, error);
}

cl_int create_parts(cl_device_id device, const cl_device_partition_property* how, cl_uint room,
                    cl_device_id* parts, cl_uint* count) {
    const cl_int result = next->clCreateSubDevices(device, how, room, parts, count);
    if (result == CL_SUCCESS && parts != nullptr && spared.empty())
        spared.assign(parts, parts + setting("FAULT_SPARES"));
    return result;
}

void drive(cl_device_id device) {
    victim = !holds(spared, device);
    on_gpu = holds(gpus, device);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, size_t, void*), void* data,
                          cl_int* error) {
    drive(devices[0]);
    if (on_gpu && setting("LOADS_TOGETHER") > 0) announce("context");
    return next->clCreateContext(properties, count, devices, notify, data, error);
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                              cl_int* error) {
    drive(device);
    return next->clCreateCommandQueue(context, device, properties, error);
}

void await_gate() {
    const char* gate = std::getenv("COMPILE_GATE");
    if (gate == nullptr) return;
    std::ofstream(gate + std::string(".log"), std::ios::app) << "compile\n";
    while (!std::filesystem::exists(gate)) {
        if (!std::filesystem::exists(gate + std::string(".log")))
            std::_Exit(1);  // the test has taken its folder away
        std::this_thread::sleep_for(10ms);
    }
}

void await_other_loads() {
    static std::atomic<std::size_t> loading = 0;
    const std::size_t wanted = setting("LOADS_TOGETHER");
    if (wanted == 0) return;
    ++loading;
    for (int tries = 0; loading < wanted && tries < 1000; ++tries) std::this_thread::sleep_for(10ms);
    announce(loading >= wanted ? "loads together" : "loads alone");
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
    if (fires("build")) {
        std::fprintf(stderr, "options: %s\n", options);
        return CL_BUILD_PROGRAM_FAILURE;
    }
    std::size_t source_bytes = 0;
    next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &source_bytes);
    if (on_gpu) source_bytes > 1 ? await_gate() : await_other_loads();
    return next->clBuildProgram(program, count, devices, options, notify, data);
}

bool is_fast(cl_kernel kernel) {
    cl_program program = nullptr;
    cl_device_id device = nullptr;
    std::string options(1 << 16, 0);
    next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void*>(&program),
                          nullptr);
    next->clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), static_cast<void*>(&device),
                           nullptr);
    next->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, options.size(), options.data(),
                                nullptr);
    return options.find("EXACT=0") != std::string::npos;
}

bool traces_photons(cl_kernel kernel) {
    std::string name(64, 0);
    next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    return name.starts_with("trace_photons");
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    if (size != sizeof altered) return next->clSetKernelArg(kernel, index, size, value);
    // The sums that come of this are consistent with their checksum: only a known answer can tell.
    std::memcpy(&altered, value, size);
    if (fires("wrong") || (fires("wrong-if-fast") && is_fast(kernel))) altered.corner.x += 0.05F;
    if (traces_photons(kernel) && fires("wrong-photons")) altered.segment_limit = 0;
    if (fires("last-bit")) altered.corner.x = std::nextafter(altered.corner.x, 0.0F);
    return next->clSetKernelArg(kernel, index, size, &altered);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
              cl_event* event) {
    ++launches;
    if (fires("launch")) return CL_OUT_OF_RESOURCES;
    if (on_gpu && *local > setting("FAKE_GROUP_LIMIT") && announce("work-group")) return CL_OUT_OF_RESOURCES;
    // PoCL would compile the kernel again for each size that a GPU's tuning tries.
    const std::array<size_t, 3> one{1, 1, 1}, few{8, 1, 1};
    return next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, on_gpu ? few.data() : global,
                                        on_gpu ? one.data() : local, wait_count, waits, event);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                   void* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const bool corrupts = fires("corrupt"), blackens = fires("black");
    const cl_int result = next->clEnqueueReadBuffer(queue, buffer, corrupts || blackens ? CL_TRUE : blocking,
                                                    offset, size, host, wait_count, waits, event);
    if (corrupts) static_cast<char*>(host)[size / 2] ^= 4;
    if (blackens) {
        std::memset(static_cast<char*>(host) + equilux::kernel::TALLY_BYTES, 0,
                    size - equilux::kernel::TALLY_BYTES);
        static_cast<equilux::kernel::Tally*>(host)->checksum = 0;
    }
    return result;
}

cl_int wait_for(cl_uint count, const cl_event* events) {
    const cl_int result = next->clWaitForEvents(count, events);
    if (fires("hang")) std::this_thread::sleep_for(24h);
    if (fires("slow")) std::this_thread::sleep_for(50ms);
    thread_local bool stalled = false;
    if (!stalled && fires("stall")) {
        stalled = true;
        std::this_thread::sleep_for(1500ms);
    }
    return fires("wait") ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : result;
}

cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void* value, size_t* size) {
    const cl_int result = next->clGetEventInfo(event, name, room, value, size);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && fires("status"))
        *static_cast<cl_int*>(value) = CL_DEVICE_NOT_AVAILABLE;
    return result;
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
    ours.clGetDeviceIDs = get_devices;
    ours.clGetDeviceInfo = get_device_info;
    ours.clCreateSubDevices = create_parts;
    ours.clCreateContext = create_context;
    ours.clCreateCommandQueue = create_queue;
    ours.clCreateBuffer = create_buffer;
    ours.clBuildProgram = build;
    ours.clSetKernelArg = set_argument;
    ours.clEnqueueNDRangeKernel = launch;
    ours.clEnqueueReadBuffer = read_buffer;
    ours.clWaitForEvents = wait_for;
    ours.clGetEventInfo = get_event_info;
}
