#include <memory>
#include <new>

#include "engine/system/limits.hpp"
#include "engine/system/windows/win32.hpp"

namespace equilux::os {

void* allocate_pages(std::size_t bytes) {
    // Large pages need a privilege that users do not have.
    void* memory = ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
}

void free_pages(void* memory, std::size_t /*bytes*/) {
    ::VirtualFree(memory, 0, MEM_RELEASE);
}

void discard_pages(void* memory, std::size_t bytes) {
    constexpr std::size_t page = 4096;
    if (std::align(page, page, memory, bytes) != nullptr)
        ::VirtualAlloc(memory, bytes / page * page, MEM_RESET, PAGE_READWRITE);
}

void trim_heap() {}  // the heap gives a large block back when it is freed

}  // namespace equilux::os
