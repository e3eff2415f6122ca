#pragma once

#include "engine/device/device.hpp"

namespace equilux {

/// The built-in device, which runs the host's own build of the kernels without OpenCL.
Device native_cpu();

}  // namespace equilux
