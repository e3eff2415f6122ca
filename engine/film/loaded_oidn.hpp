#pragma once

// The part of Open Image Denoise's C++ interface that denoise.cpp uses, for a build that is not linked with
// it. It calls a copy in the folders of EQUILUX_DENOISER_PATH, such as Blender's. The names are that
// library's.

#include <cstddef>
#include <memory>
#include <string>

namespace equilux::loaded_oidn {

/// Empty if a copy has been loaded, and works on this CPU. Nothing else here may be used otherwise.
const std::string& failure();

enum class DeviceType { CPU = 1 };
enum class Error { None = 0 };
enum class Format { Float3 = 3 };
enum class Quality { Fast = 4, High = 6 };

using Owner = std::unique_ptr<void, void (*)(void*)>;

// NOLINTBEGIN(readability-identifier-naming)

struct FilterRef {
    Owner filter;

    void setImage(const char* name, void* values, Format format, std::size_t width, std::size_t height,
                  std::size_t offset, std::size_t pixel_stride) const;
    void set(const char* name, bool value) const;
    void set(const char* name, int value) const;
    void set(const char* name, Quality value) const { set(name, static_cast<int>(value)); }
    void commit() const;
    void execute() const;
};

struct DeviceRef {
    Owner device;

    void set(const char* name, bool value) const;
    void set(const char* name, int value) const;
    void commit() const;
    Error getError(const char*& message) const;
    FilterRef newFilter(const char* type) const;
};

DeviceRef newDevice(DeviceType type);

// NOLINTEND(readability-identifier-naming)

}  // namespace equilux::loaded_oidn
