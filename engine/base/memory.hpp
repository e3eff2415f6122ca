#pragma once

#include <cstdint>

namespace equilux {

/// The bytes that this process can still take: the least of free memory, its limits and its container's.
std::uint64_t available_memory();

}  // namespace equilux
