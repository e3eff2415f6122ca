#include "engine/backends/opencl/learned_buffers.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace equilux {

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
