#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/render/worker.hpp"
#include "engine/system/gpus.hpp"

struct _cl_device_id;  // NOLINT(readability-identifier-naming): OpenCL's own

namespace equilux {

class Backend;

/// What its back end knows a device by.
using DeviceHandle = _cl_device_id*;

/// How a CPU was divided. Only the three Numa methods place its threads.
enum class Partition { None, NumaDomain, NumaByNames, NumaByCounts, Counts };

/// With Auto, a device starts on a general program, and moves on to the scene's own when that is compiled.
/// The others keep to one of the two, and wait for it. A CPU's general program is the built-in device.
enum class KernelChoice { Auto, General, Specialised };

/// A device, or a part of a CPU.
struct Device {
    WorkerInfo info;
    std::string platform;
    int platform_index = 0;  ///< Two runtimes may have one name.
    std::string driver;
    std::string hardware_address;  ///< Its PCI address or UUID, where the runtime gives one.
    /// Tells apart the devices at one address, such as a card's tiles, alike for every process of a host.
    std::string instance;
    std::string exclusion;  ///< Why it is not used; empty if it is.
    int default_units = 0;  ///< The compute units that it uses unless told otherwise.
    int lanes = 1;          ///< Paths per work-item.
    bool fuses = true;      ///< Its fast kernels round a multiplication and an addition once.
    KernelChoice kernels = KernelChoice::Specialised;
    /// For an OpenCL CPU, the built-in device that renders in its name until it has a program.
    std::shared_ptr<const Device> stand_in;
    Partition partition = Partition::None;
    std::optional<int> numa_node;
    std::string note;                  ///< Anything else that the user should know of it.
    const Backend* backend = nullptr;  ///< Null for one that cannot be used here.
    DeviceHandle handle = nullptr;     ///< Valid for the life of the process.
    int items_per_unit = 2048;         ///< As many work-items as a GPU's compute unit can keep resident.
    bool native = false;               ///< It is the built-in CPU device, and has no handle.
    bool low_priority = false;
    os::GpuMaker maker = os::GpuMaker::Unknown;
    int compute_capability = 0;  ///< The major number, on NVIDIA's own runtime.
    /// It is a GPU that was wanted, and is excluded only for lack of a good driver. The user is warned.
    bool lacks_driver = false;

    /// See kernels/integrator/pool_driver.cl.
    bool pools_paths(const Features& features) const {
        return info.type == DeviceType::Gpu && features.graphs && features.bvh();
    }
    /// With media, what a work-item spills would not fit in the caches, so half as many get twice the
    /// registers. Among curves, traversal needs the many work-items more.
    bool has_roomy_pools(const Features& features) const {
        return on_nvidia() && pools_paths(features) && features.volumes && !features.curves;
    }
    bool on_nvidia() const { return platform == "NVIDIA CUDA"; }
    /// Microsoft's runtime, which lists each GPU a second time.
    bool on_direct3d() const { return platform == "OpenCLOn12"; }
};

}  // namespace equilux
