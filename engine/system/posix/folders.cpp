#include "engine/system/files.hpp"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <array>
#include <cstdint>
#include <cstdlib>

namespace equilux::os {

namespace fs = std::filesystem;

namespace {

fs::path xdg_folder(const char* variable, const char* under_home) {
    const char* base = std::getenv(variable);
    if (base != nullptr && fs::path(base).is_absolute()) return base;
    return (home_folder().empty() ? "/" : home_folder()) / under_home;
}

}  // namespace

fs::path home_folder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : "";
}

fs::path program_file() {
    std::error_code missing;
#ifdef __APPLE__
    std::array<char, 4096> name{};
    std::uint32_t room = name.size();
    ::_NSGetExecutablePath(name.data(), &room);
    return fs::canonical(name.data(), missing);
#else
    return fs::read_symlink("/proc/self/exe", missing);
#endif
}

fs::path cache_home() {
    return xdg_folder("XDG_CACHE_HOME", ".cache");
}

fs::path config_home() {
    return xdg_folder("XDG_CONFIG_HOME", ".config");
}

}  // namespace equilux::os
