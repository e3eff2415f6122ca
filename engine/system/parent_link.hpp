#pragma once

#include <cstddef>
#include <span>

#include "engine/system/files.hpp"

namespace equilux::os {

/// The two directions between this process and the program that started it. The input ends when that program
/// does, however it dies.
struct ParentLink {
    File input = no_file;
    File output = no_file;
};

/// Nothing that a driver prints can enter the link, and a crash opens no dialog, so that the parent learns of
/// it at once. On POSIX it is standard input and output, and the latter is then pointed at standard error. On
/// Windows each C runtime keeps its own copy of those, so EQUILUX_PIPES names two other handles, as "IN,OUT".
/// Throws std::runtime_error.
ParentLink take_parent_link();

/// False if the file fails or ends first.
bool read_all(File file, std::span<std::byte> bytes);

}  // namespace equilux::os
