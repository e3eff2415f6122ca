// A program that holds these has every library call them in place of the C library's: environment.hpp says
// why. They have names of their own here, so as not to clash with its declarations.

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "engine/system/posix/environment.hpp"

extern "C" {

[[gnu::visibility("default")]] int safe_setenv(const char* name, const char* value, int overwrite) noexcept
    __asm__("setenv");
[[gnu::visibility("default")]] int safe_putenv(char* entry) noexcept __asm__("putenv");

int safe_setenv(const char* name, const char* value, int overwrite) noexcept {
    if (name == nullptr || *name == '\0' || std::strchr(name, '=') != nullptr) {
        errno = EINVAL;
        return -1;
    }
    equilux::os::set_variable(name, value, overwrite != 0);
    return 0;
}

int safe_putenv(char* entry) noexcept {
    if (std::strchr(entry, '=') == nullptr) return ::unsetenv(entry);
    equilux::os::put_variable(entry, /*overwrite=*/true);
    return 0;
}
}
