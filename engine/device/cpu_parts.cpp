#include "engine/device/cpu_parts.hpp"

#include <fmt/core.h>

namespace equilux {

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
