#include "engine/system/shared_library.hpp"

#include <sstream>
#include <stdexcept>
#include <vector>

#include <fmt/core.h>

#include "engine/system/windows/win32.hpp"

namespace equilux::os {

SharedLibrary::SharedLibrary(const std::string& name, int /*version*/, const std::string& folders,
                             const std::string& module) {
    std::vector<DLL_DIRECTORY_COOKIE> added;
    std::istringstream list(folders);
    for (std::string folder; std::getline(list, folder, ';');) {
        std::error_code unreachable;
        const std::filesystem::path whole = std::filesystem::absolute(folder, unreachable).make_preferred();
        if (const DLL_DIRECTORY_COOKIE cookie = ::AddDllDirectory(whole.c_str())) added.push_back(cookie);
    }
    const auto load = [](const std::string& library) {
        return ::LoadLibraryExW(std::filesystem::path(library + ".dll").c_str(), nullptr,
                                LOAD_LIBRARY_SEARCH_USER_DIRS | LOAD_LIBRARY_SEARCH_SYSTEM32);
    };
    load(module);  // if that fails, the library will say so
    handle_ = load(name);
    const std::error_code cause = last_error();
    // A driver that is loaded later must not find its libraries there.
    for (const DLL_DIRECTORY_COOKIE cookie : added) ::RemoveDllDirectory(cookie);
    if (handle_ == nullptr) throw std::system_error(cause, name + ".dll");
}

void* SharedLibrary::address_of(const char* name) const {
    if (const FARPROC address = ::GetProcAddress(static_cast<HMODULE>(handle_), name))
        return reinterpret_cast<void*>(address);
    throw std::runtime_error(fmt::format("it has no function {}", name));
}

}  // namespace equilux::os
