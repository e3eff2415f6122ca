#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/device/device.hpp"

namespace equilux {

struct NumaNode {
    int index = 0;
    std::vector<int> cpus;  ///< Those that taskset and cpusets leave to this process.
};

/// The nodes that this process can run on.
const std::vector<NumaNode>& numa_nodes();

/// How many CPUs those nodes have for this process.
int usable_cpus();

/// The same, if that is not all of the machine's.
std::optional<int> cpu_allowance();

/// How far taskset or a launcher has narrowed what the process's control group allows.
struct CpuBinding {
    int cpus_if_unbound = 0;
    bool to_one_core = false;  ///< Of several.
};
CpuBinding cpu_binding();

/// Such as "AMD EPYC 7763 64-Core Processor".
std::string cpu_model();

/// Binds the calling thread, and reads the binding back to see that it held.
bool bind_thread(const NumaNode& node);

/// Page-aligned memory, as zero-copy buffers need, on a NUMA node if one is given and the system obliges.
class NodeMemory {
public:
    NodeMemory(std::size_t size, std::optional<int> node);
    NodeMemory(const NodeMemory&) = delete;
    NodeMemory& operator=(const NodeMemory&) = delete;
    ~NodeMemory();

    void* data() const { return data_; }

private:
    void* data_;
    std::size_t size_;
};

// What every back end needs for dividing a CPU.

/// Divides `units` in proportion to the weights, giving each at least one.
std::vector<int> apportion(int units, const std::vector<int>& weights);
/// The units that the CPU is to use, in proportion to the nodes' sizes.
std::vector<int> units_by_node(const Device& cpu);

Device& add_part(std::vector<Device>& parts, const Device& cpu, int units, Partition method);
void note_binding(Device& part, const NumaNode& node, bool held);

}  // namespace equilux
