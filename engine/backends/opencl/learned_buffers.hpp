#pragma once

#include <list>
#include <memory>

#include "engine/backends/opencl/api.hpp"
#include "engine/film/learned_table.hpp"

namespace equilux {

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
