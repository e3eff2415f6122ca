#pragma once

#include <vector>

#include "engine/opencl/discovery/device.hpp"

// A PoCL worker can touch a sub-device after its release, so none of these is ever released.

namespace equilux {

/// One part for each NUMA node, by the best method that the runtime has; or the whole CPU, if there is only
/// one node or no method.
std::vector<Device> split_by_numa_node(const Device& cpu);

/// Parts that differ by one compute unit at most; none if the CPU cannot be divided so.
std::vector<Device> split_equally(const Device& cpu, int parts);

/// A sub-device of some of the compute units; null if the runtime cannot make one.
DeviceHandle first_units_of(const Device& cpu, int units);

}  // namespace equilux
