#include "engine/film/loaded_oidn.hpp"

#include <cstdlib>
#include <stdexcept>

#include <fmt/core.h>

#include "engine/system/shared_library.hpp"

namespace equilux::loaded_oidn {

namespace {

constexpr int oldest_version = 20300;  // the first with Quality::Fast

const char* named_folders() {
    const char* folders = std::getenv("EQUILUX_DENOISER_PATH");
    return folders != nullptr ? folders : "";
}

/// Its C interface, which is the same whichever compiler built it.
struct Functions {
    template <typename Function>
    struct Named {
        Named(const os::SharedLibrary& from, const char* name) : call(from.function<Function>(name)) {}
        Function* call;
    };

    os::SharedLibrary library{"OpenImageDenoise", 2, named_folders(), "OpenImageDenoise_device_cpu"};
    Named<void*(DeviceType)> new_device{library, "oidnNewDevice"};
    Named<void(void*)> release_device{library, "oidnReleaseDevice"};
    Named<void(void*, const char*, bool)> set_device_bool{library, "oidnSetDeviceBool"};
    Named<void(void*, const char*, int)> set_device_int{library, "oidnSetDeviceInt"};
    Named<int(void*, const char*)> get_device_int{library, "oidnGetDeviceInt"};
    Named<void(void*)> commit_device{library, "oidnCommitDevice"};
    Named<Error(void*, const char**)> get_device_error{library, "oidnGetDeviceError"};
    Named<void*(void*, const char*)> new_filter{library, "oidnNewFilter"};
    Named<void(void*)> release_filter{library, "oidnReleaseFilter"};
    Named<void(void*, const char*, void*, Format, std::size_t, std::size_t, std::size_t, std::size_t,
               std::size_t)>
        set_filter_image{library, "oidnSetSharedFilterImage"};
    Named<void(void*, const char*, bool)> set_filter_bool{library, "oidnSetFilterBool"};
    Named<void(void*, const char*, int)> set_filter_int{library, "oidnSetFilterInt"};
    Named<void(void*)> commit_filter{library, "oidnCommitFilter"};
    Named<void(void*)> execute_filter{library, "oidnExecuteFilter"};
};

const Functions& functions() {
    static const Functions loaded;
    return loaded;
}

std::string try_to_load() try {
    if (*named_folders() == '\0') {
        return "this build has no Open Image Denoise; set EQUILUX_DENOISER_PATH to a folder that holds "
               "version 2.3 or later, or on Linux run scripts/install-denoiser and build again";
    }
    const DeviceRef trial = newDevice(DeviceType::CPU);
    if (const char* message = nullptr; trial.getError(message) != Error::None)
        throw std::runtime_error(message);
    if (functions().get_device_int.call(trial.device.get(), "version") < oldest_version)
        throw std::runtime_error("it is older than version 2.3");
    return {};
} catch (const std::runtime_error& error) {
    return fmt::format("Open Image Denoise cannot be loaded from {}: {}", named_folders(), error.what());
}

}  // namespace

const std::string& failure() {
    static const auto& text = *new std::string(try_to_load());  // a denoiser's thread may outlive main()
    return text;
}

void FilterRef::setImage(const char* name, void* values, Format format, std::size_t width, std::size_t height,
                         std::size_t offset, std::size_t pixel_stride) const {
    functions().set_filter_image.call(filter.get(), name, values, format, width, height, offset, pixel_stride,
                                      0);
}

void FilterRef::set(const char* name, bool value) const {
    functions().set_filter_bool.call(filter.get(), name, value);
}

void FilterRef::set(const char* name, int value) const {
    functions().set_filter_int.call(filter.get(), name, value);
}

void FilterRef::commit() const {
    functions().commit_filter.call(filter.get());
}

void FilterRef::execute() const {
    functions().execute_filter.call(filter.get());
}

void DeviceRef::set(const char* name, bool value) const {
    functions().set_device_bool.call(device.get(), name, value);
}

void DeviceRef::set(const char* name, int value) const {
    functions().set_device_int.call(device.get(), name, value);
}

void DeviceRef::commit() const {
    functions().commit_device.call(device.get());
}

Error DeviceRef::getError(const char*& message) const {
    return functions().get_device_error.call(device.get(), &message);
}

FilterRef DeviceRef::newFilter(const char* type) const {
    return {{functions().new_filter.call(device.get(), type), functions().release_filter.call}};
}

DeviceRef newDevice(DeviceType type) {
    return {{functions().new_device.call(type), functions().release_device.call}};
}

}  // namespace equilux::loaded_oidn
