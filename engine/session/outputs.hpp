#pragma once

#include "engine/session/listener.hpp"
#include "engine/session/settings.hpp"

namespace equilux {

/// Everything that a render will write. Throws InputError for an unknown format, or if two are one file.
std::vector<std::filesystem::path> files_to_write(const RenderSettings& settings);

/// Throws InputError if an output would overwrite the scene or one of its files, such as a texture.
void require_sources_kept(const RenderSettings& settings, const Scene& scene);

// One failure must not cost the rest of a render, so these tell the listener and return false.

/// Denoises if asked, and drops the passes that were not asked for. The image is worth keeping either way.
bool finish_image(const RenderSettings& settings, Image& image, const Listener& listener);
bool write_outputs(const RenderSettings& settings, const Image& image, const Listener& listener);
bool attempt_writing(const std::function<void()>& write, const Listener& listener);

}  // namespace equilux
