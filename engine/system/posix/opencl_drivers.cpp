#include "engine/system/posix/opencl_drivers.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace equilux::os {

namespace fs = std::filesystem;

namespace {

constexpr std::array makers_drivers{"libnvidia-opencl.so.1",
                                    "/usr/local/nvidia/lib64/libnvidia-opencl.so.1",
                                    "libamdocl64.so",
                                    "/opt/rocm/lib/libamdocl64.so",
                                    "libigdrcl.so",
                                    "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so",
                                    "/usr/lib64/intel-opencl/libigdrcl.so",
                                    "/usr/local/lib/intel-opencl/libigdrcl.so"};

std::string variable(const char* name, const std::string& otherwise = {}) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != 0 ? value : otherwise;
}

/// What ocl-icd would load: libOpenCL(7) describes these variables.
std::vector<std::string> registered_drivers() {
    const fs::path usual = variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const fs::path vendors = variable("OCL_ICD_VENDORS", usual);
    std::error_code none;
    std::set<fs::path> files;
    if (vendors.extension() == ".icd") {
        files.insert(!vendors.has_parent_path() && fs::exists(usual / vendors, none) ? usual / vendors
                                                                                     : vendors);
    } else if (one_driver_is_chosen()) {
        return {vendors};
    }
    for (const fs::path& file : fs::directory_iterator(vendors, none)) {
        if (file.extension() == ".icd") files.insert(file);
    }
    std::vector<std::string> libraries;
    for (const fs::path& file : files) {
        if (std::string line; std::getline(std::ifstream(file), line)) libraries.push_back(line);
    }
    return libraries;
}

/// The same for every version of a library, and wherever it is.
std::string family_of(const std::string& library) {
    const std::string name = fs::path(library).filename();
    return name.substr(0, name.find(".so"));
}

}  // namespace

bool one_driver_is_chosen() {
    const std::string vendors = variable("OCL_ICD_VENDORS");
    std::error_code none;
    return !vendors.empty() && !fs::is_directory(vendors, none);
}

OpenClDrivers find_opencl_drivers() {
    OpenClDrivers drivers;
    std::set<void*> loaded;
    const auto load = [&](const std::string& library) {
        void* handle = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
        if (handle != nullptr && loaded.insert(handle).second) drivers.libraries.push_back(library);
        return handle != nullptr;
    };
    const auto load_named = [&](const std::string& library) {
        if (!library.empty() && !load(library)) drivers.failures.emplace_back(::dlerror());
    };

    std::ranges::for_each(registered_drivers(), load_named);
    const std::size_t registered = drivers.libraries.size();
    std::istringstream named(variable("OCL_ICD_FILENAMES"));
    for (std::string library; std::getline(named, library, ':');) load_named(library);
    for (const std::string library : makers_drivers) {
        // Two versions of one driver cannot share a process.
        if (!one_driver_is_chosen() &&
            std::ranges::count(drivers.libraries, family_of(library), family_of) == 0)
            load(library);
    }
    drivers.all_registered = drivers.libraries.size() == registered;
    return drivers;
}

}  // namespace equilux::os
