#pragma once

#include <string>

#include "engine/device/device.hpp"
#include "engine/outputs/results.hpp"

// Every JSON document that the program writes. Scripts rely on the field names: add, but never rename.

namespace equilux {

/// How many of the latest activities a trace holds.
inline constexpr std::size_t trace_length = 200'000;

const char* partition_name(Partition partition);

std::string report_json(const Report& report);
std::string devices_json(const std::vector<Device>& devices);
std::string bench_json(const BenchResults& results);
/// Chrome's trace event format.
std::string trace_json(const RenderStatus& status, const std::vector<Activity>& timeline);

}  // namespace equilux
