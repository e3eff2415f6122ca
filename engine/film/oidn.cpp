#include "engine/film/oidn.hpp"

#include <cstdlib>
#include <optional>
#include <stdexcept>

#include <fmt/core.h>

namespace equilux::oidn {

namespace {

struct Loaded {
    std::optional<Library> library;
    std::string failure;
};

Library load_from(const std::string& folders) {
    constexpr int oldest_version = 20300;  // the first with fast_quality
    const Library copy{{"OpenImageDenoise", 2, folders, "OpenImageDenoise_device_cpu"}};
    if (copy.get_device_int.call(copy.open(DeviceType::Cpu).get(), "version") < oldest_version)
        throw std::runtime_error("it is older than version 2.3");
    return copy;
}

Loaded load() {
    std::string failure =
        "Open Image Denoise was not found; set EQUILUX_DENOISER_PATH to a folder that holds version 2.3 or "
        "later, or on Linux run scripts/install-denoiser";
    if (const char* folders = std::getenv("EQUILUX_DENOISER_PATH"); folders != nullptr && *folders != '\0') {
        try {
            return {load_from(folders)};
        } catch (const std::runtime_error& error) {
            failure = fmt::format("Open Image Denoise cannot be loaded from {}: {}", folders, error.what());
        }
    }
    try {
        return {load_from("")};
    } catch (const std::runtime_error&) {
        return {.failure = failure};
    }
}

const Loaded& loaded() {
    static const auto& once = *new Loaded(load());  // a denoiser's thread may outlive main()
    return once;
}

}  // namespace

void Library::check(void* device) const {
    if (const char* message = nullptr; get_device_error.call(device, &message) != 0)
        throw std::runtime_error(
            fmt::format("Open Image Denoise failed: {}", message != nullptr ? message : "it gave no cause"));
}

Handle Library::open(DeviceType type) const {
    Handle device(new_device.call(type), release_device.call);
    check(device.get());
    return device;
}

const Library* library() {
    const std::optional<Library>& copy = loaded().library;
    return copy ? &*copy : nullptr;
}

const std::string& failure() {
    return loaded().failure;
}

}  // namespace equilux::oidn
