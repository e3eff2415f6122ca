// An OpenCL layer that offers each GPU FAKE_COPIES times, so that one real card can stand for a machine of
// several. The copies have one handle, or with FAKE_OWN_HANDLES=1 a handle each, and so a context each, as
// real cards do.

#include <deque>
#include <vector>

#include "tests/faults/layer_entry.hpp"

namespace {

std::deque<cl_device_id>
    copies;  // a copy's handle is the address of its real one; filled before any worker starts

cl_device_id real(cl_device_id device) {
    for (cl_device_id& copy : copies) {
        if (reinterpret_cast<cl_device_id>(&copy) == device) return copy;
    }
    return device;
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                   cl_uint* count) {
    std::vector<cl_device_id> listed(64), offered;
    cl_uint found = 0;
    const cl_int result =
        next->clGetDeviceIDs(platform, type, static_cast<cl_uint>(listed.size()), listed.data(), &found);
    if (result != CL_SUCCESS) return result;
    listed.resize(found);
    for (cl_device_id device : listed) {
        cl_device_type own_type = 0;
        next->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof own_type, &own_type, nullptr);
        offered.push_back(device);
        for (std::size_t copy = 1; (own_type & CL_DEVICE_TYPE_GPU) != 0 && copy < setting("FAKE_COPIES");
             ++copy) {
            offered.push_back(setting("FAKE_OWN_HANDLES") == 0
                                  ? device
                                  : reinterpret_cast<cl_device_id>(&copies.emplace_back(device)));
        }
    }
    if (count != nullptr) *count = static_cast<cl_uint>(offered.size());
    if (devices != nullptr)
        std::copy_n(offered.begin(), std::min<std::size_t>(room, offered.size()), devices);
    return CL_SUCCESS;
}

/// Equilux never names more than one device in a call.
struct RealDevice {
    cl_device_id device = nullptr;

    const cl_device_id* of(const cl_device_id* named) {
        return named == nullptr ? nullptr : &(device = real(*named));
    }
    static cl_device_id of(cl_device_id named) { return real(named); }
    template <typename Other>
    static Other of(Other argument) {
        return argument;
    }
};

/// Passes the call on, with the real handle in place of a copy's.
template <auto Member, typename Result, typename... Arguments>
void translate(Result (*&entry)(Arguments...)) {
    entry = [](Arguments... arguments) { return (next->*Member)(RealDevice().of(arguments)...); };
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
    ours.clGetDeviceIDs = get_devices;
#define TRANSLATE(name) translate<&cl_icd_dispatch::name>(ours.name)
    TRANSLATE(clGetDeviceInfo);
    TRANSLATE(clRetainDevice);
    TRANSLATE(clReleaseDevice);
    TRANSLATE(clCreateContext);
    TRANSLATE(clCreateCommandQueue);
    TRANSLATE(clCreateProgramWithBinary);
    TRANSLATE(clGetProgramBuildInfo);
}
