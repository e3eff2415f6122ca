#include <cstdio>

#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/common/process.hpp"
#include "engine/diagnostics/device_check.hpp"
#include "engine/diagnostics/scene_summary.hpp"
#include "engine/options/overrides.hpp"
#include "engine/outputs/json.hpp"

namespace equilux {

namespace {

void print_device(const Device& device) {
    say(fmt::format("{:<8}{} ({})", device.info.id, device.info.name, device.platform));
    std::string facts =
        fmt::format("{} of {} compute units", device.default_units, device.info.compute_units);
    if (device.info.type == DeviceType::Cpu) {
        facts += fmt::format(", {} lanes, partition: {}, ", device.lanes, partition_name(device.partition));
        facts += device.numa_node ? fmt::format("node {}", *device.numa_node) : "not bound to a node";
    }
    if (!device.note.empty()) facts += "; " + device.note;
    say(fmt::format("{:<8}{}", "", device.exclusion.empty() ? facts : "excluded: " + device.exclusion));
}

}  // namespace

int devices_command(const Options& options) {
    std::vector<Device> devices = find_devices(options.devices);
    if (options.check) {
        const auto print = [](const std::string& line) {
            say(line);
            std::fflush(stdout);  // a driver may crash on the next check
        };
        return check_devices(devices, print) ? 0 : 1;
    }
    std::vector<WorkerInfo> workers;
    for (const Device& device : devices) {
        if (device.exclusion.empty()) workers.push_back(device.info);
    }
    const Overrides overrides = resolve_overrides(options, workers);
    auto settings = overrides.settings.begin();
    for (Device& device : devices) {
        const int units = device.exclusion.empty() ? (settings++)->compute_units : 0;
        if (units != 0) device.default_units = units;
        if (!options.json) print_device(device);
    }
    if (options.json) fmt::print("{}", devices_json(devices));
    return workers.empty() ? 1 : 0;
}

int info_command(Options options) {
    const Scene scene = scene_for(options);
    for (const std::string& line : summarise_scene(scene, options)) say(line);
    return 0;
}

}  // namespace equilux
