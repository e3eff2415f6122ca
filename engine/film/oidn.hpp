#pragma once

// Open Image Denoise's C interface, from a copy that is loaded at run time.

#include <cstddef>
#include <memory>
#include <string>

#include "engine/system/shared_library.hpp"

namespace equilux::oidn {

enum class DeviceType { Cpu = 1, Sycl, Cuda, Hip, Metal };
enum class Format { Float3 = 3 };
enum class Storage { Device = 2 };
inline constexpr int fast_quality = 4, high_quality = 6;

/// Holds a device, a buffer or a filter.
using Handle = std::unique_ptr<void, void (*)(void*)>;

struct Library {
    template <typename Function>
    struct Named {
        Named(const os::SharedLibrary& from, const char* name) : call(from.function<Function>(name)) {}
        Function* call;
    };
    using Size = std::size_t;

    os::SharedLibrary file;
    Named<void*(DeviceType)> new_device{file, "oidnNewDevice"};
    Named<void(void*)> release_device{file, "oidnReleaseDevice"};
    Named<void(void*, const char*, bool)> set_device_bool{file, "oidnSetDeviceBool"};
    Named<void(void*, const char*, int)> set_device_int{file, "oidnSetDeviceInt"};
    Named<int(void*, const char*)> get_device_int{file, "oidnGetDeviceInt"};
    Named<void(void*)> commit_device{file, "oidnCommitDevice"};
    Named<int(void*, const char**)> get_device_error{file, "oidnGetDeviceError"};
    Named<void*(void*, Size, Storage)> new_buffer{file, "oidnNewBufferWithStorage"};
    Named<void*(void*, void*, Size)> new_shared_buffer{file, "oidnNewSharedBuffer"};
    Named<void(void*, Size, Size, const void*)> write_buffer{file, "oidnWriteBuffer"};
    Named<void(void*, Size, Size, void*)> read_buffer{file, "oidnReadBuffer"};
    Named<void(void*)> release_buffer{file, "oidnReleaseBuffer"};
    Named<void*(void*, const char*)> new_filter{file, "oidnNewFilter"};
    Named<void(void*)> release_filter{file, "oidnReleaseFilter"};
    Named<void(void*, const char*, void*, Format, Size, Size, Size, Size, Size)> set_filter_image{
        file, "oidnSetFilterImage"};
    Named<void(void*, const char*, bool)> set_filter_bool{file, "oidnSetFilterBool"};
    Named<void(void*, const char*, int)> set_filter_int{file, "oidnSetFilterInt"};
    Named<void(void*)> commit_filter{file, "oidnCommitFilter"};
    Named<void(void*)> execute_filter{file, "oidnExecuteFilter"};

    /// These two throw std::runtime_error with its message.
    void check(void* device) const;
    Handle open(DeviceType type) const;
};

/// The copy in the folders of EQUILUX_DENOISER_PATH, or else the one that came with the program or the
/// system. Null if none works on this CPU.
const Library* library();
/// Why there is none.
const std::string& failure();

}  // namespace equilux::oidn
