#include "engine/pack/table.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <new>
#include <stdexcept>

#include "engine/system/limits.hpp"

namespace equilux {

namespace {

constexpr std::size_t huge_page = 2 << 20;
constexpr std::align_val_t small_alignment{128};
constexpr std::size_t block_rows = 1024;

std::uint64_t new_stamp() {
    static std::atomic<std::uint64_t> last;
    return ++last;
}

std::size_t blocks_in(std::size_t rows) {
    return (rows + block_rows - 1) / block_rows;
}

/// Which version last wrote each block. Blocks with equal stamps hold equal rows.
struct Stamps {
    std::uint64_t own = new_stamp();  // also of every block beyond the list
    std::vector<std::uint64_t> blocks;

    std::uint64_t operator[](std::size_t block) const { return block < blocks.size() ? blocks[block] : own; }

    /// For a new version that starts with the same rows. Its last, partial block counts as written.
    Stamps inherited(std::size_t rows) const {
        Stamps next;
        for (std::size_t block = 0; block < rows / block_rows; ++block) next.blocks.push_back((*this)[block]);
        return next;
    }
};

/// The memory of a version that has gone, shared by the versions that descend from one table.
struct Spare {
    std::mutex mutex;
    Rows rows;
    Stamps stamps;

    void swap(Rows& other_rows, Stamps& other_stamps) {
        const std::scoped_lock lock(mutex);
        std::swap(rows, other_rows);
        std::swap(stamps, other_stamps);
    }
};

}  // namespace

void* allocate_table_memory(std::size_t bytes) {
    if (bytes < huge_page) return ::operator new(bytes, small_alignment);
    return os::allocate_pages(bytes);
}

void free_table_memory(void* memory, std::size_t bytes) {
    if (bytes < huge_page) {
        ::operator delete(memory, small_alignment);
    } else {
        os::free_pages(memory, bytes);
    }
}

struct Table::Version : Storage {
    std::shared_ptr<const void> owner;
    Stamps stamps;
    std::atomic<bool> has_descendants = false;
    std::shared_ptr<Spare> spare;

    explicit Version(std::shared_ptr<Spare> shared = std::make_shared<Spare>()) : spare(std::move(shared)) {}
    Version(const Version&) = delete;
    Version& operator=(const Version&) = delete;
    ~Version() {
        if (rows.size() * sizeof(kernel::float4) >= huge_page) spare->swap(rows, stamps);
    }
};

Table::Table() : version_(std::make_shared<Version>()) {}

Table::Table(std::span<const kernel::float4> rows, std::shared_ptr<const void> owner) : Table() {
    version_->borrowed = rows;
    version().owner = std::move(owner);
}

Table::Version& Table::version() const {
    return static_cast<Version&>(*version_);
}

const kernel::float4& Table::at(std::size_t row) const {
    if (row >= size()) throw std::out_of_range("no such row of a table");
    return data()[row];
}

Table::Version& Table::own(std::size_t count) {
    Version& old = version();
    if (version_.use_count() == 1 && !old.owner) {
        if (old.has_descendants) {
            // They hold its stamp, which must go on standing for the same rows.
            old.stamps = old.stamps.inherited(size());
            old.has_descendants = false;
        }
        return old;
    }
    old.has_descendants = true;
    auto next = std::make_shared<Version>(old.spare);
    Rows rows;
    Stamps stamps;
    old.spare->swap(rows, stamps);
    if (rows.capacity() < count) {
        rows = Rows();
        // An edit often appends, and room that is never written costs no memory.
        rows.reserve(size() + size() / 2);
    }
    rows.resize(std::min(rows.size(), count) / block_rows * block_rows);
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
        if (stamps[first / block_rows] != old.stamps[first / block_rows])
            std::copy_n(data() + first, block_rows, rows.data() + first);
    }
    rows.insert(rows.end(), data() + rows.size(), data() + count);
    next->stamps = old.stamps.inherited(count);
    next->rows = std::move(rows);
    version_ = next;
    return *next;
}

Rows& Table::edit(std::size_t first) {
    Version& mine = own(size());
    if (first / block_rows < mine.stamps.blocks.size()) mine.stamps.blocks.resize(first / block_rows);
    return mine.rows;
}

std::span<kernel::float4> Table::edit(RowRange range) {
    Version& mine = own(size());
    const std::size_t end = std::min(blocks_in(range.first + range.count), mine.stamps.blocks.size());
    for (std::size_t block = range.first / block_rows; block < end; ++block)
        mine.stamps.blocks[block] = mine.stamps.own;
    return std::span(mine.rows).subspan(range.first, range.count);
}

void Table::keep_first(std::size_t count) {
    if (count >= size()) return;
    own(count);
    edit(count).resize(count);
}

bool Table::same_block(const Table& other, std::size_t block) const {
    const std::size_t first = block * block_rows, count = std::min(block_rows, size() - first);
    return first + count <= other.size() &&
           (version().stamps[block] == other.version().stamps[block] ||
            std::memcmp(data() + first, other.data() + first, count * sizeof(kernel::float4)) == 0);
}

bool Table::same_rows(const Table& other) const {
    if (same_version(other)) return true;
    bool same = size() == other.size();
    for (std::size_t block = 0; same && block < blocks_in(size()); ++block) same = same_block(other, block);
    return same;
}

std::vector<RowRange> Table::changes_since(const Table& older) const {
    std::vector<RowRange> changes;
    for (std::size_t block = 0; block < blocks_in(size()); ++block) {
        if (same_block(older, block)) continue;
        const std::size_t first = block * block_rows;
        if (changes.empty() || changes.back().first + changes.back().count < first)
            changes.push_back({first});
        changes.back().count += std::min(block_rows, size() - first);
    }
    return changes;
}

}  // namespace equilux
