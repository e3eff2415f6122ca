#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "kernels/types.h"

namespace equilux {

/// Aligned so that a CPU device can read it where it lies, and on huge pages if it is large.
void* allocate_table_memory(std::size_t bytes);
void free_table_memory(void* memory, std::size_t bytes);

template <typename Value>
struct TableAllocator {
    using value_type = Value;

    TableAllocator() = default;
    template <typename Other>
    explicit TableAllocator(const TableAllocator<Other>& /*other*/) {}

    Value* allocate(std::size_t count) {
        return static_cast<Value*>(allocate_table_memory(count * sizeof(Value)));
    }
    void deallocate(Value* values, std::size_t count) { free_table_memory(values, count * sizeof(Value)); }
    friend bool operator==(const TableAllocator&, const TableAllocator&) = default;
};

using Rows = std::vector<kernel::float4, TableAllocator<kernel::float4>>;

struct RowRange {
    std::size_t first = 0, count = 0;
};

/// One version of a device table. Copies share their rows, and editing a shared table makes a new version, so
/// whoever holds a copy can rely on it never changing.
///
/// Each block of rows knows which version last wrote it. A new version takes over the memory of one that is
/// no longer held, and copies only the blocks that differ, so a small edit of a large table is cheap.
class Table {
public:
    Table();
    /// Rows that `owner` keeps, and never changes.
    Table(std::span<const kernel::float4> rows, std::shared_ptr<const void> owner);

    const kernel::float4* data() const { return rows().data(); }
    std::size_t size() const { return rows().size(); }
    bool empty() const { return size() == 0; }
    const kernel::float4* begin() const { return data(); }
    const kernel::float4* end() const { return data() + size(); }
    const kernel::float4& operator[](std::size_t row) const { return data()[row]; }
    const kernel::float4& at(std::size_t row) const;

    /// The rows, of which those from `first` on may be changed, added or removed.
    Rows& edit(std::size_t first = 0);
    std::span<kernel::float4> edit(RowRange range);
    void push_back(kernel::float4 row) { edit(size()).push_back(row); }
    void keep_first(std::size_t count);

    bool same_version(const Table& other) const { return version_ == other.version_; }
    bool same_rows(const Table& other) const;
    /// What must be written over `older`, once it has this table's size, to make it equal.
    std::vector<RowRange> changes_since(const Table& older) const;

private:
    struct Storage {
        Rows rows;
        std::span<const kernel::float4> borrowed;
    };
    struct Version;

    std::span<const kernel::float4> rows() const {
        return version_->borrowed.empty() ? std::span(std::as_const(version_->rows)) : version_->borrowed;
    }
    Version& version() const;
    /// Makes it a version that nothing else knows, with at least its first `count` rows.
    Version& own(std::size_t count);
    bool same_block(const Table& other, std::size_t block) const;

    std::shared_ptr<Storage> version_;
};

/// A table of memory from allocate_texels(), whose padding completes the last row.
inline Table borrowed_table(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
    constexpr std::size_t row = sizeof(kernel::float4);
    return {{reinterpret_cast<const kernel::float4*>(bytes.data()), (bytes.size() + row - 1) / row},
            std::move(owner)};
}

}  // namespace equilux
