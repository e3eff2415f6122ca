#include "engine/device/topology.hpp"

#include <fmt/core.h>
#include <hwloc.h>

#include <memory>
#include <new>
#include <stdexcept>

namespace equilux {

namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap bitmap_of(std::span<const int> members) {
    Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    for (const int member : members) hwloc_bitmap_set(bitmap.get(), member);
    return bitmap;
}

struct Machine {
    hwloc_topology_t topology = nullptr;
    std::vector<NumaNode> nodes;
    std::optional<int> allowance;
    CpuBinding binding;

    Machine() {
        if (hwloc_topology_init(&topology) != 0 || hwloc_topology_load(topology) != 0) {
            throw std::runtime_error("hwloc cannot read this machine's topology");
        }
        const Bitmap allowed = bitmap_of({});
        if (hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_PROCESS) != 0)
            hwloc_bitmap_fill(allowed.get());
        hwloc_bitmap_and(allowed.get(), allowed.get(), hwloc_topology_get_allowed_cpuset(topology));
        const int count = hwloc_bitmap_weight(allowed.get());
        if (count < hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(topology))) allowance = count;
        binding.cpus_if_unbound = hwloc_bitmap_weight(hwloc_topology_get_allowed_cpuset(topology));
        binding.to_one_core =
            count < binding.cpus_if_unbound &&
            hwloc_get_nbobjs_inside_cpuset_by_type(topology, allowed.get(), HWLOC_OBJ_CORE) <= 1;

        hwloc_obj_t source = nullptr;
        while ((source = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, source)) != nullptr) {
            NumaNode node{static_cast<int>(source->os_index)};
            for (int cpu = -1; (cpu = hwloc_bitmap_next(source->cpuset, cpu)) >= 0;) {
                if (hwloc_bitmap_isset(allowed.get(), cpu) != 0) node.cpus.push_back(cpu);
            }
            // High-bandwidth memory is a second node on the same CPUs, and each CPU must count once.
            hwloc_bitmap_andnot(allowed.get(), allowed.get(), source->cpuset);
            if (!node.cpus.empty()) nodes.push_back(std::move(node));
        }
    }
};

/// Never destroyed, since the thread of a hung device may outlive main().
const Machine& machine() {
    static const Machine* const instance = new Machine;
    return *instance;
}

void* allocate(std::size_t size, std::optional<int> node) {
    if (!node) return hwloc_alloc(machine().topology, size);
    return hwloc_alloc_membind(machine().topology, size, bitmap_of({&*node, 1}).get(), HWLOC_MEMBIND_BIND,
                               HWLOC_MEMBIND_BYNODESET);
}

}  // namespace

const std::vector<NumaNode>& numa_nodes() {
    return machine().nodes;
}

int usable_cpus() {
    std::size_t count = 0;
    for (const NumaNode& node : numa_nodes()) count += node.cpus.size();
    return static_cast<int>(count);
}

CpuBinding cpu_binding() {
    return machine().binding;
}

std::optional<int> cpu_allowance() {
    return machine().allowance;
}

std::string cpu_model() {
    hwloc_obj_t package = hwloc_get_obj_by_type(machine().topology, HWLOC_OBJ_PACKAGE, 0);
    const char* model = package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
    const std::string name = model != nullptr ? model : "CPU";
    return name.substr(0, name.find_last_not_of(' ') + 1);
}

bool bind_thread(const NumaNode& node) {
    const Bitmap wanted = bitmap_of(node.cpus), actual = bitmap_of({});
    return hwloc_set_cpubind(machine().topology, wanted.get(), HWLOC_CPUBIND_THREAD) == 0 &&
           hwloc_get_cpubind(machine().topology, actual.get(), HWLOC_CPUBIND_THREAD) == 0 &&
           hwloc_bitmap_isequal(wanted.get(), actual.get()) != 0;
}

NodeMemory::NodeMemory(std::size_t size, std::optional<int> node) : data_(allocate(size, node)), size_(size) {
    if (data_ == nullptr) throw std::bad_alloc();
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has already made machine()
NodeMemory::~NodeMemory() {
    hwloc_free(machine().topology, data_, size_);
}

std::vector<int> apportion(int units, const std::vector<int>& weights) {
    std::vector<int> counts(weights.size(), 1);
    for (auto given = static_cast<int>(weights.size()); given < units; ++given) {
        std::size_t neediest = 0;
        for (std::size_t i = 1; i < counts.size(); ++i) {
            if (weights[i] * counts[neediest] > weights[neediest] * counts[i]) neediest = i;
        }
        ++counts[neediest];
    }
    return counts;
}

std::vector<int> units_by_node(const Device& cpu) {
    std::vector<int> sizes;
    for (const NumaNode& node : numa_nodes()) sizes.push_back(static_cast<int>(node.cpus.size()));
    return apportion(cpu.default_units, sizes);
}

Device& add_part(std::vector<Device>& parts, const Device& cpu, int units, Partition method) {
    Device& part = parts.emplace_back(cpu);
    part.info.id = fmt::format("{}.{}", cpu.info.id, parts.size() - 1);
    part.default_units = part.info.compute_units = units;
    part.partition = method;
    return part;
}

void note_binding(Device& part, const NumaNode& node, bool held) {
    if (held) {
        part.partition = Partition::NumaByCounts;
        part.numa_node = node.index;
    } else {
        part.note = fmt::format("its threads could not be bound to node {}", node.index);
    }
}

}  // namespace equilux
