#pragma once

// Recognising a checkpoint of a scene that is now read differently.

#include "engine/checkpoint/checkpoint.hpp"
#include "engine/options/settings.hpp"

namespace equilux {

/// For a scene that may have been edited since its files were read.
SceneSources sources_of(const Scene& scene);
/// For one that is just what the settings' file and options give.
SceneSources sources_of(const Scene& scene, const RenderSettings& settings);

/// Whether a change in a reader could explain that a part of the scene differs from the checkpoint's.
bool may_be_read_differently(const std::string& part, const CheckpointHeader& saved, const Scene& scene,
                             const PictureIdentity& present, SceneSources sources);

}  // namespace equilux
