#pragma once

#include <cstdint>
#include <filesystem>

namespace equilux {

/// The bytes that this process can still take: the least that is left of free memory, of its own limits and
/// of each control group that it lies in. `root` is the folder that holds proc and sys.
std::uint64_t available_memory(const std::filesystem::path& root = "/");

}  // namespace equilux
