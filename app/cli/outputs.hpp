#pragma once

#include "app/cli/options.hpp"

namespace equilux {

/// Throws InputError if an output would overwrite the scene or one of its files, such as a texture.
void require_sources_kept(const Options& options, const Scene& scene);

/// Applies --denoise, and drops the layers unless --layers is given. If denoising fails this says so and
/// returns false, and the image is still worth writing.
bool finish_image(const Options& options, Image& image);

}  // namespace equilux
