#pragma once

#include <string>

#include "app/cli/results.hpp"
#include "engine/opencl/device.hpp"

// Every JSON document that the program writes. Scripts rely on the field names: add, but never rename.

namespace equilux {

const char* partition_name(Partition partition);

std::string report_json(const Report& report);
std::string devices_json(const std::vector<Device>& devices);
std::string bench_json(const BenchResults& results);
/// Chrome's trace event format.
std::string trace_json(const RenderStatus& status, const std::vector<Activity>& timeline);

}  // namespace equilux
