#include "engine/opencl/runtime/device_tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/render/worker.hpp"

namespace equilux {

namespace {

constexpr std::size_t row_bytes = sizeof(kernel::float4);

void require_room(const Tables& tables, const cl::Device& device) {
    std::size_t total = 0, largest = 0;
    for (const Table* table : tables.all()) {
        total += table->size() * row_bytes;
        largest = std::max(largest, table->size() * row_bytes);
    }
    const cl_ulong memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    const cl_ulong allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    if (total > memory || largest > allocation) {
        throw WorkerUnfit(
            fmt::format("the scene is too big for it: {} MiB, {} in one piece, against its {} and {}",
                        total >> 20, largest >> 20, memory >> 20, allocation >> 20));
    }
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
    require_room(needed, queue.getInfo<CL_QUEUE_DEVICE>());
    for (std::size_t index = 0; index < Tables::count; ++index) {
        const Table& table = *needed.all()[index];
        if (!table.same_version(held_[index])) upload(index, table, device, queue);
    }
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
        // A table that has grown once is being edited, and is likely to grow again.
        const std::size_t size = capacity == 0 ? bytes : bytes + bytes / 8;
        if (on_cpu) node_memory_[index] = std::make_unique<NodeMemory>(size, device.numa_node);
        buffer = cl::Buffer(context, CL_MEM_READ_ONLY | (on_cpu ? CL_MEM_USE_HOST_PTR : 0), size,
                            on_cpu ? node_memory_[index]->data() : nullptr);
    }
    for (const auto [first, count] : table.changes_since(held))
        queue.enqueueWriteBuffer(buffer, CL_TRUE, first * row_bytes, count * row_bytes, table.data() + first);
    held_[index] = table;
}

}  // namespace equilux
