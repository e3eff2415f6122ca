#pragma once

#include <windows.h>

#include <bit>

#include "engine/system/files.hpp"

namespace equilux::os {

/// INVALID_HANDLE_VALUE is no_file.
inline File file_of(HANDLE handle) {
    return std::bit_cast<File>(handle);
}

inline HANDLE handle_of(File file) {
    return std::bit_cast<HANDLE>(file);
}

}  // namespace equilux::os
