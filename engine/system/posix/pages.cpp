#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <memory>
#include <new>

#include "engine/system/limits.hpp"

namespace equilux::os {

void* allocate_pages(std::size_t bytes) {
    void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    ::madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

void free_pages(void* memory, std::size_t bytes) {
    ::munmap(memory, bytes);
}

void discard_pages(void* memory, std::size_t bytes) {
    static const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    if (std::align(page, page, memory, bytes) != nullptr)
        ::madvise(memory, bytes / page * page, MADV_DONTNEED);
}

void trim_heap() {
#ifdef __GLIBC__
    ::malloc_trim(0);
#endif
}

}  // namespace equilux::os
