// An OpenCL layer that offers each GPU FAKE_COPIES times, so that one real card can stand for a machine of
// several.

#include <vector>

#include "tests/faults/layer_entry.hpp"

namespace {

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                   cl_uint* count) {
    std::vector<cl_device_id> real(64), offered;
    cl_uint found = 0;
    const cl_int result =
        next->clGetDeviceIDs(platform, type, static_cast<cl_uint>(real.size()), real.data(), &found);
    if (result != CL_SUCCESS) return result;
    real.resize(found);
    for (cl_device_id device : real) {
        cl_device_type own_type = 0;
        next->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof own_type, &own_type, nullptr);
        offered.insert(offered.end(), (own_type & CL_DEVICE_TYPE_GPU) != 0 ? setting("FAKE_COPIES") : 1,
                       device);
    }
    if (count != nullptr) *count = static_cast<cl_uint>(offered.size());
    if (devices != nullptr)
        std::copy_n(offered.begin(), std::min<std::size_t>(room, offered.size()), devices);
    return CL_SUCCESS;
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
    ours.clGetDeviceIDs = get_devices;
}
