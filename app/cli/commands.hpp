#pragma once

#include "app/cli/options.hpp"

// Each returns the program's exit code.

namespace equilux {

int render_command(const Options& options);
int devices_command(const Options& options);
int bench_command(const Options& options);

}  // namespace equilux
