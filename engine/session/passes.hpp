#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/film/film.hpp"
#include "engine/pack/surface_names.hpp"
#include "engine/render/worker.hpp"
#include "engine/session/settings.hpp"

namespace equilux {

/// Names joined by commas, or "all". Throws InputError, listing the passes, for any other name.
std::vector<std::string> parse_passes(const std::string& text);

/// How many channels the film needs for the settings' passes, layers and denoising.
int channels_for(const RenderSettings& settings);

/// Null unless a pass names objects or materials.
std::shared_ptr<const SurfaceNames> surface_names_for(const RenderSettings& settings, const Scene& scene,
                                                      const PackedScene& packed);

/// Fills in image.passes. The image is the film's snapshot with its camera, and is not yet denoised.
void add_passes(const RenderSettings& settings, const Job& job, const Film& film, const SurfaceNames* names,
                Image& image);

}  // namespace equilux
