#pragma once

// What every back end needs for dividing a CPU.

#include "engine/device/device.hpp"
#include "engine/device/topology.hpp"

namespace equilux {

/// Divides `units` in proportion to the weights, giving each at least one.
std::vector<int> apportion(int units, const std::vector<int>& weights);
/// The units that the CPU is to use, in proportion to the nodes' sizes.
std::vector<int> units_by_node(const Device& cpu);

Device& add_part(std::vector<Device>& parts, const Device& cpu, int units, Partition method);
void note_binding(Device& part, const NumaNode& node, bool held);

}  // namespace equilux
