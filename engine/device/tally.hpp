#pragma once

#include "engine/device/kernel_runner.hpp"

namespace equilux {

/// Throws WorkerUnfit unless the device took every sample of the blocks, and its results arrived undamaged.
void check_tally(const LaunchResult& result);

}  // namespace equilux
