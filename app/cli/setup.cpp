#include "app/cli/setup.hpp"

#include "app/cli/outputs.hpp"
#include "app/cli/process.hpp"
#include "engine/io/load.hpp"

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

Job job_for(const Options& options, const Scene& scene, std::uint32_t default_spp) {
    Job job{pack_scene(scene, {.layers = options.layers || options.denoise}), options.size, options.seed};
    require_memory_for(options.size, job.scene.features.channels);
    job.spp = options.spp.value_or(options.seconds ? spp_limit : default_spp);
    job.seconds = options.seconds.value_or(job.seconds);
    return job;
}

}  // namespace equilux
