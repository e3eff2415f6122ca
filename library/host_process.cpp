#include "library/host_process.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

std::atomic<pid_t> rendering_process{0};

/// Worked out as the library is loaded, since its path may be relative to a folder that the program then
/// leaves.
const std::filesystem::path library_folder = [] {
    Dl_info library{};
    std::error_code unreachable;
    if (::dladdr(&rendering_process, &library) == 0) return std::filesystem::path();
    return std::filesystem::canonical(library.dli_fname, unreachable).parent_path();
}();

}  // namespace

void prepare_host_process() {
    if (is_forked_after_render()) {
        throw std::runtime_error(
            "this process was forked from one that had begun to render, and the devices' drivers do not "
            "survive "
            "that; start it afresh, as the 'spawn' method of Python's multiprocessing does, or use threads");
    }
    rendering_process = ::getpid();
    static std::once_flag once;
    std::call_once(once, [] {
        if (!library_folder.empty()) set_compiler_program(library_folder / "equilux/equilux-compile");
    });
}

bool is_forked_after_render() {
    return rendering_process != 0 && rendering_process != ::getpid();
}

}  // namespace equilux::v1
