#include "app/cli/setup.hpp"

#include <fmt/core.h>

#include "app/cli/outputs.hpp"
#include "app/cli/process.hpp"
#include "engine/base/memory.hpp"
#include "engine/opencl/opencl_worker.hpp"
#include "engine/scene/load.hpp"

namespace equilux {

LoadedScene load_scene_for(const Options& options) {
    const double aspect = static_cast<double>(options.size.width) / options.size.height;
    LoadedScene loaded = load_with_options(options.scene, options.scene_options, aspect);
    require_sources_kept(options, loaded.scene);
    loaded.scene.lighting = options.lighting.value_or(loaded.scene.lighting);
    loaded.scene.max_depth = options.max_depth.value_or(loaded.scene.max_depth);
    return loaded;
}

Scene scene_for(const Options& options) {
    LoadedScene loaded = load_scene_for(options);
    for (const std::string& warning : loaded.warnings) warn(warning);
    return std::move(loaded.scene);
}

void require_memory_for(TileGrid size, int channels) {
    const std::uint64_t bytes_per_pixel = 16 * channels;  // the sums, a snapshot, and a file being made of it
    const std::uint64_t needed = std::uint64_t{size.count()} * tile_pixels * bytes_per_pixel;
    if (const std::uint64_t available = available_memory(); needed > available) {
        throw InputError(
            fmt::format("--size: {}x{} needs {} MiB, over the limit of the memory available, {} MiB",
                        size.width, size.height, needed >> 20, available >> 20));
    }
}

Job job_for(const Options& options, const Scene& scene, std::uint32_t default_spp) {
    Job job{pack_scene(scene, {.layers = options.layers || options.denoise}), options.size, options.seed};
    require_memory_for(options.size, job.scene.features.channels);
    job.spp = options.spp.value_or(options.seconds ? spp_limit : default_spp);
    job.seconds = options.seconds.value_or(job.seconds);
    return job;
}

std::vector<WorkerInfo> require_workers(const std::vector<Device>& devices) {
    std::vector<WorkerInfo> workers;
    std::string reasons;
    for (const Device& device : devices) {
        if (device.exclusion.empty()) workers.push_back(device.info);
        reasons += fmt::format("\n  {} ({}): {}", device.info.id, device.info.name, device.exclusion);
    }
    if (workers.empty()) throw std::runtime_error("no usable device" + reasons);
    return workers;
}

std::vector<std::unique_ptr<Worker>> local_workers(const DeviceChoice& choice) {
    const std::vector<Device> devices = find_devices(choice);
    require_workers(devices);
    return make_workers(devices);
}

}  // namespace equilux
