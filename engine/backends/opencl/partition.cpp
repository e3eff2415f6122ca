// Dividing a CPU. A PoCL worker can touch a sub-device after its release, so none is ever released.

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>

#include <fmt/core.h>

#include "engine/backends/opencl/api.hpp"
#include "engine/backends/opencl/opencl_backend.hpp"
#include "engine/device/topology.hpp"

namespace equilux {

namespace {

using Properties = std::vector<cl_device_partition_property>;

std::vector<DeviceHandle> create_parts(const Device& cpu, Properties properties) {
    // Rusticl crashes when asked for a method that it lacks.
    const auto methods = cl::Device(cpu.handle, true).getInfo<CL_DEVICE_PARTITION_PROPERTIES>();
    if (std::ranges::find(methods, properties.front()) == methods.end()) return {};
    properties.push_back(0);
    std::vector<DeviceHandle> parts(cpu.info.compute_units);
    cl_uint count = 0;
    const cl_int result = clCreateSubDevices(cpu.handle, properties.data(),
                                             static_cast<cl_uint>(parts.size()), parts.data(), &count);
    parts.resize(result == CL_SUCCESS ? count : 0);
    return parts;
}

/// In one call, because PoCL starts every call at its first thread.
std::vector<DeviceHandle> create_by_counts(const Device& cpu, const std::vector<int>& counts) {
    Properties properties{CL_DEVICE_PARTITION_BY_COUNTS};
    properties.insert(properties.end(), counts.begin(), counts.end());
    properties.push_back(CL_DEVICE_PARTITION_BY_COUNTS_LIST_END);
    return create_parts(cpu, properties);
}

std::vector<DeviceHandle> create_by_names(const Device& cpu) {
    std::vector<DeviceHandle> parts;
    for (const NumaNode& node : numa_nodes()) {
        Properties properties{CL_DEVICE_PARTITION_BY_NAMES_INTEL};
        properties.insert(properties.end(), node.cpus.begin(), node.cpus.end());
        properties.push_back(CL_PARTITION_BY_NAMES_LIST_END_INTEL);
        for (DeviceHandle part : create_parts(cpu, properties)) parts.push_back(part);
    }
    return parts;
}

struct Rendezvous {
    const NumaNode& node;
    int threads = 0;
    int arrived = 0;
    bool all_bound = true;
    std::mutex mutex;
    std::condition_variable everyone_here;
};

void CL_CALLBACK bind_and_wait(void* argument) {
    Rendezvous& meeting = **static_cast<Rendezvous**>(argument);
    const bool bound = bind_thread(meeting.node);
    std::unique_lock lock(meeting.mutex);
    ++meeting.arrived;
    meeting.everyone_here.notify_all();
    const bool met = meeting.everyone_here.wait_for(lock, std::chrono::seconds(1), [&] {
        return meeting.arrived == meeting.threads || !meeting.all_bound;
    });
    meeting.all_bound = meeting.all_bound && bound && met;
}

/// PoCL cannot place its threads, so each binds itself in a native kernel. Each then waits for the others,
/// which proves that as many different threads were reached.
bool bind_threads(const Device& part, const NumaNode& node) {
    const cl::Device device(part.handle, true);
    if ((device.getInfo<CL_DEVICE_EXECUTION_CAPABILITIES>() & CL_EXEC_NATIVE_KERNEL) == 0) return false;
    const cl::Context context(device);
    std::vector<cl::CommandQueue> queues;
    queues.reserve(part.info.compute_units);
    for (int unit = 0; unit < part.info.compute_units; ++unit) queues.emplace_back(context, device);

    Rendezvous meeting{node, part.info.compute_units};
    void* argument = &meeting;
    bool all_ran = true;
    for (const cl::CommandQueue& queue : queues) {
        all_ran &=
            clEnqueueNativeKernel(queue(), bind_and_wait, static_cast<void*>(&argument), sizeof argument, 0,
                                  nullptr, nullptr, 0, nullptr, nullptr) == CL_SUCCESS;
        clFlush(queue());
    }
    for (const cl::CommandQueue& queue : queues) clFinish(queue());
    const std::scoped_lock lock(meeting.mutex);
    return all_ran && meeting.all_bound;
}

std::vector<Device> describe_parts(const Device& cpu, const std::vector<DeviceHandle>& handles,
                                   Partition method) {
    std::vector<Device> parts;
    for (DeviceHandle handle : handles) {
        const cl_uint units = cl::Device(handle, true).getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
        add_part(parts, cpu, static_cast<int>(units), method).handle = handle;
    }
    return parts;
}

std::vector<Device> split_by_runtime(const Device& cpu) {
    const std::vector<NumaNode>& nodes = numa_nodes();
    const Properties by_domain{CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA};
    std::vector<Device> parts = describe_parts(cpu, create_parts(cpu, by_domain), Partition::NumaDomain);
    if (parts.size() != nodes.size())
        parts = describe_parts(cpu, create_by_names(cpu), Partition::NumaByNames);
    if (parts.size() != nodes.size()) return {};
    const std::vector<int> units = units_by_node(cpu);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        parts[i].numa_node = nodes[i].index;
        parts[i].default_units = std::min(parts[i].default_units, units[i]);
    }
    return parts;
}

std::vector<Device> split_and_bind(const Device& cpu) {
    const std::vector<NumaNode>& nodes = numa_nodes();
    std::vector<Device> parts =
        describe_parts(cpu, create_by_counts(cpu, units_by_node(cpu)), Partition::Counts);
    for (std::size_t i = 0; i < parts.size(); ++i)
        note_binding(parts[i], nodes[i], bind_threads(parts[i], nodes[i]));
    return parts;
}

}  // namespace

std::vector<Device> OpenClBackend::split_by_numa_node(const Device& cpu) const {
    Device whole = cpu;
    whole.note = "its runtime cannot divide it among the NUMA nodes";
    try {
        std::vector<Device> parts = split_by_runtime(cpu);
        if (parts.empty()) parts = split_and_bind(cpu);
        if (!parts.empty()) return parts;
    } catch (const cl::Error& error) {
        whole.note += fmt::format(" ({})", describe(error));
    }
    return {whole};
}

std::vector<Device> OpenClBackend::split_by_counts(const Device& cpu, const std::vector<int>& counts) const {
    return with_readable_errors(
        [&] { return describe_parts(cpu, create_by_counts(cpu, counts), Partition::Counts); });
}

std::optional<DeviceHandle> OpenClBackend::first_units_of(const Device& cpu, int units) const {
    const auto parts = with_readable_errors([&] { return create_by_counts(cpu, {units}); });
    return parts.empty() ? std::nullopt : std::optional(parts.front());
}

}  // namespace equilux
