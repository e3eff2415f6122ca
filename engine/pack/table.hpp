#pragma once

#include <cstddef>
#include <memory>
#include <span>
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
class Table {
public:
    Table() = default;
    /// Rows that `owner` keeps, and never changes.
    Table(std::span<const kernel::float4> rows, std::shared_ptr<const void> owner)
        : rows_(nullptr), borrowed_(rows), owner_(std::move(owner)) {}

    const kernel::float4* data() const { return rows_ ? rows_->data() : borrowed_.data(); }
    std::size_t size() const { return rows_ ? rows_->size() : borrowed_.size(); }
    bool empty() const { return size() == 0; }
    const kernel::float4* begin() const { return data(); }
    const kernel::float4* end() const { return data() + size(); }
    const kernel::float4& operator[](std::size_t row) const { return data()[row]; }
    const kernel::float4& at(std::size_t row) const;

    /// The rows, to be changed. They are copied first if they are shared.
    Rows& edit() { return rows_.use_count() == 1 ? *rows_ : copy_first(size()); }
    void keep_first(std::size_t count);
    void push_back(kernel::float4 row) { edit().push_back(row); }

    bool same_version(const Table& other) const {
        return rows_ == other.rows_ && data() == other.data() && size() == other.size();
    }
    bool same_rows(const Table& other) const;
    /// What must be written over `older`, once it has this table's size, to make it equal.
    std::vector<RowRange> changes_since(const Table& older) const;

private:
    Rows& copy_first(std::size_t count);

    std::shared_ptr<Rows> rows_ = std::make_shared<Rows>();
    std::span<const kernel::float4> borrowed_;
    std::shared_ptr<const void> owner_;
};

}  // namespace equilux
