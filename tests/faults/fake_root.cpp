// For LD_PRELOAD. What the system says of its GPUs and control groups is read from under FAKE_ROOT instead.

#include <dlfcn.h>
#include <sys/types.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace {

std::string redirected(std::string_view path) {
    for (const char* start : {"/sys/bus/pci/devices", "/dev/nvidia", "/dev/dri", "/dev/dxg",
                              "/proc/self/cgroup", "/sys/fs/cgroup"}) {
        if (const char* root = std::getenv("FAKE_ROOT"); root != nullptr && path.starts_with(start))
            return root + std::string(path);
    }
    return std::string(path);
}

template <typename Result, typename... Arguments>
Result call_next(const char* name, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// They have names of their own here, so as not to clash with the C library's declarations.
#define REDIRECT(Result, name, parameters, ...)              \
    extern "C" Result fake_##name parameters __asm__(#name); \
    Result fake_##name parameters {                          \
        return call_next<Result>(#name, __VA_ARGS__);        \
    }
#define FAKED redirected(path).c_str()

REDIRECT(void*, fopen64, (const char* path, const char* mode), FAKED, mode)
REDIRECT(void*, opendir, (const char* path), FAKED)
REDIRECT(int, openat, (int folder, const char* path, int flags, mode_t mode), folder, FAKED, flags, mode)
REDIRECT(int, access, (const char* path, int mode), FAKED, mode)
REDIRECT(int, lstat, (const char* path, void* status), FAKED, status)
REDIRECT(ssize_t, readlink, (const char* path, char* target, size_t room), FAKED, target, room)
