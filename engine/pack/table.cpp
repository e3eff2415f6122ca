#include "engine/pack/table.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>

namespace equilux {

namespace {

constexpr std::size_t huge_page = 2 << 20;
constexpr std::align_val_t small_alignment{128};

}  // namespace

void* allocate_table_memory(std::size_t bytes) {
    if (bytes < huge_page) return ::operator new(bytes, small_alignment);
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void free_table_memory(void* memory, std::size_t bytes) {
    if (bytes < huge_page) {
        ::operator delete(memory, small_alignment);
    } else {
        munmap(memory, bytes);
    }
}

const kernel::float4& Table::at(std::size_t row) const {
    if (row >= size()) throw std::out_of_range("no such row of a table");
    return data()[row];
}

Rows& Table::copy_first(std::size_t count) {
    auto copy = std::make_shared<Rows>();
    // An edit often appends, and room that is never written costs no memory.
    copy->reserve(count + count / 2);
    copy->assign(begin(), begin() + count);
    rows_ = std::move(copy);
    borrowed_ = {};
    owner_.reset();
    return *rows_;
}

void Table::keep_first(std::size_t count) {
    if (count < size()) (rows_.use_count() == 1 ? *rows_ : copy_first(count)).resize(count);
}

bool Table::same_rows(const Table& other) const {
    return size() == other.size() && (empty() || same_version(other) ||
                                      std::memcmp(data(), other.data(), size() * sizeof *data()) == 0);
}

std::vector<RowRange> Table::changes_since(const Table& older) const {
    std::vector<RowRange> changes;
    if (same_version(older)) return changes;
    constexpr std::size_t block = 1024;
    for (std::size_t first = 0; first < size(); first += block) {
        const std::size_t count = std::min(block, size() - first);
        if (first + count <= older.size() &&
            std::memcmp(data() + first, older.data() + first, count * sizeof(kernel::float4)) == 0) {
            continue;
        }
        if (changes.empty() || changes.back().first + changes.back().count < first)
            changes.push_back({first});
        changes.back().count += count;
    }
    return changes;
}

}  // namespace equilux
