#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/backends/native/native_backend.hpp"

namespace equilux {

inline const std::vector<std::string> kernel_choice_names{"auto", "general", "specialised"};

struct DeviceChoice {
    static constexpr int by_numa_node = 0;

    std::vector<std::string> names{"all"};  ///< "all", "gpu", "cpu", "native" or ids.
    int cpu_parts = by_numa_node;
    int cpu_lanes = 0;                    ///< 1, 4, 8 or 16 paths per work-item; 0 to suit the CPU.
    bool low_priority = false;            ///< Keep the desktop usable.
    std::optional<KernelChoice> kernels;  ///< By default, as EQUILUX_KERNELS says, or else Auto.

    bool may_have_gpu() const;

    friend bool operator==(const DeviceChoice&, const DeviceChoice&) = default;
};

/// Every device, GPUs first, with CPUs divided as asked. Those that will not be used have an exclusion,
/// as have the system's GPUs that no runtime lists.
/// The built-in CPU device is among them, as cpu0, if no runtime offers the CPU or "native" is asked for.
/// Throws InputError for a name or a split that does not fit this machine.
std::vector<Device> find_devices(const DeviceChoice& asked = {});

/// Starts the drivers, and waits for them. Call it before any find_devices(), or not at all.
void start_drivers(const DeviceChoice& choice);

/// Starts the drivers on another thread, so that a scene can be read meanwhile. Any fault is left for
/// find_devices(). The program must link equilux_safe_setenv.
void wake_devices(DeviceChoice choice);

/// Followed by a built-in device for each part of an OpenCL CPU that is in use, to take its place if it is
/// lost.
std::vector<Device> with_substitutes(std::vector<Device> devices);

/// Whether `name` means this device: its id, its CPU's id, its type, or "all". In a cluster, any of those
/// may follow the device's rank, and the rank alone means all of its devices.
bool is_called(const WorkerInfo& device, std::string_view name);

/// The start of the id that names the rank, such as "rank1."; empty outside a cluster.
std::string_view rank_of(const WorkerInfo& device);

/// Sorts the devices and gives them ids. Hardware that a second runtime lists again is excluded there,
/// unless `names` asks for it by id.
void identify_devices(std::vector<Device>& devices, const std::vector<std::string>& names);

/// The workers that the devices in use will make. Throws, with the reasons, if there is none.
std::vector<WorkerInfo> require_workers(const std::vector<Device>& devices);

using Warn = std::function<void(const std::string&)>;

/// A worker for each chosen device of this machine, and then their substitutes. It warns of each GPU that
/// cannot be used. Throws, with the reasons, if there is no worker.
std::vector<std::unique_ptr<Worker>> local_workers(const DeviceChoice& choice, const Warn& warn);

}  // namespace equilux
