#include "engine/backends/devices.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <future>
#include <mutex>
#include <tuple>

#include <fmt/core.h>

#include "engine/backends/missing_gpus.hpp"
#include "engine/backends/opencl/opencl_backend.hpp"
#include "engine/backends/twins.hpp"
#include "engine/base/background.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/device/topology.hpp"
#include "engine/system/limits.hpp"
#include "engine/system/opencl.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace {

const char* type_name(DeviceType type) {
    return type == DeviceType::Gpu ? "gpu" : "cpu";
}

bool named_by_id(const Device& device, const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) {
        return name == device.info.id || name.starts_with(device.info.id + '.');
    });
}

bool chosen(const Device& device, const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) { return is_called(device.info, name); });
}

/// None, if the CPU cannot be divided into that many.
std::vector<Device> parts_of(Device cpu, int count) {
    if (count > cpu.info.compute_units) return {};
    if (count > 1)
        return cpu.backend->split_by_counts(cpu, apportion(cpu.default_units, std::vector(count, 1)));
    if (count != DeviceChoice::by_numa_node) return {cpu};
    if (numa_nodes().size() == 1) cpu.numa_node = numa_nodes().front().index;
    // A quota may leave some nodes no thread.
    if (cpu.numa_node || cpu.default_units < std::ssize(numa_nodes())) return {cpu};
    return cpu.backend->split_by_numa_node(cpu);
}

std::vector<Device> divide_cpus(const std::vector<Device>& whole, const DeviceChoice& choice) {
    std::vector<Device> devices;
    bool divided = false;
    for (Device device : whole) {
        if (device.info.type == DeviceType::Gpu || !device.exclusion.empty()) {
            devices.push_back(device);
            continue;
        }
        if (choice.cpu_lanes != 0 && !device.native) device.lanes = choice.cpu_lanes;
        // Neither taskset nor a quota lowers PoCL's count of threads.
        device.default_units = std::min(device.default_units, cpu_allowance().value_or(device.default_units));
        if (const std::optional<int> quota = os::cpu_quota(); quota && *quota < device.default_units) {
            device.default_units = *quota;
            device.note = fmt::format("the CPU quota allows {} at a time", *quota);
        }
        std::vector<Device> parts = parts_of(device, choice.cpu_parts);
        if (parts.empty() && !divided &&
            (chosen(device, choice.names) || named_by_id(device, choice.names))) {
            throw InputError(fmt::format("--cpu-split: {} has {} compute units and cannot be divided into {}",
                                         device.info.id, device.info.compute_units, choice.cpu_parts));
        }
        divided |= !parts.empty();
        if (parts.empty()) parts = {device};
        devices.insert(devices.end(), parts.begin(), parts.end());
    }
    return devices;
}

int cores_used(const Device& device) {
    return device.info.type == DeviceType::Cpu && device.exclusion.empty() ? device.default_units : 0;
}

/// A GPU's thread merges its results and launches its next lease. That is worth a core only where the CPU
/// has many, or under a quota: once that is used up, the GPU's thread is stopped with all the others.
void reserve_feeder_cores(std::vector<Device>& devices) {
    const int units_that_can_spare_one = os::cpu_quota().value_or(INT_MAX) <= usable_cpus() ? 2 : 8;
    for (const Device& gpu : devices) {
        if (gpu.info.type != DeviceType::Gpu || !gpu.exclusion.empty()) continue;
        Device& cpu = *std::ranges::max_element(devices, {}, cores_used);
        if (cores_used(cpu) < units_that_can_spare_one) return;
        --cpu.default_units;
        if (cpu.note.empty()) cpu.note = "leaves a core free to feed each GPU";
    }
}

void lower_priority(std::vector<Device>& devices) {
    for (Device& device : devices) device.low_priority = true;
    Device& cpu = *std::ranges::max_element(devices, {}, cores_used);
    if (cores_used(cpu) < 2) return;
    --cpu.default_units;
    cpu.note = "leaves a core free for the desktop";
}

PlatformDevices ask_drivers(bool low_priority) {
    // A CPU runtime starts its threads when it is first asked for its devices, and they inherit the priority.
    const auto list = [&] {
        if (low_priority) os::lower_thread_priority();
        return list_platform_devices();
    };
    return std::async(low_priority ? std::launch::async : std::launch::deferred, list).get();
}

std::vector<Device> list_devices(bool native_wanted, bool low_priority) {
    auto [devices, trouble] = ask_drivers(low_priority);
    // Mesa's CPU device cuts long loops short.
    const auto offers_cpu = [](const Device& device) { return cores_used(device) > 0 && !is_mesa(device); };
    if (!native_wanted && std::ranges::any_of(devices, offers_cpu)) return devices;
    Device native = native_cpu();
    if (!native_wanted) {
        native.note = fmt::format("for a faster CPU, install {}", os::cpu_runtime_name());
        if (devices.empty()) {
            native.note =
                fmt::format("no OpenCL device was found{}: install your GPU's OpenCL driver, and {}", trouble,
                            native.note);
        }
    }
    devices.push_back(native);
    return devices;
}

Device built_in_twin(const Device& cpu) {
    Device twin = native_cpu();
    twin.info = cpu.info;
    twin.default_units = cpu.default_units;
    twin.numa_node = cpu.numa_node;
    twin.low_priority = cpu.low_priority;
    return twin;
}

KernelChoice kernels_for(const DeviceChoice& choice) {
    const char* usual = std::getenv("EQUILUX_KERNELS");
    if (choice.kernels || usual == nullptr || *usual == '\0')
        return choice.kernels.value_or(KernelChoice::Auto);
    const auto found = std::ranges::find(kernel_choice_names, usual);
    if (found == kernel_choice_names.end())
        throw InputError(
            fmt::format("EQUILUX_KERNELS: found '{}', expected auto, general or specialised", usual));
    return static_cast<KernelChoice>(found - kernel_choice_names.begin());
}

void choose_kernels(std::vector<Device>& devices, const DeviceChoice& choice) {
    for (Device& device : devices) {
        device.kernels = kernels_for(choice);
        // The built-in device has lanes of its own.
        if (cores_used(device) > 0 && !device.native && device.kernels != KernelChoice::Specialised &&
            choice.cpu_lanes == 0)
            device.stand_in = std::make_shared<const Device>(built_in_twin(device));
    }
}

}  // namespace

bool DeviceChoice::may_have_gpu() const {
    return std::ranges::any_of(names, [](const std::string& name) {
        return name == "all" || name.find("gpu") != std::string::npos;
    });
}

void start_drivers(const DeviceChoice& choice) {
    static std::once_flag once;
    std::call_once(once, ask_drivers, choice.low_priority);
}

void wake_devices(DeviceChoice choice) {
    choice.cpu_parts = 1;  // parts are never released
    os::prepare_opencl();  // so that whatever is started from now on inherits its variables
    in_background([choice] {
        for (const Device& device : find_devices(choice)) {
            if (device.info.type == DeviceType::Gpu && device.exclusion.empty())
                in_background([device] { keep_context_open(device); });
        }
    });
}

std::vector<Device> with_substitutes(std::vector<Device> devices) {
    for (std::size_t index = 0, count = devices.size(); index < count; ++index) {
        if (devices[index].native || cores_used(devices[index]) == 0) continue;
        const Device cpu = devices[index];
        Device substitute = built_in_twin(cpu);
        substitute.info = {cpu.info.id + ".native", "the built-in CPU device",
                           DeviceType::Cpu,         cpu.info.compute_units,
                           cpu.info.host,           cpu.info.id};
        devices.push_back(std::move(substitute));
    }
    return devices;
}

bool is_called(const WorkerInfo& device, std::string_view name) {
    const std::string_view rank = rank_of(device);
    if (!rank.empty() && name == rank.substr(0, rank.size() - 1)) return true;
    if (name.starts_with(rank)) name.remove_prefix(rank.size());
    const std::string id = device.id.substr(rank.size());
    return name == "all" || name == type_name(device.type) || name == id ||
           id.starts_with(std::string(name) + '.');
}

std::string_view rank_of(const WorkerInfo& device) {
    return std::string_view(device.id).substr(0, device.host.empty() ? 0 : device.id.find('.') + 1);
}

void identify_devices(std::vector<Device>& devices, const std::vector<std::string>& names) {
    std::ranges::stable_sort(devices, {}, [](const Device& device) {
        return std::tuple(device.info.type, runtime_rank(device), device.platform,
                          -device.info.compute_units);
    });
    int gpus = 0, cpus = 0;
    for (auto device = devices.begin(); device != devices.end(); ++device) {
        const DeviceType type = device->info.type;
        device->info.id = fmt::format("{}{}", type_name(type), type == DeviceType::Gpu ? gpus++ : cpus++);
        const auto twin = std::find_if(devices.begin(), device, [&](const Device& earlier) {
            return earlier.exclusion.empty() && same_hardware(*device, earlier, devices);
        });
        if (twin != device && device->exclusion.empty() && !named_by_id(*device, names)) {
            device->exclusion =
                fmt::format("the same hardware as {}, listed again by {}", twin->info.id, device->platform);
        }
    }
}

std::vector<Device> find_devices(const DeviceChoice& asked) {
    // While PoCL sets its devices up for one thread, it shows another none, or one that is half made.
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    DeviceChoice choice = asked;
    std::ranges::replace(choice.names, std::string("native"), std::string("cpu0"));
    std::vector<Device> devices = list_devices(choice.names != asked.names, choice.low_priority);
    add_missing_gpus(devices, os::system_gpus());
    identify_devices(devices, choice.names);
    devices = divide_cpus(devices, choice);

    std::string ids;
    for (Device& device : devices) {
        ids += (ids.empty() ? "" : ", ") + device.info.id;
        if (chosen(device, choice.names)) continue;
        device.lacks_driver = false;
        if (device.exclusion.empty()) device.exclusion = "not chosen by --devices";
    }
    for (const std::string& name : choice.names) {
        const auto matches = [&](const Device& device) { return is_called(device.info, name); };
        if (name != "gpu" && name != "cpu" && std::ranges::none_of(devices, matches)) {
            throw InputError(fmt::format("--devices: there is no '{}'; this machine has {}", name, ids));
        }
    }
    reserve_feeder_cores(devices);
    if (choice.low_priority) lower_priority(devices);
    choose_kernels(devices, choice);
    return devices;
}

std::vector<WorkerInfo> require_workers(const std::vector<Device>& devices) {
    std::vector<WorkerInfo> workers;
    std::string reasons;
    for (const Device& device : devices) {
        if (device.exclusion.empty()) workers.push_back(device.info);
        reasons += fmt::format("\n  {} ({}): {}", device.info.id, device.info.name, device.exclusion);
    }
    const bool has_gpu = std::ranges::any_of(
        devices, [](const Device& device) { return device.info.type == DeviceType::Gpu; });
    if (workers.empty())
        throw std::runtime_error("no usable device" + reasons + (has_gpu ? "" : "\n  no GPU was found"));
    return workers;
}

std::vector<std::unique_ptr<Worker>> local_workers(const DeviceChoice& choice, const Warn& warn) {
    const std::vector<Device> devices = find_devices(choice);
    require_workers(devices);
    std::ranges::for_each(missing_gpu_warnings(devices), warn);
    return make_workers(with_substitutes(devices));
}

}  // namespace equilux
