#pragma once

#include <array>
#include <list>
#include <memory>
#include <vector>

#include "engine/backends/opencl/api.hpp"
#include "engine/device/device.hpp"
#include "engine/device/topology.hpp"
#include "engine/film/learning_record.hpp"
#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// A scene's tables as one device holds them.
class DeviceTables {  // NOLINT(bugprone-exception-escape): OpenCL's wrappers throw if a release fails
public:
    /// Uploads what differs from the tables that it holds. No launch may be in flight. Throws WorkerUnfit if
    /// the device is too small for them.
    void load(const Tables& tables, const Device& device, const cl::CommandQueue& queue);

    /// In the order of the kernel's arguments.
    const std::array<cl::Buffer, Tables::count>& buffers() const { return buffers_; }
    /// 0, unless the large tables are in pieces. Then those after each one's first are further arguments.
    std::size_t piece_rows() const { return piece_rows_; }
    std::vector<cl::Buffer> later_pieces() const;
    std::size_t bytes() const;

private:
    void upload(std::size_t index, const Table& table, const Device& device, const cl::CommandQueue& queue);
    void upload_in_pieces(std::size_t index, const Table& table, const Device& device,
                          const cl::Context& context);

    std::array<Table, Tables::count> held_;
    std::array<std::unique_ptr<NodeMemory>, Tables::count> node_memory_;
    std::array<cl::Buffer, Tables::count> buffers_;
    std::array<std::vector<cl::Buffer>, Tables::count> later_pieces_;
    std::size_t piece_rows_ = 0;
};

/// The learned tables on one device. Leases of two tables may alternate, so each stays for as long as the
/// host keeps it.
class LearnedBuffers {
public:
    LearnedBuffers(const cl::Context& context, const cl::Device& device, bool on_cpu);

    /// Uploads the table, unless it is there already.
    cl::Buffer buffer_of(const std::shared_ptr<const LearnedTable>& table);

private:
    struct Held {
        std::weak_ptr<const LearnedTable> table;
        cl::Buffer buffer;
        std::size_t capacity = 0;
    };

    cl::Context context_;
    cl::CommandQueue uploads_;  // a GPU's, so that a copy does not wait behind a launch
    std::list<Held> held_;
};

}  // namespace equilux
