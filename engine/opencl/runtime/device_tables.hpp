#pragma once

#include <memory>

#include "engine/opencl/api.hpp"
#include "engine/opencl/discovery/device.hpp"
#include "engine/opencl/discovery/topology.hpp"
#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// A scene's tables as one device holds them.
class DeviceTables {
public:
    /// Uploads what differs from the tables that it holds. No launch may be in flight. Throws WorkerUnfit if
    /// the device is too small for them.
    void load(const Tables& tables, const Device& device, const cl::CommandQueue& queue);

    /// In the order of the kernel's arguments.
    const std::array<cl::Buffer, Tables::count>& buffers() const { return buffers_; }

private:
    void upload(std::size_t index, const Table& table, const Device& device, const cl::CommandQueue& queue);

    std::array<Table, Tables::count> held_;
    std::array<std::unique_ptr<NodeMemory>, Tables::count> node_memory_;
    std::array<cl::Buffer, Tables::count> buffers_;
};

}  // namespace equilux
