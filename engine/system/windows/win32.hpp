#pragma once

#include <windows.h>

#include <bit>
#include <memory>

#include "engine/system/files.hpp"

namespace equilux::os {

struct HandleCloser {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// INVALID_HANDLE_VALUE is no_file.
inline File file_of(HANDLE handle) {
    return std::bit_cast<File>(handle);
}

inline HANDLE handle_of(File file) {
    return std::bit_cast<HANDLE>(file);
}

}  // namespace equilux::os
