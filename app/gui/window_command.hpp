#pragma once

#include "app/common/options.hpp"

namespace equilux {

/// Runs the window until it is closed, and returns the program's exit code.
int window_command(const Options& options);

}  // namespace equilux
