#include "engine/system/opencl.hpp"

#include "engine/system/windows/win32.hpp"

namespace equilux::os {

const OpenClSetup& prepare_opencl() {
    // The loader comes with a driver, so the program binds to it only at the first call.
    static const OpenClSetup setup{
        .has_loader = ::LoadLibraryExW(L"OpenCL.dll", nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) != nullptr};
    return setup;
}

std::string permitted_gpu_files() {
    return {};
}

std::string_view cpu_runtime_name() {
    return "Intel's CPU runtime for OpenCL";
}

}  // namespace equilux::os
