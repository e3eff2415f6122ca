#pragma once

#include <optional>
#include <string>

#include "engine/film/display.hpp"
#include "engine/options/settings.hpp"
#include "engine/outputs/listener.hpp"

namespace equilux {

/// Everything that a render will write. Throws InputError for an unknown format, or if two are one file.
std::vector<std::filesystem::path> files_to_write(const RenderSettings& settings);

// One failure must not cost the rest of a render, so these tell the listener and return false.

/// Denoises if asked, and drops the passes that were not asked for. The image is worth keeping either way.
bool finish_image(const RenderSettings& settings, Image& image, const Listener& listener);
bool write_outputs(const RenderSettings& settings, const Image& image, const Listener& listener);
bool attempt_writing(const std::function<void()>& write, const Listener& listener);

/// If the picture as displayed is all but black, white or empty: that, its likely cause, and the remedy.
std::optional<std::string> exposure_warning(const Image& image, const Display& display);

}  // namespace equilux
