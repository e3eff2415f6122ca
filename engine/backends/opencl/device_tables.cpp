#include "engine/backends/opencl/device_tables.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "engine/pack/table_index.hpp"
#include "engine/render/worker.hpp"

namespace equilux {

namespace {

constexpr std::size_t row_bytes = sizeof(kernel::float4);

#define TABLE_NAME(Record, name) #name,
constexpr std::array table_names{FOR_EACH_TABLE(TABLE_NAME)};
#define LARGE_INDEX(Record, name) std::size_t{table_index::name},
constexpr std::array large_tables{FOR_EACH_LARGE_TABLE(LARGE_INDEX)};

/// The most rows in one buffer that make a whole number of pages, and of every large table's records.
std::size_t rows_in_a_piece(std::size_t allocation) {
    std::size_t unit = 4096;
#define FIT_RECORD(Record, name) unit = std::lcm(unit, sizeof(Record));
    using kernel::CompactNode, kernel::float4, kernel::Node, kernel::Triangle, kernel::TriangleLeaf,
        kernel::uint;
    FOR_EACH_LARGE_TABLE(FIT_RECORD)
    return allocation / unit * unit / row_bytes;
}

/// Returns the rows of a piece, or 0 if every table fits in one buffer.
std::size_t require_room(const Tables& tables, const cl::Device& device) {
    const std::size_t memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    const std::size_t allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    const auto bytes = [&](std::size_t index) { return tables.all()[index]->size() * row_bytes; };
    const auto refuse = [&](std::size_t index, const std::string& what) {
        const bool textures = index == table_index::texels;
        throw WorkerUnfit(fmt::format("the scene is too big for it: {:.1f} MiB of {} {}{}",
                                      bytes(index) / 0x1p20, table_names[index], what,
                                      textures ? "; --texture-limit N shrinks textures" : ""));
    };
    std::size_t total = 0, largest = 0;
    for (std::size_t index = 0; index < Tables::count; ++index) {
        total += bytes(index);
        if (bytes(index) > bytes(largest)) largest = index;
        const bool large = std::ranges::count(large_tables, index) > 0;
        const std::size_t limit = large ? TABLE_PIECES * rows_in_a_piece(allocation) * row_bytes : 0;
        if (bytes(index) > std::max(allocation, limit) && bytes(index) <= memory)
            refuse(index, fmt::format("cannot be held in its buffers of {:.1f} MiB", allocation / 0x1p20));
    }
    if (total > memory)
        refuse(largest,
               fmt::format("bring it to {:.1f} MiB, and it has {:.1f}", total / 0x1p20, memory / 0x1p20));
    return bytes(largest) > allocation ? rows_in_a_piece(allocation) : 0;
}

}  // namespace

void DeviceTables::load(const Tables& tables, const Device& device, const cl::CommandQueue& queue) {
    Tables needed = tables;
    // A GPU reads only the compact nodes. A CPU gets both, so that it can test a GPU's program.
    if (device.info.type != DeviceType::Cpu) {
        needed.nodes = {};
        needed.nodes.push_back({});
        needed.leaves = needed.nodes;
    }
    const std::size_t piece_rows = require_room(needed, queue.getInfo<CL_QUEUE_DEVICE>());
    if (piece_rows != piece_rows_) *this = {};
    piece_rows_ = piece_rows;
    for (std::size_t index = 0; index < Tables::count; ++index) {
        const Table& table = *needed.all()[index];
        if (table.same_version(held_[index])) continue;
        if (piece_rows > 0 && std::ranges::count(large_tables, index) > 0) {
            upload_in_pieces(index, table, device, queue.getInfo<CL_QUEUE_CONTEXT>());
        } else {
            upload(index, table, device, queue);
        }
    }
}

std::vector<cl::Buffer> DeviceTables::later_pieces() const {
    std::vector<cl::Buffer> pieces;
    for (const std::size_t index : large_tables)
        pieces.insert(pieces.end(), later_pieces_[index].begin(), later_pieces_[index].end());
    return pieces;
}

std::size_t DeviceTables::bytes() const {
    std::size_t total = 0;
    for (const Table& table : held_) total += table.size() * row_bytes;
    return total;
}

void DeviceTables::upload_in_pieces(std::size_t index, const Table& table, const Device& device,
                                    const cl::Context& context) {
    const cl_mem_flags placing =
        device.info.type == DeviceType::Cpu ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    const auto piece_at = [&](std::size_t first) {
        if (first >= table.size()) return buffers_[index];  // it is never read
        return cl::Buffer(context, CL_MEM_READ_ONLY | placing,
                          std::min(piece_rows_, table.size() - first) * row_bytes,
                          const_cast<kernel::float4*>(table.data() + first));
    };
    // The old pieces go first, since there may not be room for both.
    later_pieces_[index].clear();
    buffers_[index] = cl::Buffer();
    held_[index] = {};
    buffers_[index] = piece_at(0);
    for (std::size_t piece = 1; piece < TABLE_PIECES; ++piece)
        later_pieces_[index].push_back(piece_at(piece * piece_rows_));
    held_[index] = table;
}

void DeviceTables::upload(std::size_t index, const Table& table, const Device& device,
                          const cl::CommandQueue& queue) {
    const bool on_cpu = device.info.type == DeviceType::Cpu;
    const std::size_t bytes = table.size() * row_bytes;
    const cl::Context context = queue.getInfo<CL_QUEUE_CONTEXT>();
    cl::Buffer& buffer = buffers_[index];
    if (on_cpu && (!device.numa_node || numa_nodes().size() == 1)) {
        // All memory is as near as any other, so the device reads the host's own rows.
        buffer = cl::Buffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes,
                            const_cast<kernel::float4*>(table.data()));
        held_[index] = table;
        return;
    }
    // Should a write fail, nothing is known of the buffer.
    Table held = std::exchange(held_[index], {});
    const std::size_t capacity = held.empty() ? 0 : buffer.getInfo<CL_MEM_SIZE>();
    if (bytes > capacity || bytes < capacity / 2) {
        held = {};
        buffer = cl::Buffer();
        const std::size_t allocation =
            queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
        // A table that has grown once is being edited, and is likely to grow again.
        const std::size_t size = capacity == 0 ? bytes : std::min(bytes + bytes / 8, allocation);
        if (on_cpu) node_memory_[index] = std::make_unique<NodeMemory>(size, device.numa_node);
        buffer = cl::Buffer(context, CL_MEM_READ_ONLY | (on_cpu ? CL_MEM_USE_HOST_PTR : 0), size,
                            on_cpu ? node_memory_[index]->data() : nullptr);
    }
    for (const auto [first, count] : table.changes_since(held))
        queue.enqueueWriteBuffer(buffer, CL_TRUE, first * row_bytes, count * row_bytes, table.data() + first);
    held_[index] = table;
}

LearnedBuffers::LearnedBuffers(const cl::Context& context, const cl::Device& device, bool on_cpu)
    : context_(context), uploads_(on_cpu ? cl::CommandQueue() : cl::CommandQueue(context, device)) {}

cl::Buffer LearnedBuffers::buffer_of(const std::shared_ptr<const LearnedTable>& table) {
    for (const Held& held : held_) {
        if (held.table.lock() == table) return held.buffer;
    }
    const std::size_t bytes = std::span(table->rows).size_bytes();
    const auto is_spare = [](const Held& held) { return held.table.expired(); };
    if (uploads_() == nullptr) {
        // On a CPU, a copy would wait for a free thread.
        std::erase_if(held_, is_spare);
        auto* rows = const_cast<kernel::float4*>(table->rows.data());
        return held_
            .emplace_back(table, cl::Buffer(context_, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, rows))
            .buffer;
    }
    // NVIDIA's driver waits for every launch of a context when it frees a buffer, so they are used again.
    // With sizes that are powers of two, few are ever made.
    const std::size_t capacity = std::bit_ceil(bytes);
    auto spare = std::ranges::find_if(
        held_, [&](const Held& held) { return is_spare(held) && held.capacity == capacity; });
    if (spare == held_.end())
        spare = held_.insert(spare, {{}, cl::Buffer(context_, CL_MEM_READ_ONLY, capacity), capacity});
    uploads_.enqueueWriteBuffer(spare->buffer, CL_TRUE, 0, bytes, table->rows.data());
    uploads_.finish();  // the write may return as soon as it has left the host's memory
    spare->table = table;
    return spare->buffer;
}

}  // namespace equilux
