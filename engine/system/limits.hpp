#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace equilux::os {

/// The bytes that this process can still take: the least that is left of free memory, of its own limits and
/// of each control group that it lies in. On Linux, `root` is the folder that holds proc and sys.
std::uint64_t available_memory(const std::filesystem::path& root = "/");

/// Memory straight from the system, in huge pages where those are to be had. Throws std::bad_alloc.
void* allocate_pages(std::size_t bytes);
void free_pages(void* memory, std::size_t bytes);

/// Gives back the whole pages within any allocation. They stay allocated, but lose their contents.
void discard_pages(void* memory, std::size_t bytes);

/// Gives back what the heap has kept of freed blocks.
void trim_heap();

/// How many threads it takes to use up the processor time that a container or a service manager allows this
/// process, if there is such a limit. More would only be stopped in turns, and a GPU's thread with them.
/// On Linux, `root` is the folder that holds proc and sys.
std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace equilux::os
