#pragma once

#include <functional>

#include "app/cli/setup.hpp"

// Each returns the program's exit code.

namespace equilux {

/// Finds the workers for a render: at least one, or it throws.
using WorkerSource = std::function<std::vector<std::unique_ptr<Worker>>(const DeviceChoice&)>;

int render_command(const Options& options, const WorkerSource& find_workers = local_workers);
int devices_command(const Options& options);
int bench_command(const Options& options);

}  // namespace equilux
