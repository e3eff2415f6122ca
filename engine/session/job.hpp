#pragma once

#include "engine/options/settings.hpp"
#include "engine/render/worker.hpp"

namespace equilux {

/// Packs the scene for the settings. Given the packing of an earlier scene, only what differs is redone.
PackedScene pack_for(const Scene& scene, const RenderSettings& settings, const PackedScene* previous,
                     bool interactive = false);

/// What the workers need to know of the settings. With `is_final`, its film is never taken past their spp.
Job job_for(PackedScene scene, const RenderSettings& settings, bool is_final = false);

/// Scenes of classic spheres alone keep SmallptGPU's gamma.
inline Encoding encoding_for(const Scene& scene) {
    return scene.models.empty() && !scene.spheres.empty() && !has_sphere_surfaces(scene) ? Encoding::Gamma22
                                                                                         : Encoding::Srgb;
}

}  // namespace equilux
