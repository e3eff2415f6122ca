#pragma once

#include "app/cli/options.hpp"

// The first steps of every command that renders.

namespace equilux {

/// The scene that the options name, with their overrides.
LoadedScene load_scene_for(const Options& options);
/// The same, with its warnings printed.
Scene scene_for(const Options& options);

/// Throws InputError if an image of that size would not fit in memory.
void require_memory_for(TileGrid size, int channels = 3);

/// With neither --spp nor --time, the job ends at `default_spp`.
Job job_for(const Options& options, const Scene& scene, std::uint32_t default_spp);

/// The workers that the devices in use will make. Throws, with the reasons, if there is none.
std::vector<WorkerInfo> require_workers(const std::vector<Device>& devices);

/// A worker for each chosen device of this machine. Throws, with the reasons, if there is none.
std::vector<std::unique_ptr<Worker>> local_workers(const DeviceChoice& choice);

}  // namespace equilux
