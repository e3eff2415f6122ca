#pragma once

#include <vector>

#include "engine/device/device.hpp"

// Hardware that several runtimes list.

namespace equilux {

bool is_mesa(const Device& device);

/// Of two runtimes for one device, the lower wins: a card maker's own, and for a CPU one with real vectors.
int runtime_rank(const Device& device);

/// Whether `other` is the same hardware as `device`. Both are among `all`.
bool same_hardware(const Device& device, const Device& other, const std::vector<Device>& all);

}  // namespace equilux
