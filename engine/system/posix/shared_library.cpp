#include "engine/system/shared_library.hpp"

#include <dlfcn.h>

#include <sstream>
#include <stdexcept>

#include <fmt/core.h>

namespace equilux::os {

SharedLibrary::SharedLibrary(const std::string& name, int version, const std::string& folders,
                             const std::string& /*module*/) {
    std::string failure;
    std::istringstream list(folders.empty() ? ":" : folders);
    for (std::string folder; std::getline(list, folder, ':');) {
        if (folder.empty() && !folders.empty()) continue;
        handle_ =
            ::dlopen(fmt::format("{}{}lib{}.so.{}", folder, folder.empty() ? "" : "/", name, version).c_str(),
                     RTLD_NOW | RTLD_LOCAL);
        if (handle_ != nullptr) return;
        failure = ::dlerror();
    }
    throw std::runtime_error(failure);
}

void* SharedLibrary::address_of(const char* name) const {
    if (void* address = ::dlsym(handle_, name)) return address;
    throw std::runtime_error(fmt::format("it has no function {}", name));
}

}  // namespace equilux::os
