#pragma once

#include "app/cli/options.hpp"
#include "engine/opencl/local_workers.hpp"
#include "engine/render/footprint.hpp"

// The first steps of every command that renders.

namespace equilux {

/// The scene that the options name, with their overrides.
LoadedScene load_scene_for(const Options& options);
/// The same, with its warnings printed.
Scene scene_for(const Options& options);

/// With neither --spp nor --time, the job ends at `default_spp`.
Job job_for(const Options& options, const Scene& scene, std::uint32_t default_spp);

}  // namespace equilux
